//! The step of lines, for four lanes at once. Plainly:
//!
//! ```text
//! code    = line.code(row)
//! landing = line.links[code] + line.count_alike(row)
//! symbol  = line.symbols[code]
//! ```
//!
//! For a spilt row that landing is the index of its spill, and the step is left pending.
#![expect(unsafe_code, reason = "see `docs/benchmarks.md` for the gain")]

use std::arch::x86_64::*;

use bytemuck::{cast, cast_ref};

use super::line::{LINE, Line, View};
use super::writer::Writer;
use crate::bwt::rows::four::{self, Four, Steps, all};
use crate::bwt::rows::{Group, Landing, Stops};
use crate::cpu;

/// Moves no lane unless the processor has AVX2.
#[inline(always)]
pub fn advance(view: View, stops: &Stops, group: &mut Group) -> usize {
    // SAFETY: the processor has just said that it has the instructions.
    if cpu::has_avx2() { unsafe { advance_wide(view, *stops, group) } } else { 0 }
}

#[target_feature(enable = "avx2")]
fn advance_wide(view: View, stops: Stops, group: &mut Group) -> usize {
    let step = |rows: &[Landing; 4]| {
        let line = |lane: usize| cast_ref::<_, [[u64; 4]; 2]>(view.line(rows[lane].0));
        let lines = [line(0), line(1), line(2), line(3)];
        let half = |half: usize| {
            [cast(lines[0][half]), cast(lines[1][half]), cast(lines[2][half]), cast(lines[3][half])]
        };
        let ([low, middle, high, symbols], rows) = (four::transpose(half(0)), cast(*rows));
        let raised = [four::raise(low, rows), four::raise(middle, rows), four::raise(high, rows)];
        let code = code(raised);
        Steps {
            places: rows,
            landings: _mm256_add_epi32(link(half(1), code), count_alike(raised, rows)),
            codes: _mm256_and_si256(
                _mm256_srlv_epi64(symbols, _mm256_slli_epi64::<3>(code)),
                all(0xff),
            ),
            left: all(0),
            pending: _mm256_and_si256(_mm256_and_si256(raised[0], raised[1]), raised[2]),
        }
    };
    let recall = |row: Landing| cpu::recall(view.lines, row.0 as usize / LINE);
    let moved = four::advance::<8>(group, &stops, step, |row| view.prefetch_line(row), recall);
    cpu::ones(group.pending)
        .for_each(|lane| cpu::prefetch(view.spills, group.landings[lane].0 as usize));
    moved
}

#[target_feature(enable = "avx2")]
#[inline]
fn code([low, middle, high]: [Four; 3]) -> Four {
    let bit = |plane, worth| _mm256_and_si256(four::spread(plane), all(worth));
    _mm256_or_si256(_mm256_or_si256(bit(low, 1), bit(middle, 2)), bit(high, 4))
}

#[target_feature(enable = "avx2")]
#[inline]
fn count_alike([low, middle, high]: [Four; 3], rows: Four) -> Four {
    let any = _mm256_or_si256(
        _mm256_or_si256(four::differ(low), four::differ(middle)),
        four::differ(high),
    );
    four::count_ones(_mm256_andnot_si256(any, four::raise(all(u64::MAX), rows)))
}

/// Looks all four codes up in each lane's links, and keeps that lane's own answer.
#[target_feature(enable = "avx2")]
#[inline]
fn link(links: [Four; 4], code: Four) -> Four {
    let answer = |lane: usize| _mm256_permutevar8x32_epi32(links[lane], code);
    let first = _mm256_blend_epi32::<0b0000_0100>(
        _mm256_blend_epi32::<0b0000_0001>(all(0), answer(0)),
        answer(1),
    );
    _mm256_blend_epi32::<0b0100_0000>(
        _mm256_blend_epi32::<0b0001_0000>(first, answer(2)),
        answer(3),
    )
}

/// [`Writer::write`]. It writes nothing, and says so, unless the processor has the instructions.
pub fn write(
    writer: &mut Writer,
    bytes: &[u8],
    rows: usize,
    marker: Option<usize>,
    lines: &mut [Line],
) -> bool {
    let is_able = cpu::has_avx2() && cpu::has_bit_instructions();
    // SAFETY: the processor has just said that it has them.
    is_able.then(|| unsafe { write_wide(writer, bytes, rows, marker, lines) }).is_some()
}

#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
fn write_wide(
    writer: &mut Writer,
    bytes: &[u8],
    rows: usize,
    marker: Option<usize>,
    lines: &mut [Line],
) {
    let equal = |first: &[u8; LINE], second: &[u8; LINE]| {
        let (first, second): ([Four; 2], [Four; 2]) = (cast(*first), cast(*second));
        let half =
            |half: usize| _mm256_movemask_epi8(_mm256_cmpeq_epi8(first[half], second[half])) as u32;
        u64::from(half(0)) | u64::from(half(1)) << 32
    };
    writer.write(bytes, rows, marker, lines, equal);
}
