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

use super::block::{BLOCK, CHAPTER, Level};
use crate::bwt::rows::four::{self, Four, Signs, Steps, all};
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
        let chapter = |lane: usize| cast(level.chapters[rows[lane].0 as usize / CHAPTER]);
        let bases = four::transpose([chapter(0), chapter(1), chapter(2), chapter(3)]);
        let rows: Four = cast(*rows);
        let raised = Raised {
            low: four::raise(low, rows),
            high: four::raise(high, rows),
            common: four::raise(common, rows),
        };
        let code = raised.code();
        let rank = _mm256_add_epi64(count_before(counts, code), raised.count_alike());
        let link = _mm256_add_epi64(base(bases, raised), rank);
        // A marker lands on a root. What it seems to read is wrong, but its walk drops that.
        let (is_common, is_marker, root) = (raised.common, raised.low, all(stops.first_root.0));
        let landings = choose(is_common, root, link);
        let is_rare = _mm256_andnot_si256(_mm256_or_si256(is_common, is_marker), all(u64::MAX));
        Steps { places: rows, landings, codes: code, left: is_rare, pending: all(0) }
    };
    let recall = |row: Landing| cpu::recall(level.blocks, row.0 as usize / BLOCK);
    four::advance::<2>(group, &stops, step, |row| level.prefetch(row.0), recall)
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

/// Choosing among all four bases lets their loads start before the code is known.
#[target_feature(enable = "avx2")]
#[inline]
fn base([a, b, c, d]: [Four; 4], Raised { low, high, .. }: Raised) -> Four {
    choose(high, choose(low, a, b), choose(low, c, d))
}

#[target_feature(enable = "avx2")]
#[inline]
fn choose(truths: Signs, if_false: Four, if_true: Four) -> Four {
    cast(_mm256_blendv_pd(cast(if_false), cast(if_true), cast(truths)))
}
