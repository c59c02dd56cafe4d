//! Allocation that reports failure, and huge pages for what is read at random.

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// A request that failed. Each engine turns this into its own error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of memory")]
pub struct Exhausted {
    pub bytes: usize,
}

pub fn exhausted<T>(len: usize) -> Exhausted {
    Exhausted { bytes: len.saturating_mul(size_of::<T>()) }
}

pub fn reserved<T>(len: usize) -> Result<Vec<T>, Exhausted> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| exhausted::<T>(len))?;
    Ok(items)
}

pub fn zeros<T: Zeroable>(len: usize) -> Result<Vec<T>, Exhausted> {
    bytemuck::try_zeroed_vec(len).map_err(|()| exhausted::<T>(len))
}

/// Makes room for `more` items, growing by doubling.
#[inline]
pub fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<(), Exhausted> {
    items.try_reserve(more).map_err(|_| exhausted::<T>(2 * items.len() + more))
}

/// Whether the process's limits leave room for so many more bytes. It touches none of them.
pub fn could_take(bytes: usize) -> bool {
    MmapMut::map_anon(bytes).is_ok()
}

/// Memory for items of any plain type. It starts as zeros, and is kept when less is asked for.
#[derive(Debug, Default)]
pub struct Buffer {
    small: Vec<u64>,
    large: Option<MmapMut>,
    /// The bytes in use.
    len: usize,
}

impl Buffer {
    /// Room for `len` items. They are whatever was there, unless that was too little.
    pub fn get<T: Pod>(&mut self, len: usize) -> Result<&mut [T], Exhausted> {
        let fits = |bytes: &usize| *bytes < usize::MAX / 2;
        let bytes = len.checked_mul(size_of::<T>()).filter(fits).ok_or(exhausted::<T>(len))?;
        if self.room().len() < bytes {
            *self = Self::default();
            if bytes < HUGE_PAGE / 2 {
                self.small = zeros(bytes.div_ceil(8))?;
            } else {
                let map = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE));
                let map = map.map_err(|_| exhausted::<T>(len))?;
                // Only a hint: without huge pages everything works, more slowly.
                #[cfg(target_os = "linux")]
                let _ = map.advise(memmap2::Advice::HugePage);
                self.large = Some(map);
            }
        }
        self.len = bytes;
        let room = self.large.as_deref_mut().unwrap_or(bytemuck::cast_slice_mut(&mut self.small));
        Ok(bytemuck::cast_slice_mut(&mut room[..bytes]))
    }

    pub fn truncate<T>(&mut self, len: usize) {
        self.len = self.len.min(len * size_of::<T>());
    }

    /// The items that were last asked for.
    #[inline]
    pub fn items<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.room()[..self.len])
    }

    #[inline]
    fn room(&self) -> &[u8] {
        self.large.as_deref().unwrap_or(bytemuck::cast_slice(&self.small))
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self.items()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_request_is_an_error() {
        for len in [usize::MAX / 32, usize::MAX / 8, usize::MAX] {
            assert_eq!(Buffer::default().get::<u64>(len), Err(exhausted::<u64>(len)));
            assert_eq!(zeros::<u64>(len), Err(exhausted::<u64>(len)));
            assert_eq!(reserved::<u64>(len), Err(exhausted::<u64>(len)));
        }
    }
}
