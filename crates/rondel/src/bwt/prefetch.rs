//! Asks the processor to start loading a link that a lane will need in the next round.
#![allow(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

/// Loads into the second-level cache, which tracks far more misses than the first.
/// Does nothing on processors other than x86-64, where lanes overlap their misses anyway.
#[inline(always)]
pub(super) fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither faults nor changes
    // anything that a program can see, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
}
