//! A word for each run of equal symbols, so that memory follows the repeats and not the length.
//!
//! Plainly, the rows of a run link to consecutive rows. So a run need only store its *target*, where
//! its first row lands, and a row lands as far past that as it is into its own run. This is the
//! *move structure* of Nishimoto and Tabei (2021). There are two tricks:
//!
//! 1. A place is a run's number and an offset into it, so no row is ever searched for. A landing may
//!    have an offset past the end of its run, and is settled by skipping runs.
//! 2. Runs are cut to a little over their average length. That keeps the skips few (Brown and
//!    Langmead, 2026), and lets everything fit one word, as [`layout`] shows.
//!
//! **Safe on any column.** Targets are made here from the runs' lengths, and tile each bucket. So the
//! links are a permutation, and skipping always ends at a row of the column.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod layout;

use super::buckets::{self, Histogram};
use super::{Landing, Place, Row, Rows, Step, Table};
use crate::bwt::tuning;
use crate::memory::{self, Buffer, Exhausted};
use layout::{Layout, Word, Words};

/// One run in this many has its first row written down, to find the place of a row.
const SIGNPOSTED: usize = 64;

/// The most bits of an offset. Longer runs would save no memory worth having.
const MAX_OFFSET_BITS: u32 = 24;

/// How often each symbol occurs, and in how many runs, from a first pass over a column.
#[derive(Clone)]
pub struct Census {
    pub counts: Histogram,
    pub runs: u64,
    /// The words that may be used even if there are fewer runs.
    free: u64,
}

impl Census {
    pub fn new(free: u64) -> Self {
        Self { counts: [0; 256], runs: 0, free }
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
        let wanted = (rows / self.runs.max(self.free)).max(1).ilog2() + 1;
        (1..=wanted.min(MAX_OFFSET_BITS)).rev().find_map(|offset_bits| {
            let words = self.runs + (rows >> offset_bits);
            Some((Layout::new(offset_bits, code_bits, words)?, words))
        })
    }

    /// The most bytes that its [`Runs`] would take.
    pub fn bytes(&self) -> u64 {
        self.layout().map_or(u64::MAX, |(_, words)| words.saturating_mul(8))
    }
}

pub struct Runs {
    words: Buffer,
    layout: Layout,
    symbols: [u8; 256],
    /// The first row of every `SIGNPOSTED`th run.
    signposts: Vec<u64>,
}

impl Table for Runs {
    type Symbol = u8;

    fn rows(&self) -> impl Rows<Symbol = u8> {
        let runs = Words { words: self.words.items(), layout: self.layout, symbols: &self.symbols };
        View { runs, signposts: &self.signposts }
    }
}

#[derive(Clone, Copy)]
struct View<'a> {
    runs: Words<'a>,
    signposts: &'a [u64],
}

impl Rows for View<'_> {
    type Symbol = u8;
    const LANES: usize = tuning::RUN_LANES;

    fn places(&self) -> Place {
        self.runs.layout.place(self.runs.words.len() - 1, 0)
    }

    fn has(&self, place: Place) -> bool {
        let Words { words, layout, .. } = self.runs;
        !layout.is_past(place.into(), words[layout.run(place)])
    }

    fn place(&self, Row(row): Row) -> Place {
        let Words { words, layout, .. } = self.runs;
        let signpost = self.signposts.partition_point(|&first| first <= row) - 1;
        let (mut run, mut offset) = (signpost * SIGNPOSTED, row - self.signposts[signpost]);
        while let Some(rest) = offset.checked_sub(layout.len(words[run])) {
            (run, offset) = (run + 1, rest);
        }
        layout.place(run, offset)
    }

    #[inline(always)]
    fn step(&self, place: Place) -> Step<u8> {
        let Words { words, layout, .. } = self.runs;
        let word = words[layout.run(place)];
        debug_assert!(!layout.is_past(place.into(), word), "a step starts from a settled place");
        Step {
            landing: Landing(layout.target(word).0 + layout.offset(place)),
            symbol: self.runs.symbol(word),
        }
    }

    #[inline(always)]
    fn prefetch(&self, landing: Landing) {
        self.runs.prefetch(landing);
    }

    #[inline(always)]
    fn settle(&self, landing: Landing) -> Place {
        self.runs.layout.settle(self.runs.words, landing)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn advance(&self, stops: &super::Stops, group: &mut super::Group) -> usize {
        avx2::advance(self.runs, stops, group)
    }
}

impl Runs {
    /// `visit` must show the runs that `census` counted. Symbols sort as `order` lists them.
    pub fn new<E: From<Exhausted>>(
        census: &Census,
        order: &[u8],
        visit: impl FnOnce(&mut dyn FnMut(u8, u64)) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (layout, most) = census.layout().ok_or(memory::exhausted::<u8>(usize::MAX))?;
        let (mut by_code, mut codes) = ([0; 256], [0; 256]);
        let used = order.iter().filter(|&&symbol| census.counts[usize::from(symbol)] > 0);
        for (code, &symbol) in used.enumerate() {
            (by_code[code], codes[usize::from(symbol)]) = (symbol, code as u8);
        }
        // A word's low byte has some bits of its target too, and they must make no difference.
        let symbols: [u8; 256] = std::array::from_fn(|low| by_code[low % (1 << layout.code_bits)]);

        // 1. Cut the runs, and write their lengths and codes.
        let mut buffer = Buffer::default();
        let words = buffer.get::<Word>(usize::try_from(most + 1).unwrap_or(usize::MAX))?;
        let mut signposts = memory::reserved(words.len() / SIGNPOSTED + 1)?;
        let (mut len, mut row) = (0, 0);
        let mut add = |symbol: u8, mut left: u64| {
            while left > 0 {
                let some = left.min(layout.longest());
                if len % SIGNPOSTED == 0 {
                    signposts.push(row);
                }
                words[len] = layout.word(some, codes[usize::from(symbol)]);
                (len, row, left) = (len + 1, row + some, left - some);
            }
        };
        visit(&mut add)?;
        add(symbols[0], 1);
        debug_assert_eq!(row, census.counts.iter().sum::<u64>() + 1);
        buffer.truncate::<Word>(len);
        let mut runs = Self { words: buffer, layout, symbols, signposts };

        // 2. Each symbol's runs land one after another, from the start of its bucket.
        let mut next =
            buckets::starts(&census.counts, order).map(|row| runs.rows().place(Row(row)));
        let words = runs.words.get::<Word>(len)?;
        for run in 0..len - 1 {
            let word = words[run];
            let target = &mut next[usize::from(symbols[usize::from(word.0 as u8)])];
            words[run] = layout.with_target(word, *target);
            *target = layout.settle(words, Landing(target.0 + layout.len(word)));
        }
        Ok(runs)
    }
}
