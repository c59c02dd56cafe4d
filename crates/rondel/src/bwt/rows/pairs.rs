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

use super::links::split;
use super::pages::{self, Pages};
use super::{Rows, bucket_starts, histogram};
use crate::bwt::memory::{self, Buffer};
use crate::bwt::walk::{Stops, TAG};
use crate::bwt::{Error, threads};
use crate::cpu;

/// The most rows. It leaves a word room for padding, and for the short links after that.
pub const MAX_ROWS: usize = 4_000_000_000;

/// Where a link lands, and the pair `[y, x]` that it reads.
type Step = (u64, [u8; 2]);

pub struct Pairs<'a> {
    table: &'a [u32],
    pages: Pages<[u8; 2], u32>,
    /// The steps that are not on a page. They have the addresses after the last.
    others: Vec<Step>,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    table: &'a [u32],
    pages: pages::View<'a, [u8; 2], u32>,
    pairs: &'a Pairs<'a>,
}

impl Rows for View<'_> {
    type Symbol = u8;
    type Step = [u8; 2];
    const LANES: usize = 96;

    const LAG: usize = 8;

    fn places(&self) -> u64 {
        self.table.len() as u64
    }

    #[inline(always)]
    fn step(&self, place: u64) -> Step {
        let link = self.table[place as usize];
        self.pages.follow(link).unwrap_or_else(|| self.pairs.other(link))
    }

    #[inline(always)]
    fn prefetch(&self, place: u64) {
        cpu::prefetch(self.table, place as usize);
    }

    fn filling(&self, place: u64) -> usize {
        (place >= TAG).into()
    }
}

impl<'a> Pairs<'a> {
    /// Links a column that has one string, and at most [`MAX_ROWS`] rows. Its bytes sort as `order`
    /// lists them, and a marker that sorts first may have been `removed`.
    ///
    /// `stops` is told the first row of each bucket, and must give a single root.
    pub fn new(
        column: &[u8],
        removed: Option<usize>,
        order: &[u8],
        stops: impl FnOnce(&[u64; 256]) -> Stops,
        table: &'a mut Buffer,
        threads: usize,
    ) -> Result<(Self, Stops), Error> {
        let markers = usize::from(removed.is_some());
        let table = table.get::<u32>(column.len() + markers)?;
        let last = LastColumn { column, removed: removed.unwrap_or(usize::MAX) };
        let part = |(keys, links)| Ok(Part::new(keys, links, memory::zeros(256)?));
        let parts = split(column, removed, table, threads).into_iter().map(part);
        let mut parts: Vec<Part> = parts.collect::<Result<_, Error>>()?;
        let len = |part: &Part| part.keys.len();

        // 1. Count each `x` in each part. That gives the part a range of each bucket for its `j`.
        threads::longest_first(threads, &mut parts, len, |part| part.sizes = histogram(part.keys));
        let counts = std::array::from_fn(|x| parts.iter().map(|part| part.sizes[x]).sum());
        let starts = bucket_starts(&counts, order).map(|start| start + markers as u64);
        let (stops, mut next) = (stops(&starts), starts);
        for part in &mut parts {
            part.next = next.map(|row| row as u32);
            (0..256).for_each(|x| next[x] += part.sizes[x]);
        }

        // 2. Count the pairs: the `y` that go with an `x` are the last symbols of that range.
        threads::longest_first(threads, &mut parts, len, |part| part.count_pairs(last));

        // 3. Lay out their buckets, and turn each count into the first link that it stands for.
        let size = |parts: &[Part], y: u8, x: u8| -> usize {
            parts.iter().map(|part| part.pairs[usize::from(x)][usize::from(y)] as usize).sum()
        };
        let used: Vec<u8> = order.iter().copied().filter(|&x| counts[usize::from(x)] > 0).collect();
        let buckets = used.iter().flat_map(|&y| used.iter().map(move |&x| (y, x)));
        let buckets = buckets.filter(|&(y, x)| size(&parts, y, x) > 0).count();
        let mut pages = Pages::new(column.len() + markers + stops.cuts() + 2, buckets + 2)?;
        pages.add([0; 2], markers);
        for &y in &used {
            // The row that begins with `y` and a removed marker is first in the bucket of `y`.
            pages.add([y, 0], usize::from(removed.is_some_and(|row| row > 0) && column[0] == y));
            for &x in &used {
                let mut link = pages.add([y, x], size(&parts, y, x)) as u32;
                for part in &mut parts {
                    link +=
                        std::mem::replace(&mut part.pairs[usize::from(x)][usize::from(y)], link);
                }
            }
        }

        // 4. Link the rows, and then give the few others their addresses.
        let mut special: Vec<usize> =
            (0..stops.cuts()).map(|cut| stops.place(cut) as usize).chain(removed).collect();
        special.sort_unstable();
        special.dedup();
        threads::longest_first(threads, &mut parts, len, |part| part.link(last, &special, &stops));
        let mut others = Vec::new();
        let mut address = |step| {
            others.push(step);
            (pages.end() + others.len() - 1) as u32
        };
        for part in &mut parts {
            part.others.iter().for_each(|&(at, step)| part.links[at] = address(step));
        }
        if let Some(row) = removed {
            table[row] = address((TAG, [0; 2]));
        }
        Ok((Self { table, pages, others }, stops))
    }

