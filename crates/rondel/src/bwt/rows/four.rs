//! What the AVX2 kernels share: four lanes in a vector, and the loop over them.
//!
//! Lines, packed rows and runs compute a link where links only load one, so instructions are their
//! limit. Each part of their kernels has the name of that part of its portable twin.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_mut};

use super::{GROUP, Group, Landing, Stops};
use crate::bwt::tuning;

/// A number for each of four lanes. Places are below 2⁶³, so signed arithmetic serves.
pub type Four = __m256i;

/// A truth for each, in its sign bit.
pub type Signs = __m256i;

/// A step of each.
pub struct Steps {
    /// Where they were from.
    pub places: Four,
    pub landings: Four,
    pub codes: Four,
    /// As a [`Group`] has them, but for stops, which are found here.
    pub left: Signs,
    pub pending: Signs,
}

/// Steps a group's lanes four by four, for codes of so many `BITS`, and says how many it moved.
/// What a step loads is asked for twice: by `prefetch` a round before, and by `recall` just before.
#[target_feature(enable = "avx2")]
#[inline]
pub fn advance<const BITS: i32>(
    group: &mut Group,
    stops: &Stops,
    step: impl Fn(&[Landing; 4]) -> Steps,
    prefetch: impl Fn(Landing),
    recall: impl Fn(Landing),
) -> usize {
    const LAG: usize = tuning::PREFETCH_LAG / 4;
    const LEAD: usize = tuning::RECALL_LEAD / 4;
    let fours = group.len.min(GROUP) / 4;
    let landings: &mut [[Landing; 4]; GROUP / 4] = cast_mut(&mut group.landings);
    let words: &mut [[u64; 4]; GROUP / 4] = cast_mut(&mut group.words);
    let places: &mut [[u64; 4]; GROUP / 4] = cast_mut(&mut group.places);
    let (mut left, mut pending) = (0, 0);
    landings[..LEAD].iter().flatten().for_each(|&landing| recall(landing));
    for four in 0..fours {
        let steps = step(&landings[four]);
        if let Some(later) = landings.get(four + LEAD) {
            later.iter().for_each(|&landing| recall(landing));
        }
        if let Some(earlier) = four.checked_sub(LAG) {
            landings[earlier].iter().for_each(|&landing| prefetch(landing));
        }
        (landings[four], places[four]) = (cast(steps.landings), cast(steps.places));
        words[four] =
            cast(_mm256_or_si256(_mm256_slli_epi64::<BITS>(cast(words[four])), steps.codes));
        left |= bits(_mm256_or_si256(steps.left, are_stops(steps.places, stops))) << (4 * four);
        pending |= bits(steps.pending) << (4 * four);
    }
    landings[fours.saturating_sub(LAG)..fours]
        .iter()
        .flatten()
        .for_each(|&landing| prefetch(landing));
    (group.left, group.pending) = (left, pending);
    4 * fours
}

/// [`Stops::has`].
#[target_feature(enable = "avx2")]
#[inline]
fn are_stops(places: Four, stops: &Stops) -> Signs {
    let from_root = _mm256_sub_epi64(places, all(stops.first_root.0));
    let product = _mm256_mul_epu32(from_root, all(stops.multiplier.into()));
    let product = _mm256_and_si256(product, all(u32::MAX.into()));
    let is_cut = _mm256_sub_epi64(product, all(stops.limit.into()));
    // A root is neither below the first nor as far past it as the span.
    let is_root = _mm256_andnot_si256(from_root, _mm256_sub_epi64(from_root, all(stops.root_span)));
    _mm256_or_si256(is_cut, is_root)
}

/// From four words for each lane, to a vector for each of those words.
#[target_feature(enable = "avx2")]
#[inline]
pub fn transpose([a, b, c, d]: [Four; 4]) -> [Four; 4] {
    const LOW_HALVES: i32 = 0x20;
    const HIGH_HALVES: i32 = 0x31;
    let (low_ac, low_bd) = (
        _mm256_permute2x128_si256::<LOW_HALVES>(a, c),
        _mm256_permute2x128_si256::<LOW_HALVES>(b, d),
    );
    let (high_ac, high_bd) = (
        _mm256_permute2x128_si256::<HIGH_HALVES>(a, c),
        _mm256_permute2x128_si256::<HIGH_HALVES>(b, d),
    );
    [
        _mm256_unpacklo_epi64(low_ac, low_bd),
        _mm256_unpackhi_epi64(low_ac, low_bd),
        _mm256_unpacklo_epi64(high_ac, high_bd),
        _mm256_unpackhi_epi64(high_ac, high_bd),
    ]
}

/// Shifts each word until the bit of its lane's row, of 64, is at the top.
#[target_feature(enable = "avx2")]
#[inline]
pub fn raise(words: Four, rows: Four) -> Four {
    _mm256_sllv_epi64(words, _mm256_andnot_si256(rows, all(63)))
}

/// Each word's top bit, in all of its bits.
#[target_feature(enable = "avx2")]
#[inline]
pub fn spread(words: Four) -> Four {
    _mm256_cmpgt_epi64(all(0), words)
}

/// The bits of each word that differ from its top bit.
#[target_feature(enable = "avx2")]
#[inline]
pub fn differ(words: Four) -> Four {
    _mm256_xor_si256(words, spread(words))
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
pub fn bits(signs: Signs) -> u64 {
    _mm256_movemask_pd(_mm256_castsi256_pd(signs)) as u64
}
