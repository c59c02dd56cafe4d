//! How a run's word and a place are divided, and the parts of a step.
//!
//! With `b` bits for an offset into a run:
//!
//! ```text
//! word    | last offset: b | target, a place | code |
//! place                    | run | offset: b + 1 |
//! ```
//!
//! A place's offset has one more bit, because a landing's is the sum of two.

use bytemuck::{Pod, Zeroable};

use crate::bwt::rows::{Landing, Place};

/// A run: its length, where its first row lands, and its symbol.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Word(pub u64);

#[derive(Clone, Copy)]
pub struct Layout {
    /// The bits of a place below the run's number, and their mask.
    pub run_shift: u32,
    pub offset_mask: u64,
    /// The bits of a word below the last offset, and below the target.
    pub last_shift: u32,
    pub code_bits: u32,
}

impl Layout {
    /// `None` if places in so many `words` would not fit a word.
    pub fn new(offset_bits: u32, code_bits: u32, words: u64) -> Option<Self> {
        debug_assert!(offset_bits > 0 && code_bits <= 8, "a code is looked up by the low byte");
        let (run_shift, last_shift) = (offset_bits + 1, 64 - offset_bits);
        let place_bits = (words + 1).ilog2() + 1 + run_shift;
        let layout = Self { run_shift, offset_mask: (1 << run_shift) - 1, last_shift, code_bits };
        (place_bits + code_bits <= last_shift).then_some(layout)
    }

    /// The most rows that one word stands for.
    pub fn longest(self) -> u64 {
        1 << (self.run_shift - 1)
    }

    /// A word that has no target yet.
    #[inline(always)]
    pub fn word(self, len: u64, code: u8) -> Word {
        debug_assert!((1..=self.longest()).contains(&len));
        Word((len - 1) << self.last_shift | u64::from(code))
    }

    #[inline(always)]
    pub fn with_target(self, word: Word, target: Place) -> Word {
        debug_assert!(target.0 << self.code_bits >> self.last_shift == 0);
        Word(word.0 | target.0 << self.code_bits)
    }

    #[inline(always)]
    pub fn len(self, word: Word) -> u64 {
        (word.0 >> self.last_shift) + 1
    }

    #[inline(always)]
    pub fn target(self, word: Word) -> Place {
        Place((word.0 & ((1 << self.last_shift) - 1)) >> self.code_bits)
    }

    pub fn place(self, run: usize, offset: u64) -> Place {
        Place((run as u64) << self.run_shift | offset)
    }

    #[inline(always)]
    pub fn run(self, at: impl Into<Landing>) -> usize {
        (at.into().0 >> self.run_shift) as usize
    }

    #[inline(always)]
    pub fn offset(self, at: impl Into<Landing>) -> u64 {
        at.into().0 & self.offset_mask
    }

    /// Whether a landing is beyond the end of its run, whose word this is.
    #[inline(always)]
    pub fn is_past(self, landing: Landing, word: Word) -> bool {
        self.offset(landing) >= self.len(word)
    }

    /// The same row, counted from the next run.
    #[inline(always)]
    pub fn skip(self, landing: Landing, word: Word) -> Landing {
        Landing(landing.0 + (self.offset_mask + 1 - self.len(word)))
    }

    #[inline(always)]
    pub fn settle(self, words: &[Word], mut landing: Landing) -> Place {
        loop {
            let word = words[self.run(landing)];
            if !self.is_past(landing, word) {
                return Place(landing.0);
            }
            landing = self.skip(landing, word);
        }
    }
}

/// All that a step needs.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    /// The last is a run of one row after the column's end, so every other has a next.
    pub words: &'a [Word],
    pub layout: Layout,
    /// The symbol of a word, by its low byte.
    pub symbols: &'a [u8; 256],
}

impl Words<'_> {
    #[inline(always)]
    pub fn symbol(&self, word: Word) -> u8 {
        self.symbols[usize::from(word.0 as u8)]
    }

    #[inline(always)]
    pub fn prefetch(&self, landing: Landing) {
        crate::cpu::prefetch(self.words, self.layout.run(landing));
    }
}
