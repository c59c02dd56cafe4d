//! The column itself in half a byte a row, with enough counts to compute each link.
//!
//! Plainly, the row before row `i`, which ends with `x`, is the first row of the bucket of `x` plus
//! the *rank* of `i`: the number of `x` above it. There are three tricks:
//!
//! 1. For the four commonest symbols, the rank is a count for the row's [`Chapter`], one for its
//!    [`Block`], and the matching bits of that block. That is one cache miss.
//! 2. Rows with any other symbol are *rare*. They make a short column of their own, which is packed
//!    in the same way. So `N` costs one more step, and any alphabet is right, if slow.
//! 3. Markers are rare too, but short reads have many. A walk ends at one whatever its rank, so a
//!    spare bit says where they are.
//!
//! **Safe on any column.** Every count is made here from the symbols, and none is taken from a file.
//! So a rank is below its bucket's size, and the links are a permutation.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod block;
mod writer;

use std::ops::Range;

use super::{Landing, Place, Rows, Step, Table, buckets};
use crate::bwt::{threads, tuning};
use crate::memory::{self, Buffer, Exhausted};
pub use block::CHAPTER;
use block::{BLOCK, Block, Chapter, Level, Raised};
pub use writer::{Codes, Writer};

/// A column that can be written in shares.
pub struct Source<'a, E> {
    pub rows: usize,
    /// The rows that a thread writes at a time. They are rounded up to whole chapters.
    pub share: usize,
    pub write: &'a WriteRows<'a, E>,
}

/// Gives a [`Writer`] the symbols of a range of rows.
type WriteRows<'a, E> = dyn Fn(Range<usize>, &mut Writer) -> Result<(), E> + Sync + 'a;

pub struct Packed {
    blocks: Buffer,
    chapters: Vec<Chapter>,
    /// The symbol of each code, and how often it occurs.
    common: [u8; 4],
    counts: [u64; 4],
    /// The code of each symbol. A marker may have any, since walks drop it.
    codes: [Option<u8>; 256],
    rare: Option<Box<Packed>>,
    /// Any step that reads a marker.
    end: Step<u8>,
    rows: u64,
}

impl Table for Packed {
    type Symbol = u8;

    fn rows(&self) -> impl Rows<Symbol = u8> {
        self.view()
    }
}

#[derive(Clone, Copy)]
struct View<'a> {
    level: Level<'a>,
    packed: &'a Packed,
}

impl Rows for View<'_> {
    type Symbol = u8;
    const LANES: usize = tuning::PACKED_LANES;
    const BITS: u32 = 2;

    fn places(&self) -> Place {
        Place(self.packed.rows)
    }

    #[inline(always)]
    fn step(&self, Place(row): Place) -> Step<u8> {
        let block = self.level.block(row);
        let raised = Raised::new(block, row);
        if !raised.is_common() {
            return if raised.is_marker() { self.packed.end } else { self.packed.rare_step(row) };
        }
        let code = raised.code();
        let rank = block.count_before(code) + raised.count_alike();
        let landing = Landing(self.level.base(row, code).wrapping_add(rank));
        Step { landing, symbol: self.level.symbols[code] }
    }

    #[inline(always)]
    fn prefetch(&self, row: Landing) {
        self.level.prefetch(row.0);
    }

    #[inline(always)]
    fn code(&self, symbol: u8) -> Option<u64> {
        self.packed.codes[usize::from(symbol)].map(u64::from)
    }

    fn letters(&self) -> Option<[u8; 4]> {
        Some(self.packed.common)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn advance(&self, stops: &super::Stops, group: &mut super::Group) -> usize {
        avx2::advance(self.level, stops, group)
    }
}

impl Packed {
    /// About how much memory it takes. Rare rows are packed twice, and are held as bytes in between.
    pub fn bytes(rows: u64, rare: u64) -> u64 {
        rows / 2 + 2 * rare
    }

