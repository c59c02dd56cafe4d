//! The step of packed rows, for four lanes at once.
#![expect(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::block::{CHAPTER, Level};
use crate::bwt::rows::four::{self, Four, Signs, Steps, all};
use crate::bwt::rows::{Front, Row, Stops};
use crate::cpu;

/// Moves no lane unless the processor has AVX2.
#[inline(always)]
pub fn advance(level: Level, stops: &Stops, front: Front<u8>) -> usize {
    // SAFETY: the processor has just said that it has the instructions.
    if cpu::has_avx2() { unsafe { advance_wide(level, *stops, front) } } else { 0 }
}

#[target_feature(enable = "avx2")]
fn advance_wide(level: Level, stops: Stops, front: Front<u8>) -> usize {
    let symbols = _mm256_set1_epi32(i32::from_le_bytes(*level.symbols));
    let step = |rows: &[Row; 4]| {
        let (blocks, rows) = (Blocks::new(&level, rows), cast(*rows));
        let raised = Raised::new(&blocks, rows);
        // A lane at a stop or at a rare symbol is left to the portable step.
        let is_plain = _mm256_or_si256(raised.is_common(), raised.is_marker());
        if four::bits(_mm256_andnot_si256(four::are_stops(rows, &stops), is_plain)) != 0b1111 {
            return None;
        }
        let code = raised.code();
        let rank = _mm256_add_epi64(blocks.count_before(code), raised.count_alike());
        let link = _mm256_add_epi64(base(&level, rows, code), rank);
        // A marker lands on a root. What it seems to read is wrong, but the lane drops that.
        let root = all(stops.first_root);
        let landings = cast(_mm256_blendv_pd(cast(root), cast(link), cast(raised.is_common())));
        let read: [u64; 4] = cast(_mm256_shuffle_epi8(symbols, code));
        Some(Steps { landings, read: [read[0] as u8, read[1] as u8, read[2] as u8, read[3] as u8] })
    };
    four::advance(front, step, |row| level.prefetch(row))
}

/// Four blocks, transposed so that each field has a vector.
struct Blocks {
    low: Four,
    high: Four,
    common: Four,
    counts: Four,
}

impl Blocks {
    #[target_feature(enable = "avx2")]
    #[inline]
    fn new(level: &Level, rows: &[Row; 4]) -> Self {
        let block = |lane: usize| cast::<_, Four>(*level.block(rows[lane]));
        let (a, b, c, d) = (block(0), block(1), block(2), block(3));
        // The even fields are `low` and `common`, and the odd ones `high` and `counts`.
        let (even_ab, even_cd) = (_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
        let (odd_ab, odd_cd) = (_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
        const LOW_HALVES: i32 = 0x20;
        const HIGH_HALVES: i32 = 0x31;
        Self {
            low: _mm256_permute2x128_si256::<LOW_HALVES>(even_ab, even_cd),
            high: _mm256_permute2x128_si256::<LOW_HALVES>(odd_ab, odd_cd),
            common: _mm256_permute2x128_si256::<HIGH_HALVES>(even_ab, even_cd),
            counts: _mm256_permute2x128_si256::<HIGH_HALVES>(odd_ab, odd_cd),
        }
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn count_before(&self, code: Four) -> Four {
        let sixteen_times = _mm256_slli_epi64::<4>(code);
        _mm256_and_si256(_mm256_srlv_epi64(self.counts, sixteen_times), all(0xffff))
    }
}

#[derive(Clone, Copy)]
struct Raised {
    low: Four,
    high: Four,
    common: Four,
}

impl Raised {
    #[target_feature(enable = "avx2")]
    #[inline]
    fn new(blocks: &Blocks, rows: Four) -> Self {
        let up = |bits| _mm256_sllv_epi64(bits, _mm256_andnot_si256(rows, all(63)));
        Self { low: up(blocks.low), high: up(blocks.high), common: up(blocks.common) }
    }

    fn is_common(self) -> Signs {
        self.common
    }

    fn is_marker(self) -> Signs {
        self.low
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn code(self) -> Four {
        let high = _mm256_and_si256(spread(self.high), all(2));
        _mm256_or_si256(_mm256_srli_epi64::<63>(self.low), high)
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn count_alike(self) -> Four {
        let differ = |bits| _mm256_xor_si256(bits, spread(bits));
        let either = _mm256_or_si256(differ(self.low), differ(self.high));
        four::count_ones(_mm256_andnot_si256(either, self.common))
    }
}

/// Each word's top bit, in all of its bits.
#[target_feature(enable = "avx2")]
#[inline]
fn spread(words: Four) -> Four {
    _mm256_cmpgt_epi64(all(0), words)
}

#[target_feature(enable = "avx2")]
#[inline]
fn base(level: &Level, rows: Four, code: Four) -> Four {
    let chapter = _mm256_srli_epi64::<{ CHAPTER.ilog2() as i32 }>(rows);
    let index = _mm256_or_si256(_mm256_slli_epi64::<2>(chapter), code);
    four::gather(level.chapters.as_flattened(), index)
}
