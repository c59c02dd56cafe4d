//! The step of packed rows, for four lanes at once. Plainly:
//!
//! ```text
//! raised  = the row's block, shifted until the row's bits are at the top
//! code    = raised.code()
//! landing = base(row, code) + block.count_before(code) + raised.count_alike()
//! ```
#![expect(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::block::{CHAPTER, Level};
use crate::bwt::rows::four::{self, Four, Steps, all};
use crate::bwt::rows::{Group, Landing, Stops};
use crate::cpu;

/// Moves no lane unless the processor has AVX2.
#[inline(always)]
pub fn advance(level: Level, stops: &Stops, group: &mut Group) -> usize {
    // SAFETY: the processor has just said that it has the instructions.
    if cpu::has_avx2() { unsafe { advance_wide(level, *stops, group) } } else { 0 }
}

#[target_feature(enable = "avx2")]
fn advance_wide(level: Level, stops: Stops, group: &mut Group) -> usize {
    let step = |rows: &[Landing; 4]| {
        let block = |lane: usize| cast(*level.block(rows[lane].0));
        let [low, high, common, counts] = four::transpose([block(0), block(1), block(2), block(3)]);
        let rows: Four = cast(*rows);
        let raised = Raised {
            low: four::raise(low, rows),
            high: four::raise(high, rows),
            common: four::raise(common, rows),
        };
        let code = raised.code();
        let rank = _mm256_add_epi64(count_before(counts, code), raised.count_alike());
        let link = _mm256_add_epi64(base(&level, rows, code), rank);
        // A marker lands on a root. What it seems to read is wrong, but its walk drops that.
        let (is_common, is_marker, root) = (raised.common, raised.low, all(stops.first_root.0));
        let landings = cast(_mm256_blendv_pd(cast(root), cast(link), cast(is_common)));
        let is_rare = _mm256_andnot_si256(_mm256_or_si256(is_common, is_marker), all(u64::MAX));
        Steps { places: rows, landings, codes: code, left: is_rare, pending: all(0) }
    };
    four::advance::<2>(group, &stops, step, |row| level.prefetch(row.0))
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
    fn code(self) -> Four {
        let high = _mm256_and_si256(four::spread(self.high), all(2));
        _mm256_or_si256(_mm256_srli_epi64::<63>(self.low), high)
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn count_alike(self) -> Four {
        let either = _mm256_or_si256(four::differ(self.low), four::differ(self.high));
        four::count_ones(_mm256_andnot_si256(either, self.common))
    }
}

#[target_feature(enable = "avx2")]
#[inline]
fn count_before(counts: Four, code: Four) -> Four {
    _mm256_and_si256(_mm256_srlv_epi64(counts, _mm256_slli_epi64::<4>(code)), all(0xffff))
}

#[target_feature(enable = "avx2")]
#[inline]
fn base(level: &Level, rows: Four, code: Four) -> Four {
    let chapter = _mm256_srli_epi64::<{ CHAPTER.ilog2() as i32 }>(rows);
    let index = _mm256_or_si256(_mm256_slli_epi64::<2>(chapter), code);
    four::gather(level.chapters.as_flattened(), index)
}
