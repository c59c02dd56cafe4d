//! The instructions that the engines want and plain Rust does not give. Each has a portable twin.
#![allow(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

/// Starts loading an item that a lane will need in the next round. It goes into the second-level
/// cache, which tracks far more misses than the first.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither faults nor changes
    // anything that a program can see, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: `prfm` is in the base instruction set, and is as harmless.
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}

/// Asks again for an item that was prefetched a round ago, and this time into the first-level cache.
/// The gain was measured on x86-64 alone, so elsewhere it does nothing.
#[inline(always)]
pub(crate) fn recall<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: as for `prefetch`.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}

/// Runs `work` as compiled with instructions that count and shift bits, if the processor has them.
/// That reaches only the code which is inlined into `work`.
#[inline(always)]
pub(crate) fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2")]
        fn modern<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if has_bit_instructions() {
            // SAFETY: the processor has just said that it has all four.
            return unsafe { modern(work) };
        }
    }
    work()
}

/// The same, with vectors of four words.
#[inline(always)]
pub(crate) fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2")]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has just said that it has AVX2.
        return unsafe { wide(work) };
    }
    work()
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn has_bit_instructions() -> bool {
    use std::arch::is_x86_feature_detected as has;
    !portable() && has!("popcnt") && has!("lzcnt") && has!("bmi1") && has!("bmi2")
}

#[inline(always)]
pub(crate) fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !portable() && std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Sets bit `i` if `bytes[i]` is `wanted`.
#[inline(always)]
pub(crate) fn matches(bytes: &[u8; 64], wanted: u8) -> u64 {
    equal(bytes, &[wanted; 64])
}

/// Sets bit `i` if `first[i]` is `second[i]`.
#[inline(always)]
pub(crate) fn equal(first: &[u8; 64], second: &[u8; 64]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if !portable() {
        use std::arch::x86_64::{__m128i, _mm_cmpeq_epi8, _mm_movemask_epi8};
        let (first, second): ([__m128i; 4], [__m128i; 4]) =
            (bytemuck::cast(*first), bytemuck::cast(*second));
        // SAFETY: every x86-64 processor has SSE2.
        let bits = |quarter: usize| unsafe {
            _mm_movemask_epi8(_mm_cmpeq_epi8(first[quarter], second[quarter]))
        };
        return (0..4).rev().fold(0, |all, quarter| all << 16 | bits(quarter) as u64);
    }
    const ONES: u64 = 0x0101_0101_0101_0101;
    let eights = first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0);
    eights.rev().fold(0, |all, (&first, &second)| {
        // A byte of `differ` is 0 just if neither its top bit nor a carry from its others is set.
        let differ = u64::from_le_bytes(first) ^ u64::from_le_bytes(second);
        let equal = !(((differ & (ONES * 0x7f)) + ONES * 0x7f) | differ) >> 7 & ONES;
        // The product gathers the eight low bits in its top byte.
        all << 8 | equal.wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

/// The numbers of a word's set bits, rising.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
thread_local! {
    /// Makes this thread take the portable paths.
    pub(crate) static PORTABLE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn portable() -> bool {
    #[cfg(test)]
    return PORTABLE.get();
    #[cfg(not(test))]
    false
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn matches_are_found_on_every_path(picks in prop::collection::vec(0..5usize, 64), wanted: u8, portable: bool) {
            PORTABLE.set(portable);
            let bytes = std::array::from_fn(|at| wanted ^ [0, 0, 1, 0x80, 0xff][picks[at]]);
            let expected = (0..64).map(|at| u64::from(bytes[at] == wanted) << at).sum::<u64>();
            prop_assert_eq!(matches(&bytes, wanted), expected);
        }
    }
}
