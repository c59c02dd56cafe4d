//! The steps of [`packed`] rows and of [`runs`] for four lanes at once. Each mirrors its plain twin.
//!
//! These two compute a link where the others only load one, so instructions are their limit.
#![expect(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Front, Rows, packed, runs};
use crate::bwt::walk::Stops;
use crate::cpu;

/// Four numbers. Places are below 2⁶³, so signed arithmetic serves.
type Four = __m256i;

/// [`Rows::advance_quickly`], if the processor has AVX2.
#[inline(always)]
pub fn packed(rows: &packed::View, stops: &Stops, front: Front<u8>) -> usize {
    // SAFETY: the processor has just said that it has the instructions.
    if cpu::has_avx2() { unsafe { advance_packed(*rows, *stops, front) } } else { 0 }
}

/// The same.
#[inline(always)]
pub fn runs(rows: &runs::View, stops: &Stops, front: Front<u8>) -> usize {
    // SAFETY: the processor has just said that it has the instructions.
    if cpu::has_avx2() { unsafe { advance_runs(*rows, *stops, front) } } else { 0 }
}

#[target_feature(enable = "avx2")]
fn advance_packed(rows: packed::View, stops: Stops, front: Front<u8>) -> usize {
    let symbols = _mm256_set1_epi32(i32::from_le_bytes(rows.common()));
    advance(rows, front, |four| {
        // Transpose the four blocks, so that each field has a vector, and move each row's bit up.
        let (row, block) =
            (cast(*four), |lane: usize| cast::<_, Four>(rows.blocks[(four[lane] / 64) as usize]));
        let (a, b, c, d) = (block(0), block(1), block(2), block(3));
        let (even_ab, even_cd) = (_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
        let (odd_ab, odd_cd) = (_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
        let up = |bits| _mm256_sllv_epi64(bits, _mm256_andnot_si256(row, all(63)));
        let low = up(_mm256_permute2x128_si256::<0x20>(even_ab, even_cd));
        let high = up(_mm256_permute2x128_si256::<0x20>(odd_ab, odd_cd));
        let common = up(_mm256_permute2x128_si256::<0x31>(even_ab, even_cd));
        let counts = _mm256_permute2x128_si256::<0x31>(odd_ab, odd_cd);
        let common_or_marker = _mm256_or_si256(common, low);
        if signs(_mm256_andnot_si256(are_stops(row, &stops), common_or_marker)) != 0b1111 {
            return None;
        }

        let (low_bit, high_bit) =
            (_mm256_cmpgt_epi64(all(0), low), _mm256_cmpgt_epi64(all(0), high));
        let differ =
            _mm256_or_si256(_mm256_xor_si256(low, low_bit), _mm256_xor_si256(high, high_bit));
        let code =
            _mm256_or_si256(_mm256_srli_epi64::<63>(low), _mm256_and_si256(high_bit, all(2)));
        let in_blocks =
            _mm256_and_si256(_mm256_srlv_epi64(counts, _mm256_slli_epi64::<4>(code)), all(0xffff));
        let so_far = _mm256_add_epi64(in_blocks, count_ones(_mm256_andnot_si256(differ, common)));
        let chapter = _mm256_srli_epi64::<{ packed::CHAPTER.ilog2() as i32 }>(row);
        let base = gather(
            rows.chapters.as_flattened(),
            _mm256_or_si256(_mm256_slli_epi64::<2>(chapter), code),
        );
        // A marker lands on a root. What it seems to read is wrong, but the lane drops that.
        let (root, link) = (all(stops.first_root), _mm256_add_epi64(base, so_far));
        let landings = cast(_mm256_blendv_pd(cast(root), cast(link), cast(common)));
        let read: [u64; 4] = cast(_mm256_shuffle_epi8(symbols, code));
        Some((landings, [read[0] as u8, read[1] as u8, read[2] as u8, read[3] as u8]))
    })
}

#[target_feature(enable = "avx2")]
fn advance_runs(rows: runs::View, stops: Stops, front: Front<u8>) -> usize {
    let runs::Layout { run_shift, offset_mask, last_shift, code_bits } = rows.layout;
    let down = |numbers, bits: u32| _mm256_srlv_epi64(numbers, all(bits.into()));
    advance(rows, front, |four| {
        let skip = |place, word| {
            let last = down(word, last_shift);
            let past = _mm256_cmpgt_epi64(_mm256_and_si256(place, all(offset_mask)), last);
            (
                _mm256_add_epi64(
                    place,
                    _mm256_and_si256(past, _mm256_sub_epi64(all(offset_mask), last)),
                ),
                past,
            )
        };
        // Whether a landing passes the end of one run is a toss-up, so that skip takes no branch.
        let two = |lane: usize| {
            cast::<[u64; 2], __m128i>(
                *rows.words[(four[lane] >> run_shift) as usize..]
                    .first_chunk()
                    .expect("every run has a next"),
            )
        };
        let (ac, bd) = (_mm256_set_m128i(two(2), two(0)), _mm256_set_m128i(two(3), two(1)));
        let (own, next) = (_mm256_unpacklo_epi64(ac, bd), _mm256_unpackhi_epi64(ac, bd));
        let (mut place, past) = skip(cast(*four), own);
        let mut word = _mm256_blendv_epi8(own, next, past);
        loop {
            let (further, past) = skip(place, word);
            if signs(past) == 0 {
                break;
            }
            (place, word) = (further, gather(rows.words, down(further, run_shift)));
        }
        let offset = _mm256_and_si256(place, all(offset_mask));
        let target = down(_mm256_and_si256(word, all((1 << last_shift) - 1)), code_bits);
        let symbol = |lane: usize| rows.symbol(cast::<_, [u64; 4]>(word)[lane]);
        (signs(are_stops(place, &stops)) == 0).then(|| {
            (_mm256_add_epi64(target, offset), [symbol(0), symbol(1), symbol(2), symbol(3)])
        })
    })
}

/// Moves four lanes after four, until `step` refuses some, and says how many moved.
#[target_feature(enable = "avx2")]
#[inline]
fn advance(
    rows: impl Rows,
    front: Front<u8>,
    step: impl Fn(&[u64; 4]) -> Option<(Four, [u8; 4])>,
) -> usize {
    // A prefetch is slow to retire. Issued this many fours late, its address is known at once, and
    // it overlaps the work on the lanes after it (`bench/run bwt`).
    const LAG: usize = 2;
    let (fours, mut moved) = (front.landings.as_chunks_mut::<4>().0, 0usize);
    while let Some((landings, read)) = fours.get(moved).and_then(&step) {
        if let Some(earlier) = moved.checked_sub(LAG) {
            fours[earlier].iter().for_each(|&landing| rows.prefetch(landing));
        }
        fours[moved] = cast(landings);
        let slots = &mut front.slots[4 * moved * front.strip..][..3 * front.strip + 1];
        (0..4).for_each(|lane| slots[lane * front.strip] = read[lane]);
        moved += 1;
    }
    fours[moved.saturating_sub(LAG)..moved]
        .iter()
        .flatten()
        .for_each(|&landing| rows.prefetch(landing));
    4 * moved
}

/// [`Stops::has`], in the sign bits.
#[target_feature(enable = "avx2")]
fn are_stops(places: Four, stops: &Stops) -> Four {
    let from_root = _mm256_sub_epi64(places, all(stops.first_root));
    let product = _mm256_and_si256(
        _mm256_mul_epu32(from_root, all(stops.multiplier.into())),
        all(u32::MAX.into()),
    );
    let is_root = _mm256_andnot_si256(from_root, _mm256_sub_epi64(from_root, all(stops.root_span)));
    _mm256_or_si256(_mm256_sub_epi64(product, all(stops.limit.into())), is_root)
}

/// The items at four indices. An index that is out of range gives 0.
#[target_feature(enable = "avx2")]
fn gather(items: &[u64], indices: Four) -> Four {
    let inside = _mm256_andnot_si256(indices, _mm256_sub_epi64(indices, all(items.len() as u64)));
    // SAFETY: only lanes whose sign bit is set in `inside` are loaded, and those have an index that
    // is neither negative nor as large as the length.
    unsafe { _mm256_mask_i64gather_epi64::<8>(all(0), items.as_ptr().cast(), indices, inside) }
}

/// Looks up the ones in each half of each byte, and adds them up.
#[target_feature(enable = "avx2")]
fn count_ones(words: Four) -> Four {
    let table: Four = cast([[0u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2]);
    let ones = |halves| _mm256_shuffle_epi8(table, _mm256_and_si256(halves, _mm256_set1_epi8(15)));
    _mm256_sad_epu8(_mm256_add_epi8(ones(words), ones(_mm256_srli_epi64::<4>(words))), all(0))
}

#[target_feature(enable = "avx2")]
fn all(number: u64) -> Four {
    _mm256_set1_epi64x(number as i64)
}

#[target_feature(enable = "avx2")]
fn signs(numbers: Four) -> i32 {
    _mm256_movemask_pd(_mm256_castsi256_pd(numbers))
}
