//! The types that a text may be made of.

/// `u8`, `u16`, `u32` or `u64`. Every value may be used.
pub trait Symbol: Word + Copy + Ord + Send + Sync + Into<u64> {}

/// An unsigned integer, whether it holds a symbol or a link. Not for use outside the crate.
pub trait Word:
    bytemuck::Pod + Ord + std::hash::Hash + std::ops::BitXor<Output = Self> + Send + Sync
{
    #[doc(hidden)]
    const LARGEST: Self;
    #[doc(hidden)]
    fn narrow(value: usize) -> Self;
    #[doc(hidden)]
    fn widen(self) -> usize;
}

macro_rules! symbols {
    ($($type:ty),*) => {$(
        impl Symbol for $type {}
        impl Word for $type {
            const LARGEST: Self = Self::MAX;
            #[inline]
            fn narrow(value: usize) -> Self {
                value as Self
            }
            #[inline]
            fn widen(self) -> usize {
                self as usize
            }
        }
    )*};
}
symbols!(u8, u16, u32, u64);

/// A bound above all the symbols, if a table of that size is no longer than they deserve.
pub(super) fn dense_bound<S: Symbol>(symbols: &[S]) -> Option<usize> {
    let largest = if size_of::<S>() == 1 {
        255
    } else {
        symbols.iter().copied().fold(S::zeroed(), S::max).into()
    };
    (largest < symbols.len() as u64 + 256).then(|| largest as usize + 1)
}
