//! A word for each run of equal symbols, so that memory follows the repeats and not the length.
//!
//! The rows of a run link to consecutive rows. So a run need only store where its first row lands,
//! and a row lands as far past that as it is into its own run. This is the *move structure* of
//! Nishimoto and Tabei (2021).
//!
//! A place is a run's number and an offset into it. A landing may have an offset past the end of
//! its run, and is settled by skipping runs. Cutting runs to a little over their average length
//! keeps the skips few (Brown and Langmead, 2026), and lets everything fit one word.

use super::{Rows, bucket_starts};
use crate::bwt::memory::{self, Buffer};
use crate::cpu;

/// One run in this many has its first row written down, to find the place of a row.
const SAMPLE: usize = 64;

/// How often each symbol occurs, and in how many runs, from a first pass over a column.
#[derive(Clone)]
pub struct Census {
    pub counts: [u64; 256],
    pub runs: u64,
}

impl Census {
    pub fn new() -> Self {
        Self { counts: [0; 256], runs: 0 }
    }

    pub fn add(&mut self, symbol: u8, len: u64) {
        let count = &mut self.counts[usize::from(symbol)];
        (*count, self.runs) = (count.saturating_add(len), self.runs + 1);
    }

    /// How a word would be divided, and the most words that there would be.
    fn layout(&self) -> Option<(Layout, u64)> {
        let rows: u64 = self.counts.iter().sum();
        let codes = self.counts.iter().filter(|&&count| count > 0).count();
        let code_bits = codes.next_power_of_two().ilog2();
        // Runs are cut at between one and two times their average length, if the word has room.
        // A few thousand words cost nothing, and make it rare for a landing to pass several.
        let wanted = (rows / self.runs.max(if cfg!(test) { 1 } else { 4096 })).max(1).ilog2() + 1;
        (1..=wanted.min(24)).rev().find_map(|offset_bits| {
            let words = self.runs + (rows >> offset_bits);
            let place_bits = (words + 1).ilog2() + 1 + (offset_bits + 1);
            (offset_bits + place_bits + code_bits <= 64)
                .then_some((Layout::new(offset_bits, code_bits), words))
        })
    }

    /// The most bytes that its [`Runs`] would take.
    pub fn bytes(&self) -> u64 {
        self.layout().map_or(u64::MAX, |(_, words)| words.saturating_mul(8))
    }
}

/// How words and places are divided.
///
/// A place is a run's number, and then an offset with room for the sum of two. From the top, a word
/// has its run's last offset, the place where that run lands, and its symbol's code.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The bits of a place below the run's number, and their mask.
    pub run_shift: u32,
    pub offset_mask: u64,
    /// The bits of a word below the last offset, and below the place.
    pub last_shift: u32,
    pub code_bits: u32,
}

impl Layout {
    fn new(offset_bits: u32, code_bits: u32) -> Self {
        let run_shift = offset_bits + 1;
        Self {
            run_shift,
            offset_mask: (1 << run_shift) - 1,
            last_shift: 64 - offset_bits,
            code_bits,
        }
    }

    #[inline(always)]
    fn run(self, place: u64) -> usize {
        (place >> self.run_shift) as usize
    }

    #[inline(always)]
    fn len(self, word: u64) -> u64 {
        (word >> self.last_shift) + 1
    }

    #[inline(always)]
    fn target(self, word: u64) -> u64 {
        (word & ((1 << self.last_shift) - 1)) >> self.code_bits
    }

    /// Moves a landing past the ends of runs, until it is in one.
    #[inline(always)]
    fn settle(self, words: &[u64], mut landing: u64) -> u64 {
        loop {
            let len = self.len(words[self.run(landing)]);
            if landing & self.offset_mask < len {
                return landing;
            }
            landing += self.offset_mask + 1 - len;
        }
    }
}

pub struct Runs {
    words: Buffer,
    layout: Layout,
    /// The symbol of a word, by its low byte.
    symbols: [u8; 256],
    /// The first row of every `SAMPLE`th run.
    samples: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The last is a run of one row after the column's end, so every other has a next.
    pub(super) words: &'a [u64],
    pub(super) layout: Layout,
    runs: &'a Runs,
}

