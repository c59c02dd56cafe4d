//! Follows every link once, many at a time, and puts the symbols back in order.
//!
//! A walk begins at each *cut* row and stops at the next cut that it meets. The roots are
//! cuts, and so is one pseudo-random row in each stride. The links are a permutation, so
//! every walk stops and no two share a row. A *lane* does one walk after another, and
//! writes into its own strip of the *spool*. What one walk writes in one strip is a *piece*.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::links::{Links, Pages};
use super::memory::{self, Buffer};
use super::prefetch::prefetch;
use super::symbol::Word;
use super::{Error, threads};

/// Cache misses that each thread keeps in flight (`bench/run bwt`).
const LANES: usize = 32;
/// The longest strip: an odd number of cache lines, so that lanes use different cache sets.
const STRIP: usize = 33 * 64;
/// Walks that a thread claims at once, so that short strings do not contend for them.
const CLAIM: usize = 16;

/// Numbers the cuts: first the roots, then one for each whole stride.
struct Cuts {
    roots: Range<usize>,
    shift: u32,
    len: usize,
}

impl Cuts {
    fn new(roots: Range<usize>, rows: usize) -> Self {
        // Short walks cost a mispredicted branch each, and long ones leave lanes idle at
        // the end. A stride near √rows balances the two.
        let shift = (rows.ilog2() / 2).max(1);
        Self { len: roots.len() + (rows >> shift), roots, shift }
    }

