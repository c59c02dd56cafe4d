//! The layout of packed rows, and the parts of a step.

use bytemuck::{Pod, Zeroable};

/// The rows in a block, and in a chapter.
pub const BLOCK: usize = 64;
pub const CHAPTER: usize = 1 << 16;
const _: () = assert!(CHAPTER <= 1 << 16 && CHAPTER.is_multiple_of(BLOCK), "counts have 16 bits");

/// Bit `i` of each word is about the block's row `i`.
///
/// ```text
/// common  high  low
///   1      h     l     the common symbol with the code 2h + l
///   0      0     1     a marker
///   0      0     0     another rare symbol
/// ```
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub low: u64,
    pub high: u64,
    pub common: u64,
    /// For each code, its rows earlier in the chapter.
    pub counts: [u16; 4],
}
const _: () = assert!(size_of::<Block>() == 32, "a block is one vector, and half a cache line");

/// For each code, the row above the one that its first use in the chapter links to, wrapping.
pub type Chapter = [u64; 4];

/// All that a step over a common symbol needs.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub blocks: &'a [Block],
    pub chapters: &'a [Chapter],
    /// The symbol of each code.
    pub symbols: &'a [u8; 4],
}

/// A block's words, shifted until one row's bit is at the top, so that the rows after it fall away.
#[derive(Clone, Copy)]
pub struct Raised {
    low: u64,
    high: u64,
    common: u64,
}

impl Raised {
    #[inline(always)]
    pub fn new(block: &Block, row: u64) -> Self {
        let up = |bits: u64| bits.wrapping_shl(!row as u32);
        Self { low: up(block.low), high: up(block.high), common: up(block.common) }
    }

    #[inline(always)]
    pub fn is_common(self) -> bool {
        self.common >> 63 == 1
    }

    /// Of a row that is not common.
    #[inline(always)]
    pub fn is_marker(self) -> bool {
        self.low >> 63 == 1
    }

    #[inline(always)]
    pub fn code(self) -> usize {
        (self.low >> 63 | self.high >> 63 << 1) as usize
    }

    /// The block's rows with this row's code, up to and including it.
    #[inline(always)]
    pub fn count_alike(self) -> u64 {
        // Spreading the top bit over a word and taking the xor leaves the rows that differ from it.
        let differ = |bits: u64| bits ^ (bits as i64 >> 63) as u64;
        (self.common & !(differ(self.low) | differ(self.high))).count_ones().into()
    }

    /// The block's common rows, up to this one.
    pub fn count_common(self) -> u64 {
        self.common.count_ones().into()
    }
}

impl Block {
    #[inline(always)]
    pub fn count_before(&self, code: usize) -> u64 {
        self.counts[code].into()
    }
}

impl Level<'_> {
    #[inline(always)]
    pub fn block(&self, row: u64) -> &Block {
        &self.blocks[row as usize / BLOCK]
    }

    #[inline(always)]
    pub fn base(&self, row: u64, code: usize) -> u64 {
        self.chapters[row as usize / CHAPTER][code]
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u64) {
        crate::cpu::prefetch(self.blocks, row as usize / BLOCK);
    }
}
