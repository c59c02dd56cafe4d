//! The step of runs, for four lanes at once. Plainly:
//!
//! ```text
//! place   = the landing, skipped on from run to run while it is past its run's end
//! landing = target(the word of its run) + offset(place)
//! ```
#![expect(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::layout::{Layout, Word, Words};
use crate::bwt::rows::four::{self, Four, Steps, all};
use crate::bwt::rows::{Group, Landing, Stops};
use crate::cpu;

/// Moves no lane unless the processor has AVX2.
#[inline(always)]
pub fn advance(runs: Words, stops: &Stops, group: &mut Group) -> usize {
    // SAFETY: the processor has just said that it has the instructions.
    if cpu::has_avx2() { unsafe { advance_wide(runs, *stops, group) } } else { 0 }
}

#[target_feature(enable = "avx2")]
fn advance_wide(runs: Words, stops: Stops, group: &mut Group) -> usize {
    let step = |landings: &[Landing; 4]| {
        let Settled { places, words } = settle(&runs, landings);
        let landings = _mm256_add_epi64(target(runs.layout, words), offset(runs.layout, places));
        let symbol = |lane: usize| u64::from(runs.symbol(cast::<_, [Word; 4]>(words)[lane]));
        let codes = cast([symbol(0), symbol(1), symbol(2), symbol(3)]);
        Steps { places, landings, codes, left: all(0), pending: all(0) }
    };
    // Runs mostly fit the cache, so a second prefetch would cost more than it saves.
    four::advance::<8>(group, &stops, step, |landing| runs.prefetch(landing), |_| {})
}

/// Four places, and the words of their runs.
struct Settled {
    places: Four,
    words: Four,
}

#[target_feature(enable = "avx2")]
#[inline]
fn settle(runs: &Words, landings: &[Landing; 4]) -> Settled {
    // Whether a landing passes the end of one run is a toss-up, so the first skip takes no branch.
    let (layout, [own, next]) = (runs.layout, own_and_next(runs, landings));
    let past = is_past(layout, cast(*landings), own);
    let mut places = skip(layout, cast(*landings), own, past);
    let mut words = _mm256_blendv_epi8(own, next, past);
    loop {
        let past = is_past(layout, places, words);
        if four::bits(past) == 0 {
            return Settled { places, words };
        }
        places = skip(layout, places, words, past);
        let indices: [u64; 4] = cast(down(places, layout.run_shift));
        words = cast(indices.map(|run| runs.words[run as usize]));
    }
}

/// The words of four landings' runs, and of the runs after those. One load gives both of a lane's.
#[target_feature(enable = "avx2")]
#[inline]
fn own_and_next(runs: &Words, landings: &[Landing; 4]) -> [Four; 2] {
    let two = |lane: usize| {
        let from_run = &runs.words[runs.layout.run(landings[lane])..];
        cast::<[Word; 2], __m128i>(*from_run.first_chunk().expect("every run has a next"))
    };
    let (ac, bd) = (_mm256_set_m128i(two(2), two(0)), _mm256_set_m128i(two(3), two(1)));
    [_mm256_unpacklo_epi64(ac, bd), _mm256_unpackhi_epi64(ac, bd)]
}

/// All ones in each lane of which it is true.
#[target_feature(enable = "avx2")]
#[inline]
fn is_past(layout: Layout, landings: Four, words: Four) -> Four {
    _mm256_cmpgt_epi64(offset(layout, landings), down(words, layout.last_shift))
}

/// Moves only the lanes that are `past`.
#[target_feature(enable = "avx2")]
#[inline]
fn skip(layout: Layout, landings: Four, words: Four, past: Four) -> Four {
    let distance = _mm256_sub_epi64(all(layout.offset_mask), down(words, layout.last_shift));
    _mm256_add_epi64(landings, _mm256_and_si256(past, distance))
}

#[target_feature(enable = "avx2")]
#[inline]
fn offset(layout: Layout, places: Four) -> Four {
    _mm256_and_si256(places, all(layout.offset_mask))
}

#[target_feature(enable = "avx2")]
#[inline]
fn target(layout: Layout, words: Four) -> Four {
    down(_mm256_and_si256(words, all((1 << layout.last_shift) - 1)), layout.code_bits)
}

#[target_feature(enable = "avx2")]
#[inline]
fn down(numbers: Four, bits: u32) -> Four {
    _mm256_srlv_epi64(numbers, all(bits.into()))
}