    /// `None` if the stride's row is a root, and so has a number already.
    fn row(&self, cut: usize) -> Option<usize> {
        let Some(stride) = cut.checked_sub(self.roots.len()) else {
            return Some(self.roots.start + cut);
        };
        let hash = (stride as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (hash ^ (hash >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let row = (stride << self.shift) + (hash >> (u64::BITS - self.shift)) as usize;
        (!self.roots.contains(&row)).then_some(row)
    }

    fn at(&self, row: usize) -> usize {
        if self.roots.contains(&row) {
            row - self.roots.start
        } else {
            self.roots.len() + (row >> self.shift)
        }
    }
}

/// A range of the spool, and the piece that comes before it in the text. A walk's first
/// piece has the number of its cut. One thread writes a piece, and none reads it until all end.
#[derive(Default)]
struct Piece {
    start: AtomicUsize,
    end: AtomicUsize,
    before: AtomicUsize,
}

/// The text in pieces.
pub(super) struct Pieces<'a, S> {
    spool: &'a [S],
    pieces: Vec<Piece>,
    roots: usize,
}

impl<'a, S: Word> Pieces<'a, S> {
    pub fn walk<W: Word>(
        links: Links<S, W>,
        spool: &'a mut Buffer,
        threads: usize,
    ) -> Result<Self, Error> {
        let Links { table, pages, roots } = links;
        let cuts = Cuts::new(roots, table.len());
        let mut firsts = memory::zeros(cuts.len)?;
        for (cut, first) in firsts.iter_mut().enumerate() {
            *first = cuts
                .row(cut)
                .map_or(W::LARGEST, |row| std::mem::replace(&mut table[row], W::LARGEST));
        }

        // Only the strip in which a lane runs out of walks is not filled.
        let strip = STRIP.min((table.len() / (4 * LANES)) | 1);
        let strips = table.len() / strip + threads * LANES;
        let spool = spool.get(strips * strip)?;
        let mut pieces = memory::reserved(cuts.len + 1 + strips)?;
        pieces.resize_with(cuts.len + 1 + strips, Piece::default);

        let (claimed, unused) = (AtomicUsize::new(0), Mutex::new(&mut *spool));
        let walk = Walk {
            table,
            pages,
            cuts: &cuts,
            firsts: &firsts,
            pieces: &pieces,
            strip,
            claimed,
            unused,
        };
        threads::for_each(threads, 0..threads, |_| walk.run());
        Ok(Self { spool, pieces, roots: cuts.roots.len() })
    }

    /// The pieces that the roots lead to, from the end of the text to its start.
    /// Each string that has a marker has it in front.
    pub fn backwards(&self) -> impl Iterator<Item = &[S]> {
        let before = |&piece: &usize| {
            Some(self.pieces[piece].before.load(Relaxed)).filter(|&piece| piece >= self.roots)
        };
        let order =
            (0..self.roots).rev().flat_map(move |root| std::iter::successors(Some(root), before));
        order
            .map(|piece| &self.pieces[piece])
            .map(|piece| &self.spool[piece.start.load(Relaxed)..piece.end.load(Relaxed)])
    }
}

/// What the threads share.
struct Walk<'a, S, W> {
    /// The links, with `W::LARGEST` at each cut, whose own link is in `firsts`.
    table: &'a [W],
    pages: Pages<'a, S, W>,
    cuts: &'a Cuts,
    firsts: &'a [W],
    /// One for each cut, a dummy, and one for each strip, to go on with when it is full.
    pieces: &'a [Piece],
    strip: usize,
    claimed: AtomicUsize,
    unused: Mutex<&'a mut [S]>,
}

#[derive(Clone, Copy)]
struct Lane {
    row: usize,
    /// Where its strip starts, among the thread's strips.
    offset: usize,
    piece: usize,
    /// Where its piece ends, in the spool.
    end: usize,
}

impl<S: Word, W: Word> Walk<'_, S, W> {
    fn run(&self) {
        let (table, pages) = (self.table, self.pages);
        let batches = std::iter::repeat_with(|| self.claimed.fetch_add(CLAIM, Relaxed));
        let cuts =
            batches.flat_map(|first| first..first + CLAIM).take_while(|&cut| cut < self.cuts.len);
        let mut cuts = cuts.filter(|&cut| self.firsts[cut] != W::LARGEST);

        // Every lane starts as if it had just walked the dummy piece to a cut.
        let dummy = self.cuts.len;
        let mut lanes =
            [Lane { row: self.cuts.roots.start, offset: 0, piece: dummy, end: 0 }; LANES];
        let mut lanes = &mut lanes[..];
        while !lanes.is_empty() {
            let (base, strips) = self.take_strips(lanes.len());
            for (index, lane) in lanes.iter_mut().enumerate() {
                (lane.offset, lane.end) = (index * self.strip, base + (index + 1) * self.strip);
            }
            for at in (0..self.strip).rev() {
                let mut index = 0;
                while let Some(lane) = lanes.get_mut(index) {
                    let mut link = table[lane.row];
                    if link == W::LARGEST {
                        self.close(lane, base + lane.offset + at + 1, self.cuts.at(lane.row));
                        let Some(cut) = cuts.next() else {
                            lanes.swap(index, lanes.len() - 1);
                            lanes.split_off_last_mut();
                            continue;
                        };
                        (lane.piece, link) = (cut, self.firsts[cut]);
                    }
                    (lane.row, strips[lane.offset + at]) = pages.follow(link);
                    prefetch(table, lane.row);
                    index += 1;
                }
            }
            for lane in &mut *lanes {
                let start = base + lane.offset;
                self.close(lane, start, dummy + 1 + start / self.strip);
            }
        }
    }

    /// Takes a strip for each lane from the end of the spool, and says where they start.
    fn take_strips(&self, lanes: usize) -> (usize, &mut [S]) {
        let mut unused = self.unused.lock().expect("the spool does not run out");
        let base = unused.len() - lanes * self.strip;
        (base, unused.split_off_mut(base..).expect("`base` is in the spool"))
    }

    /// Ends a lane's piece at `start`, and goes on with the piece `before`.
    fn close(&self, lane: &mut Lane, start: usize, before: usize) {
        let piece = &self.pieces[lane.piece];
        piece.start.store(start, Relaxed);
        piece.end.store(lane.end, Relaxed);
        piece.before.store(before, Relaxed);
        (lane.piece, lane.end) = (before, start);
    }
}
