//! Links that go back two rows at once, so that one cache miss gives two bytes.
//!
//! Let row `i` end with `x`, and the row before it, `j`, end with `y`. The row before `j` begins
//! with `yx`, and such rows are in the order of their `i`. So this is the counting sort of
//! [`links`](super::links) with pairs for keys: `j = next[x]++`, then `link[i] = next[y, x]++`.
//! Each `next[x]` only rises, so fetching `y` reads a few streams in order, and misses no cache.
//! libsais uses pairs in the same way for its single chain.
//!
//! A walk that takes two steps at once could jump over the row where it should stop. So a row
//! whose `j` is a stop gets a *short* link, which goes only to `j`, and has filling for its `y`.
//! Its landing has the [`TAG`] to say so.
//!
//! **Layout.** A link is an address in [`Pages`] whose symbols are pairs. The few short links, and
//! those over a removed marker, have the addresses after the last page, and are kept in a list.
//!
//! **Safe on any column.** Each link is one or two steps of the permutation that plain links would
//! give, and none passes a stop. So a walk ends just where it would have with those.

use super::buckets::{self, Histogram};
use super::links::{Share, split};
use super::pages::{self, Pages};
use super::place::TAG;
use super::{Landing, Place, Rows, Step, Stops, Table};
use crate::bwt::threads;
use crate::cpu;
use crate::memory::{self, Buffer, Exhausted};

/// The most rows. It leaves a word room for padding, and for the short links after that.
pub const MAX_ROWS: u64 = 4_000_000_000;

/// `[y, x]`, as they stand in the text.
type Pair = [u8; 2];

pub struct Pairs<'a> {
    table: &'a [u32],
    pages: Pages<Pair, u32>,
    /// The steps that are not on a page.
    others: Vec<Step<Pair>>,
}

impl Table for Pairs<'_> {
    type Symbol = u8;

    fn rows(&self) -> impl Rows<Symbol = u8> {
        View { table: self.table, pages: self.pages.view(), pairs: self }
    }
}

#[derive(Clone, Copy)]
struct View<'a> {
    table: &'a [u32],
    pages: pages::View<'a, Pair, u32>,
    pairs: &'a Pairs<'a>,
}

impl Rows for View<'_> {
    type Symbol = u8;
    type Read = Pair;
    const LANES: usize = 96;
    const LAG: usize = 8;

    fn places(&self) -> Place {
        self.table.len() as Place
    }

    #[inline(always)]
    fn step(&self, row: Place) -> Step<Pair> {
        let link = self.table[row as usize];
        self.pages.follow(link).unwrap_or_else(|| self.pairs.other(link))
    }

    #[inline(always)]
    fn prefetch(&self, row: Landing) {
        cpu::prefetch(self.table, row as usize);
    }

    fn filling(&self, place: Place) -> usize {
        (place >= TAG).into()
    }
}

impl<'a> Pairs<'a> {
    /// Links a column that has one string, and at most [`MAX_ROWS`] rows. Its bytes sort as `order`
    /// lists them, and a marker that sorts first may have been `removed`.
    pub fn new(
        column: &[u8],
        removed: Option<usize>,
        order: &[u8],
        stops: &Stops,
        room: &'a mut Buffer,
        threads: usize,
    ) -> Result<Self, Exhausted> {
        debug_assert!(stops.are_cuts() && column.len() as u64 <= MAX_ROWS);
        let table = room.get::<u32>(column.len() + usize::from(removed.is_some()))?;
        let last = LastColumn { column, removed: removed.unwrap_or(usize::MAX) };
        let parts = split(column, removed, table, threads).into_iter().map(Part::new);
        let mut parts: Vec<Part> = parts.collect::<Result<_, _>>()?;
        let len = |part: &Part| part.keys.len();

        // 1. Count each `x` in each part. That gives the part a range of each bucket for its `j`.
        threads::longest_first(threads, &mut parts, len, |part| {
            part.sizes = buckets::histogram(part.keys)
        });
        let counts = std::array::from_fn(|x| parts.iter().map(|part| part.sizes[x]).sum());
        let mut next =
            buckets::starts(&counts, order).map(|row| row + u64::from(removed.is_some()));
        for part in &mut parts {
            part.first_j = next.map(|row| row as u32);
            (0..256).for_each(|x| next[x] += part.sizes[x]);
        }

        // 2. Count the pairs: the `y` that go with an `x` are the last symbols of that range.
        threads::longest_first(threads, &mut parts, len, |part| part.count_pairs(last));

        // 3. Lay out their buckets, and turn each count into the first link that it stands for.
        let used: Vec<u8> = order.iter().copied().filter(|&x| counts[usize::from(x)] > 0).collect();
        let pages = lay_out(&mut parts, &used, last, stops)?;

        // 4. Link the rows, and then give the few others their addresses.
        let cuts = (0..stops.cuts()).map(|cut| stops.place(cut) as usize);
        let mut special: Vec<usize> = cuts.chain(removed).collect();
        special.sort_unstable();
        special.dedup();
        threads::longest_first(threads, &mut parts, len, |part| part.link(last, &special, stops));
        let mut others = Vec::new();
        let mut address = |step| {
            others.push(step);
            (pages.end() + others.len() - 1) as u32
        };
        for part in &mut parts {
            part.others.iter().for_each(|&(at, step)| part.links[at] = address(step));
        }
        if let Some(row) = removed {
            table[row] = address(Step { landing: TAG, read: [0; 2] });
        }
        debug_assert!(pages.end() + others.len() <= 1 << 32);
        Ok(Self { table, pages, others })
    }

