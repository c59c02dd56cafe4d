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
const LANES: usize = 96;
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

        // A strip is left unfilled only when a lane runs out of walks.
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
    /// One for each cut, a dummy, and one for each strip, to go on with after leaving it.
    pieces: &'a [Piece],
    strip: usize,
    claimed: AtomicUsize,
    unused: Mutex<&'a mut [S]>,
}

/// The piece that a lane is writing, and where in the spool it ends.
#[derive(Clone, Copy)]
struct Lane {
    piece: usize,
    end: usize,
}

impl<S: Word, W: Word> Walk<'_, S, W> {
    fn run(&self) {
        let batches = std::iter::repeat_with(|| self.claimed.fetch_add(CLAIM, Relaxed));
        let cuts = batches.flat_map(|first| first..first + CLAIM);
        let cuts = cuts.take_while(|&cut| cut < self.cuts.len);
        let mut cuts = cuts.filter(|&cut| self.firsts[cut] != W::LARGEST);

        // Every lane starts as if it had just walked the dummy piece to a cut.
        let mut lanes = [Lane { piece: self.cuts.len, end: 0 }; LANES];
        let mut rows = [W::narrow(self.cuts.roots.start); LANES];
        let mut busy = LANES;
        while busy > 0 {
            let (base, strips) = self.take_strips(busy);
            let place = |lane: usize, at: usize| base + lane * self.strip + at;
            (0..busy).for_each(|lane| lanes[lane].end = place(lane, self.strip));
            for at in (0..self.strip).rev() {
                let mut lane = 0;
                while lane < busy {
                    lane += self.step(&mut rows[lane..busy], &mut strips[place(lane, at) - base..]);
                    if lane == busy {
                        break;
                    }
                    self.close(
                        &mut lanes[lane],
                        place(lane, at + 1),
                        self.cuts.at(rows[lane].widen()),
                    );
                    if let Some(cut) = cuts.next() {
                        (rows[lane], strips[place(lane, at) - base]) =
                            self.follow(self.firsts[cut]);
                        lanes[lane].piece = cut;
                        lane += 1;
                    } else {
                        // The last lane moves into this one's strip.
                        busy -= 1;
                        if lane < busy {
                            self.leave_strip(&mut lanes[busy], place(busy, 0), at + 1);
                            (lanes[lane].piece, rows[lane]) = (lanes[busy].piece, rows[busy]);
                        }
                    }
                }
            }
            (0..busy).for_each(|lane| self.leave_strip(&mut lanes[lane], place(lane, 0), 0));
        }
    }

    /// Moves lanes on by one row, and counts how many moved before one was at a cut.
    /// Nearly all the time goes here, so it is kept apart to have the registers to itself.
    #[inline(never)]
    fn step(&self, rows: &mut [W], strips: &mut [S]) -> usize {
        let (table, pages, strip) = (self.table, self.pages, self.strip);
        for (lane, row) in rows.iter_mut().enumerate() {
            let Some((next, symbol)) = pages.follow(table[row.widen()]) else { return lane };
            prefetch(table, next.widen());
            (*row, strips[lane * strip]) = (next, symbol);
        }
        rows.len()
    }

    fn follow(&self, link: W) -> (W, S) {
        let (row, symbol) = self.pages.follow(link).expect("a cut keeps its own link");
        prefetch(self.table, row.widen());
        (row, symbol)
    }

    /// Takes a strip for each lane from the end of the spool, and says where they start.
    fn take_strips(&self, lanes: usize) -> (usize, &mut [S]) {
        let mut unused = self.unused.lock().expect("the spool does not run out");
        let base = unused.len() - lanes * self.strip;
        (base, unused.split_off_mut(base..).expect("`base` is in the spool"))
    }

    /// Ends a lane's piece at `at` in the strip at `strip`. Its walk goes on in that strip's piece.
    fn leave_strip(&self, lane: &mut Lane, strip: usize, at: usize) {
        self.close(lane, strip + at, self.cuts.len + 1 + strip / self.strip);
    }

    /// Ends a lane's piece at `start`, and goes on with the piece `before`.
    fn close(&self, lane: &mut Lane, start: usize, before: usize) {
        let piece = &self.pieces[lane.piece];
        piece.start.store(start, Relaxed);
        piece.end.store(lane.end, Relaxed);
        piece.before.store(before, Relaxed);
        *lane = Lane { piece: before, end: start };
    }
}