impl Rows for View<'_> {
    type Symbol = u8;
    type Step = u8;
    const LANES: usize = 32;
    const SLOWLY: usize = 4;

    fn places(&self) -> u64 {
        (self.words.len() as u64 - 1) << self.layout.run_shift
    }

    fn has(&self, place: u64) -> bool {
        place & self.layout.offset_mask < self.layout.len(self.words[self.layout.run(place)])
    }

    fn place(&self, row: u64) -> u64 {
        let sample = self.runs.samples.partition_point(|&first| first <= row) - 1;
        let (mut run, mut offset) = (sample * SAMPLE, row - self.runs.samples[sample]);
        while let Some(rest) = offset.checked_sub(self.layout.len(self.words[run])) {
            (run, offset) = (run + 1, rest);
        }
        (run as u64) << self.layout.run_shift | offset
    }

    #[inline(always)]
    fn step(&self, place: u64) -> (u64, u8) {
        let word = self.words[self.layout.run(place)];
        (self.layout.target(word) + (place & self.layout.offset_mask), self.symbol(word))
    }

    #[inline(always)]
    fn prefetch(&self, landing: u64) {
        cpu::prefetch(self.words, self.layout.run(landing));
    }

    #[inline(always)]
    fn settle(&self, landing: u64) -> u64 {
        self.layout.settle(self.words, landing)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn advance_quickly(&self, stops: &crate::bwt::walk::Stops, front: super::Front<u8>) -> usize {
        super::avx2::runs(self, stops, front)
    }
}

impl View<'_> {
    #[inline(always)]
    pub(super) fn symbol(&self, word: u64) -> u8 {
        self.runs.symbols[usize::from(word as u8)]
    }
}

impl Runs {
    /// `visit` must show the runs that `census` counted. Symbols sort as `order` lists them.
    pub fn new<E: From<memory::Exhausted>>(
        census: &Census,
        order: &[u8],
        visit: impl FnOnce(&mut dyn FnMut(u8, u64)) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (layout, most) = census.layout().ok_or(memory::exhausted::<u8>(usize::MAX))?;
        let (mut symbols, mut codes) = ([0; 256], [0; 256]);
        for (code, &symbol) in
            order.iter().filter(|&&it| census.counts[usize::from(it)] > 0).enumerate()
        {
            (symbols[code], codes[usize::from(symbol)]) = (symbol, code as u64);
        }

        let symbols: [u8; 256] =
            std::array::from_fn(|byte| symbols[byte % (1 << layout.code_bits)]);

        // 1. Cut the runs, and write their lengths and codes.
        let mut buffer = Buffer::default();
        let words = buffer.get::<u64>(usize::try_from(most + 1).unwrap_or(usize::MAX))?;
        let (mut samples, mut len, mut row) = (memory::reserved(words.len() / SAMPLE + 1)?, 0, 0);
        let mut add = |symbol: u8, mut left: u64| {
            while left > 0 {
                let some = left.min(1 << (layout.run_shift - 1));
                if len % SAMPLE == 0 {
                    samples.push(row);
                }
                words[len] = (some - 1) << layout.last_shift | codes[usize::from(symbol)];
                (len, row, left) = (len + 1, row + some, left - some);
            }
        };
        visit(&mut add)?;
        add(symbols[0], 1);
        let mut runs = Self { words: buffer, layout, symbols, samples };
        runs.words.truncate::<u64>(len);

        // 2. Each symbol's runs land one after another, from the start of its bucket.
        let starts = bucket_starts(&census.counts, order);
        let mut next = starts.map(|row| runs.view().place(row));
        let words = runs.words.get::<u64>(len)?;
        for run in 0..len - 1 {
            let (word, next) =
                (words[run], &mut next[usize::from(symbols[words[run] as u8 as usize])]);
            words[run] |= *next << layout.code_bits;
            *next = layout.settle(words, *next + layout.len(word));
        }
        Ok(runs)
    }

    pub fn view(&self) -> View<'_> {
        View { words: self.words.items(), layout: self.layout, runs: self }
    }
}
