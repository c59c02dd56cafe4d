//! The types that a text may be made of, and the ranks that stand in for sparse ones.

use foldhash::{HashMap, HashMapExt};

use super::{Error, memory};

/// `u8`, `u16`, `u32` or `u64`. Every value may be used.
pub trait Symbol: Word + Copy + Ord + Send + Sync + Into<u64> {}

/// An unsigned integer, whether it holds a symbol or a link. Not for use outside the crate.
pub trait Word: bytemuck::Pod + Ord + std::hash::Hash + Send + Sync {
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

/// The distinct symbols in order, and each symbol's rank among them.
pub(super) fn rank<S: Symbol>(symbols: &[S]) -> Result<(Vec<S>, Vec<u32>), Error> {
    let mut ranks = memory::zeros(symbols.len())?;
    let mut arrivals = HashMap::<S, u32>::new();
    for (rank, &symbol) in ranks.iter_mut().zip(symbols) {
        let seen = u32::try_from(arrivals.len()).map_err(|_| Error::TooManySymbols)?;
        arrivals.try_reserve(1).map_err(|_| memory::exhausted::<(S, u32)>(2 * seen as usize))?;
        *rank = *arrivals.entry(symbol).or_insert(seen);
    }
    let mut sorted = memory::reserved(arrivals.len())?;
    sorted.extend(arrivals);
    sorted.sort_unstable();
    let (mut distinct, mut by_arrival) =
        (memory::reserved(sorted.len())?, memory::zeros(sorted.len())?);
    for (symbol, arrival) in sorted {
        by_arrival[arrival as usize] = distinct.len() as u32;
        distinct.push(symbol);
    }
    ranks.iter_mut().for_each(|rank| *rank = by_arrival[*rank as usize]);
    Ok((distinct, ranks))
}