    #[cold]
    fn other(&self, link: u32) -> Step<Pair> {
        self.others[link as usize - self.pages.end()]
    }
}

/// `used` has the bytes that occur, as they sort.
fn lay_out(
    parts: &mut [Part],
    used: &[u8],
    last: LastColumn,
    stops: &Stops,
) -> Result<Pages<Pair, u32>, Exhausted> {
    let size = |parts: &[Part], [y, x]: Pair| -> usize {
        parts.iter().map(|part| part.pairs[usize::from(x)][usize::from(y)] as usize).sum()
    };
    let pairs = used.iter().flat_map(|&y| used.iter().map(move |&x| [y, x]));
    let buckets = pairs.filter(|&pair| size(parts, pair) > 0).count();
    // The others need an address each: one for each cut, and two for a removed marker. That marker
    // also has two buckets of one row.
    let markers = usize::from(last.removed != usize::MAX);
    let mut pages = Pages::new(last.column.len() + markers + stops.cuts() + 2, buckets + 2, 0)?;
    pages.add([0; 2], markers);
    for &y in used {
        // The row that begins with `y` and a removed marker is first in the bucket of `y`.
        let ends_text = markers > 0 && last.removed > 0 && last.column[0] == y;
        pages.add([y, 0], ends_text.into());
        for &x in used {
            let mut link = pages.add([y, x], size(parts, [y, x])) as u32;
            for part in &mut *parts {
                link += std::mem::replace(&mut part.pairs[usize::from(x)][usize::from(y)], link);
            }
        }
    }
    Ok(pages)
}

/// The last symbols of the rows, of which one may have been removed.
#[derive(Clone, Copy)]
struct LastColumn<'a> {
    column: &'a [u8],
    /// `usize::MAX` if none was.
    removed: usize,
}

impl LastColumn<'_> {
    /// How many symbols of the column are above a row.
    #[inline(always)]
    fn above(self, row: usize) -> usize {
        row - usize::from(row > self.removed)
    }
}

/// Rows that one thread links.
struct Part<'a> {
    keys: &'a [u8],
    links: &'a mut [u32],
    /// How many of its rows end with each `x`, and the `j` of the first that does.
    sizes: Histogram,
    first_j: [u32; 256],
    /// For each `x` and `y`: first a count, and then the next link.
    pairs: Vec<[u32; 256]>,
    /// Its rows whose step is not on a page.
    others: Vec<(usize, Step<Pair>)>,
}

/// The `y` that go with one `x`, as offsets into the column.
struct Stream {
    next: u32,
    /// That of the next special row, so that a plain row costs just one comparison.
    special: u32,
}

impl<'a> Part<'a> {
    fn new(Share { keys, links }: Share<'a, u8, u32>) -> Result<Self, Exhausted> {
        let (pairs, others) = (memory::zeros(256)?, Vec::new());
        Ok(Self { keys, links, sizes: [0; 256], first_j: [0; 256], pairs, others })
    }

    fn count_pairs(&mut self, last: LastColumn) {
        for x in (0..256).filter(|&x| self.sizes[x] > 0) {
            let start = self.first_j[x] as usize;
            let ys = &last.column[last.above(start)..last.above(start + self.sizes[x] as usize)];
            self.pairs[x] = buckets::histogram(ys).map(|count| count as u32);
        }
    }

    /// `special` has the rows that need a closer look as a `j`, rising: the stops and the marker.
    fn link(&mut self, last: LastColumn, special: &[usize], stops: &Stops) {
        let still_to_come = |j: u32| &special[special.partition_point(|&row| row < j as usize)..];
        let mut coming = self.first_j.map(still_to_come);
        let first_of =
            |coming: &[usize]| coming.first().map_or(u32::MAX, |&row| last.above(row) as u32);
        let mut streams: [Stream; 256] = std::array::from_fn(|x| Stream {
            next: last.above(self.first_j[x] as usize) as u32,
            special: first_of(coming[x]),
        });

        let pairs = &mut self.pairs[..256];
        for (at, (&x, link)) in self.keys.iter().zip(&mut *self.links).enumerate() {
            let stream = &mut streams[usize::from(x)];
            if stream.next == stream.special {
                let coming = &mut coming[usize::from(x)];
                let j = *coming.split_off_first().expect("this is the first of them");
                stream.special = first_of(coming);
                // Unless it is a stop, `j` is the marker's row, and that links to row 0.
                let landing = if stops.is_cut(j as Place) { j as Place | TAG } else { 0 };
                self.others.push((at, Step { landing, read: [0, x] }));
                if j == last.removed {
                    continue;
                }
            }
            let y_at = stream.next as usize;
            stream.next += 1;
            // There are more streams than the processor follows by itself.
            cpu::prefetch(last.column, y_at + 128);
            let counter = &mut pairs[usize::from(x)][usize::from(last.column[y_at])];
            (*link, *counter) = (*counter, *counter + 1);
        }
    }
}
