//! The layout of lines, and the parts of a step.

use bytemuck::{Pod, Zeroable};

use crate::bwt::rows::{Landing, Step};
use crate::cpu;

/// The rows in a line, and in a chapter.
pub const LINE: usize = 64;
pub const CHAPTER: usize = 1 << 20;

/// The code of a row whose byte the line does not name.
pub const SPILT: usize = 7;

/// What a removed marker is counted as. The other *keys* are the bytes.
pub const MARKER: usize = 256;

/// A number for each key.
pub type ByKey = [u32; MARKER + 1];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    /// Bit `i` of plane `k` is bit `k` of the code of the line's row `i`.
    pub planes: [u64; 3],
    /// The byte of each code. That of [`SPILT`] is 0.
    pub symbols: [u8; 8],
    /// For each code, one less than where its first row here links to, wrapping. For [`SPILT`],
    /// that is an index into the spills.
    pub links: [u32; 8],
}
const _: () = assert!(size_of::<Line>() == 64, "a line is a cache line");

impl Line {
    #[inline(always)]
    pub fn code(&self, row: u64) -> usize {
        (0..3).map(|plane| (self.planes[plane] >> (row % 64) & 1) << plane).sum::<u64>() as usize
    }

    /// The line's rows with this row's code, up to and including it.
    #[inline(always)]
    pub fn count_alike(&self, row: u64) -> u32 {
        // Raising the row's bit to the top drops the rows after it. Spreading that bit over the word,
        // and taking the xor, then leaves the rows that differ from it.
        let raise = |bits: u64| bits.wrapping_shl(!row as u32);
        let differ = |bits: u64| raise(bits) ^ (raise(bits) as i64 >> 63) as u64;
        (raise(u64::MAX) & !self.planes.map(differ).iter().fold(0, |any, plane| any | plane))
            .count_ones()
    }

    /// A bit for each row that is spilt.
    #[inline(always)]
    pub fn spilt(&self) -> u64 {
        self.planes[0] & self.planes[1] & self.planes[2]
    }
}

/// A spilt row: its key, above the number of earlier rows in its chapter that have that key.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Spill(u32);

impl Spill {
    pub fn new(key: usize, rank: u32) -> Self {
        Self((key * CHAPTER) as u32 + rank)
    }
}

/// All that a step needs.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub rows: u64,
    pub lines: &'a [Line],
    pub spills: &'a [Spill],
    /// For each chapter, where its first row with each key links to.
    pub bases: &'a [ByKey],
}

impl View<'_> {
    #[inline(always)]
    pub fn line(&self, row: u64) -> &Line {
        &self.lines[row as usize / LINE]
    }

    /// The step from a spilt row, given its index.
    #[inline(always)]
    pub fn follow_spill(&self, row: u64, index: u64) -> Step<u8> {
        let Spill(word) = self.spills[index as usize];
        let (key, rank) = (word as usize / CHAPTER, word % CHAPTER as u32);
        Step {
            landing: Landing((self.bases[row as usize / CHAPTER][key] + rank).into()),
            symbol: key as u8,
        }
    }

    #[inline(always)]
    pub fn prefetch_line(&self, row: Landing) {
        cpu::prefetch(self.lines, row.0 as usize / LINE);
    }
}
