//! Allocation that reports failure, and huge pages for what is read at random.

use bytemuck::Pod;
use memmap2::MmapMut;

use super::Error;

const HUGE_PAGE: usize = 2 << 20;

pub(super) fn exhausted<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }
}

pub(super) fn reserved<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| exhausted::<T>(len))?;
    Ok(items)
}

pub(super) fn zeros<T: Pod>(len: usize) -> Result<Vec<T>, Error> {
    bytemuck::try_zeroed_vec(len).map_err(|()| exhausted::<T>(len))
}

/// Scratch memory that only ever grows.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    small: Vec<u64>,
    large: Option<MmapMut>,
}

impl Buffer {
    /// Room for `len` items, whose values are whatever was there.
    pub fn get<T: Pod>(&mut self, len: usize) -> Result<&mut [T], Error> {
        let fits = |bytes: &usize| *bytes < usize::MAX / 2;
        let bytes = len.checked_mul(size_of::<T>()).filter(fits).ok_or(exhausted::<T>(len))?;
        if self.bytes().len() < bytes {
            *self = Self::default();
            if bytes < HUGE_PAGE / 4 {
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
        Ok(bytemuck::cast_slice_mut(&mut self.bytes()[..bytes]))
    }

    fn bytes(&mut self) -> &mut [u8] {
        self.large.as_deref_mut().unwrap_or(bytemuck::cast_slice_mut(&mut self.small))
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
