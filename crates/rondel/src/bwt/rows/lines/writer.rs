//! Turns bytes into lines.

use super::line::{ByKey, LINE, Line, MARKER, SPILT, Spill};
use crate::cpu;

/// A line's bytes, and two more, to see whether the last of them recur.
pub type Window = [u8; LINE + 2];

/// Sets bit `i` if two lines have the same byte there.
pub trait Equal: Fn(&[u8; LINE], &[u8; LINE]) -> u64 + Copy {}
impl<F: Fn(&[u8; LINE], &[u8; LINE]) -> u64 + Copy> Equal for F {}

/// Gives up to seven bytes a code each, among the `wanted` rows. Each link is its code's count.
///
/// The commonest bytes would be best, but finding them takes longer than it saves. A byte that
/// recurs within two rows is nearly as good a guess.
#[inline(always)]
pub fn describe(window: &Window, wanted: u64, equal: impl Equal) -> Line {
    let from = |at: usize| window[at..].first_chunk().expect("the window has room");
    let recurs = equal(from(0), from(1)) | equal(from(0), from(2));
    let (mut line, mut unclaimed) =
        (Line { planes: [!wanted; 3], symbols: [0; 8], links: [0; 8] }, wanted);
    // Once no row is left, the rounds go on and claim nothing. That is quicker than a branch.
    for code in 0..SPILT {
        let choice =
            std::hint::select_unpredictable(unclaimed & recurs != 0, unclaimed & recurs, unclaimed);
        let byte = window[choice.trailing_zeros() as usize];
        let rows = equal(from(0), &[byte; LINE]) & unclaimed;
        (line.symbols[code], line.links[code], unclaimed) =
            (byte, rows.count_ones(), unclaimed ^ rows);
        (0..3).filter(|plane| code >> plane & 1 == 1).for_each(|plane| line.planes[plane] |= rows);
    }
    line.planes = line.planes.map(|plane| plane | unclaimed);
    line
}

/// Writes a chapter's lines in order. Their links count from the chapter's own start.
pub struct Writer<'a> {
    /// How often each key has occurred.
    pub counts: ByKey,
    pub spills: &'a mut Vec<Spill>,
}

impl Writer<'_> {
    /// Fills `lines` from the first `rows` of some `bytes`, which go on for a window past those.
    /// The row at `marker` is a removed marker, whatever its byte. There must be room for the spills.
    #[inline(always)]
    pub fn write(
        &mut self,
        bytes: &[u8],
        rows: usize,
        marker: Option<usize>,
        lines: &mut [Line],
        equal: impl Equal,
    ) {
        let real = |first: usize| u64::MAX >> LINE.saturating_sub(rows - first);
        // 1. No line waits for another here, and nothing branches, so several are under way at once.
        for (line, first) in lines.iter_mut().zip((0..).step_by(LINE)) {
            let removed = marker
                .filter(|marker| marker / LINE == first / LINE)
                .map_or(0, |it| 1 << (it % LINE));
            let window = bytes[first..].first_chunk().expect("the bytes go on");
            *line = describe(window, real(first) & !removed, equal);
        }
        // 2. Turn the counts into ranks, and spill the rest.
        for (line, first) in lines.iter_mut().zip((0..).step_by(LINE)) {
            for (link, symbol) in line.links[..SPILT].iter_mut().zip(line.symbols) {
                let count = &mut self.counts[usize::from(symbol)];
                *count += std::mem::replace(link, *count);
            }
            line.links[SPILT] = self.spills.len() as u32;
            for row in cpu::ones(line.spilt() & real(first)).map(|row| first + row) {
                let key = if Some(row) == marker { MARKER } else { bytes[row].into() };
                self.spills.push(Spill::new(key, self.counts[key]));
                self.counts[key] += 1;
            }
        }
    }
}