    pub fn view(&self) -> View<'_> {
        View { table: self.table, pages: self.pages.view(), pairs: self }
    }

    #[cold]
    fn other(&self, link: u32) -> Step {
        self.others[link as usize - self.pages.end()]
    }
}

/// The last symbols of the rows, of which one may have been removed.
#[derive(Clone, Copy)]
struct LastColumn<'a> {
    column: &'a [u8],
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
    /// How many of its rows end with each `x`, and the `j` of the next that does.
    sizes: [u64; 256],
    next: [u32; 256],
    /// For each `x` and `y`: first a count, and then the next link.
    pairs: Vec<[u32; 256]>,
    /// The rows whose step is not on a page.
    others: Vec<(usize, Step)>,
}

impl<'a> Part<'a> {
    fn new(keys: &'a [u8], links: &'a mut [u32], pairs: Vec<[u32; 256]>) -> Self {
        Self { keys, links, sizes: [0; 256], next: [0; 256], pairs, others: Vec::new() }
    }

    fn count_pairs(&mut self, last: LastColumn) {
        for x in (0..256).filter(|&x| self.sizes[x] > 0) {
            let (start, end) =
                (self.next[x] as usize, self.next[x] as usize + self.sizes[x] as usize);
            self.pairs[x] = histogram(&last.column[last.above(start)..last.above(end)])
                .map(|count| count as u32);
        }
    }

    /// `special` has the rows that need a closer look as a `j`, rising: the stops and the marker.
    fn link(&mut self, last: LastColumn, special: &[usize], stops: &Stops) {
        // For each `x`: the special rows still to come, where its next `y` is in the column, and
        // where the first of those rows is. So a plain row costs just one comparison.
        let mut coming =
            self.next.map(|j| &special[special.partition_point(|&row| row < j as usize)..]);
        let first_of =
            |coming: &[usize]| coming.first().map_or(u32::MAX, |&row| last.above(row) as u32);
        let mut next: [[u32; 2]; 256] = std::array::from_fn(|x| {
            [last.above(self.next[x] as usize) as u32, first_of(coming[x])]
        });

        let pairs = &mut self.pairs[..256];
        for (at, (&x, link)) in self.keys.iter().zip(&mut *self.links).enumerate() {
            let [y_at, special_at] = &mut next[usize::from(x)];
            if y_at == special_at {
                let j =
                    *coming[usize::from(x)].split_off_first().expect("this is the first of them");
                *special_at = first_of(coming[usize::from(x)]);
                // Unless it is a stop, `j` is the marker's row, and that links to row 0.
                self.others
                    .push((at, (if stops.is_cut(j as u64) { j as u64 | TAG } else { 0 }, [0, x])));
                if j == last.removed {
                    continue;
                }
            }
            // There are more streams than the processor follows by itself.
            let y_at = std::mem::replace(y_at, *y_at + 1) as usize;
            cpu::prefetch(last.column, y_at + 128);
            let counter = &mut pairs[usize::from(x)][usize::from(last.column[y_at])];
            (*link, *counter) = (*counter, *counter + 1);
        }
    }
}