    /// Packs a column whose symbols sort as `order` lists them.
    pub fn new<E: From<Exhausted> + Send>(
        source: &Source<E>,
        codes: Codes,
        order: &[u8],
        threads: usize,
    ) -> Result<Self, E> {
        let mut packed = Self::pack(source, codes, threads)?;
        let counts = packed.histogram();
        debug_assert_eq!(counts.iter().sum::<u64>(), packed.rows);

        // Only now are the buckets known. Adding them to the chapters saves each step an addition.
        let starts = buckets::starts(&counts, order);
        if let Some(marker) = codes.marker {
            packed.end = Step { landing: Landing(starts[usize::from(marker)]), symbol: marker };
            packed.codes[usize::from(marker)].get_or_insert(0);
        }
        let mut next = Some(&mut packed);
        while let Some(level) = next {
            // A block's count takes in the row itself, so each base is one less.
            let bases = level.common.map(|symbol| starts[usize::from(symbol)].wrapping_sub(1));
            for chapter in &mut level.chapters {
                *chapter = std::array::from_fn(|code| bases[code].wrapping_add(chapter[code]));
            }
            next = level.rare.as_deref_mut();
        }
        Ok(packed)
    }

    pub fn histogram(&self) -> buckets::Histogram {
        let mut counts = [0; 256];
        for level in std::iter::successors(Some(self), |level| level.rare.as_deref()) {
            (0..4).for_each(|code| counts[usize::from(level.common[code])] += level.counts[code]);
        }
        counts
    }

    /// Leaves in each chapter the counts of those before it.
    fn pack<E: From<Exhausted> + Send>(
        &Source { rows, share, write }: &Source<E>,
        codes: Codes,
        threads: usize,
    ) -> Result<Self, E> {
        let share = share.max(1).next_multiple_of(CHAPTER);
        let (mut blocks, mut chapters) =
            (Buffer::default(), memory::zeros(rows.div_ceil(CHAPTER))?);
        let shares = blocks.get::<Block>(rows.div_ceil(BLOCK))?.chunks_mut(share / BLOCK);
        let shares = shares.zip(chapters.chunks_mut(share / CHAPTER)).zip((0..rows).step_by(share));
        let rare = threads::map(threads, shares, |((blocks, chapters), start)| {
            let mut writer = Writer::new(blocks, chapters, codes);
            write(start..rows.min(start + share), &mut writer)?;
            Ok(writer.finish()?)
        });
        let rare = Self::pack_rare(&rare.into_iter().collect::<Result<Vec<_>, E>>()?)?;

        let mut counts = [0; 4];
        for chapter in &mut chapters {
            let own = std::mem::replace(chapter, counts);
            (0..4).for_each(|code| counts[code] += own[code]);
        }
        let (common, end, mut codes) =
            (codes.common, Step { landing: Landing(0), symbol: 0 }, [None; 256]);
        (0..).zip(common).for_each(|(code, symbol)| codes[usize::from(symbol)] = Some(code));
        Ok(Self { blocks, chapters, common, counts, codes, rare, end, rows: rows as u64 })
    }

    /// Each level takes four more symbols, so there are at most 64.
    fn pack_rare(shares: &[Vec<u8>]) -> Result<Option<Box<Self>>, Exhausted> {
        let rows = shares.iter().map(Vec::len).sum();
        if rows == 0 {
            return Ok(None);
        }
        let each = shares.iter().map(|symbols| buckets::histogram(symbols));
        let counts = each.fold([0; 256], |all, own| std::array::from_fn(|at| all[at] + own[at]));
        let write = &|_, writer: &mut Writer| {
            shares.iter().for_each(|symbols| writer.bytes(symbols));
            Ok(())
        };
        let codes = Codes { common: buckets::commonest(&counts), marker: None };
        Ok(Some(Box::new(Self::pack::<Exhausted>(&Source { rows, share: rows, write }, codes, 1)?)))
    }

    /// A rare row's place in the rare column is its own, less the common rows above it.
    #[cold]
    fn rare_step(&self, row: u64) -> Step<u8> {
        let level = self.view().level;
        let block = level.block(row);
        let before_block = |code| {
            level.base(row, code).wrapping_sub(level.base(0, code)) + block.count_before(code)
        };
        let common = (0..4).map(before_block).sum::<u64>() + Raised::new(block, row).count_common();
        self.rare.as_ref().expect("the rare rows are packed").view().step(Place(row - common))
    }

    #[inline]
    fn view(&self) -> View<'_> {
        let (blocks, chapters, symbols) = (self.blocks.items(), &*self.chapters, &self.common);
        View { level: Level { blocks, chapters, symbols }, packed: self }
    }
}
