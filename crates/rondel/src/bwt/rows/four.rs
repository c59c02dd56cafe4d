//! What the AVX2 kernels share: four lanes in a vector, and the loop over them.
//!
//! Packed rows and runs compute a link where the others only load one, so instructions are their
//! limit. Each step of their kernels has the name of the step of its portable twin.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Front, Landing, Stops};

/// A number for each of four lanes. Places are below 2⁶³, so signed arithmetic serves.
pub type Four = __m256i;

/// A truth for each, in its sign bit.
pub type Signs = __m256i;

/// A step of each.
pub struct Steps {
    pub landings: Four,
    pub read: [u8; 4],
}

/// Moves four lanes after four, until `step` refuses some, and says how many moved.
#[target_feature(enable = "avx2")]
#[inline]
pub fn advance(
    front: Front<u8>,
    step: impl Fn(&[Landing; 4]) -> Option<Steps>,
    prefetch: impl Fn(Landing),
) -> usize {
    // A prefetch is slow to retire. Issued this many fours late, its address is known at once, and
    // it overlaps the work on the lanes after it (`bench/run bwt`).
    const LAG: usize = 2;
    let (fours, mut moved) = (front.landings.as_chunks_mut::<4>().0, 0usize);
    while let Some(Steps { landings, read }) = fours.get(moved).and_then(&step) {
        if let Some(earlier) = moved.checked_sub(LAG) {
            fours[earlier].iter().for_each(|&landing| prefetch(landing));
        }
        fours[moved] = cast(landings);
        let slots = &mut front.slots[4 * moved * front.strip..][..3 * front.strip + 1];
        (0..4).for_each(|lane| slots[lane * front.strip] = read[lane]);
        moved += 1;
    }
    fours[moved.saturating_sub(LAG)..moved].iter().flatten().for_each(|&landing| prefetch(landing));
    4 * moved
}

/// [`Stops::has`].
#[target_feature(enable = "avx2")]
#[inline]
pub fn are_stops(places: Four, stops: &Stops) -> Signs {
    let from_root = _mm256_sub_epi64(places, all(stops.first_root));
    let product = _mm256_mul_epu32(from_root, all(stops.multiplier.into()));
    let product = _mm256_and_si256(product, all(u32::MAX.into()));
    let is_cut = _mm256_sub_epi64(product, all(stops.limit.into()));
    // A root is neither below the first nor as far past it as the span.
    let is_root = _mm256_andnot_si256(from_root, _mm256_sub_epi64(from_root, all(stops.root_span)));
    _mm256_or_si256(is_cut, is_root)
}

/// The words at four indices. The processor's own gather is several times slower on many of Intel's.
#[target_feature(enable = "avx2")]
#[inline]
pub fn gather(words: &[u64], indices: Four) -> Four {
    let [a, b, c, d]: [u64; 4] = cast(indices);
    cast([words[a as usize], words[b as usize], words[c as usize], words[d as usize]])
}

/// Looks up the ones in each half of each byte, and adds them up.
#[target_feature(enable = "avx2")]
#[inline]
pub fn count_ones(words: Four) -> Four {
    let table: Four = cast([[0u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2]);
    let ones = |halves| _mm256_shuffle_epi8(table, _mm256_and_si256(halves, _mm256_set1_epi8(15)));
    _mm256_sad_epu8(_mm256_add_epi8(ones(words), ones(_mm256_srli_epi64::<4>(words))), all(0))
}

#[target_feature(enable = "avx2")]
#[inline]
pub fn all(number: u64) -> Four {
    _mm256_set1_epi64x(number as i64)
}

/// A bit for each lane.
#[target_feature(enable = "avx2")]
#[inline]
pub fn bits(signs: Signs) -> i32 {
    _mm256_movemask_pd(_mm256_castsi256_pd(signs))
}
