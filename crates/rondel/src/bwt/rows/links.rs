//! A word for each row, which links it to the row before. This serves any column.
//!
//! Plainly it is a counting sort: count each key, sum the counts into the first row of each
//! bucket, and then `link[row] = next[key]++`. There are three tricks:
//!
//! 1. The column is cut into *stretches*, each with its own counters. A stretch's rows of one key
//!    come after those of the stretches before it, so they can all be linked at once.
//! 2. Each thread has a [`Linker`] of several stretches and reads them in step. In a run of one key
//!    each count would otherwise wait for the last.
//! 3. The links are addresses in [`Pages`], so that they give their symbols too.
//!
//! **Safe on any column.** A counting sort hands out each address of each bucket once, whatever the
//! keys are. So the links are a permutation, and each is on a page.

use super::pages::{self, Extent, Pages};
use super::{Landing, Place, Rows, Step, Table};
use crate::bwt::symbol::Word;
use crate::bwt::{threads, tuning};
use crate::cpu;
use crate::memory::{Buffer, Exhausted};

/// Rows that are linked at a stroke if they all have one key, as in a very repetitive text.
const TILE: usize = 256;

/// A column whose symbols are replaced by small keys.
pub struct Keys<'a, K> {
    pub column: &'a [K],
    /// Above every key.
    pub bound: usize,
    /// The row from which a marker was removed. It sorts first, so it links to row 0.
    pub removed: Option<usize>,
    /// No key stands for a symbol above this, and a link carries at most so many of a symbol's bits.
    pub largest_symbol: u64,
    pub most_low_bits: u32,
}

pub struct Links<'a, S, W> {
    /// The address of the row before each row.
    table: &'a [W],
    pages: Pages<S, W>,
}

impl<S: Word, W: Word> Table for Links<'_, S, W> {
    type Symbol = S;

    fn rows(&self) -> impl Rows<Symbol = S> {
        View { table: self.table, pages: self.pages.view() }
    }
}

#[derive(Clone, Copy)]
struct View<'a, S, W> {
    table: &'a [W],
    pages: pages::View<'a, S, W>,
}

impl<S: Word, W: Word> Rows for View<'_, S, W> {
    type Symbol = S;
    const LANES: usize = tuning::LINK_LANES;

    fn places(&self) -> Place {
        Place(self.table.len() as u64)
    }

    #[inline(always)]
    fn step(&self, row: Place) -> Step<S> {
        self.pages.follow(self.table[row.0 as usize])
    }

    #[inline(always)]
    fn prefetch(&self, row: Landing) {
        cpu::prefetch(self.table, row.0 as usize);
    }

    #[inline(always)]
    fn recall(&self, row: Landing) {
        cpu::recall(self.table, row.0 as usize);
    }
}

impl<'a, S: Word, W: Word> Links<'a, S, W> {
    /// `order` has every key that occurs, with its symbol, as they sort. The rows must fit a `W`.
    pub fn new<K: Word>(
        keys: &Keys<K>,
        order: impl Iterator<Item = (usize, S)>,
        room: &'a mut Buffer,
        threads: usize,
    ) -> Result<Self, Exhausted> {
        // Each thread has its own counters, which must not outgrow the column.
        let threads = threads.min(keys.column.len() / keys.bound).max(1);
        let few = keys.bound <= tuning::FEW_KEYS && keys.column.len() > 4 * keys.bound;
        // A removed marker adds a row, and cuts one part in two.
        let extra = usize::from(keys.removed.is_some());
        let rows = keys.column.len() + extra;
        let counters = (threads + extra) * keys.bound * if few { 4 } else { 1 };
        let (table, counters) = room.get(rows + counters)?.split_at_mut(rows);
        let pages = if few {
            link::<K, S, W, 4>(keys, order, table, counters, threads)?
        } else {
            link::<K, S, W, 1>(keys, order, table, counters, threads)?
        };
        Ok(Self { table, pages })
    }
}

/// Fills `table`, and returns its pages. A part has `N` stretches.
fn link<K: Word, S: Word, W: Word, const N: usize>(
    keys: &Keys<K>,
    order: impl Iterator<Item = (usize, S)>,
    table: &mut [W],
    counters: &mut [W],
    threads: usize,
) -> Result<Pages<S, W>, Exhausted> {
    let (rows, &Keys { largest_symbol, most_low_bits, .. }) = (table.len(), keys);
    let shares = split(keys.column, keys.removed, table, threads);
    let counters = counters.as_chunks_mut::<N>().0.chunks_mut(keys.bound);
    let part = |(Share { keys, links }, counters)| Linker { keys, links, counters };
    let mut parts: Vec<Linker<K, W, N>> = shares.into_iter().zip(counters).map(part).collect();
    let len = |part: &Linker<K, W, N>| part.keys.len();

    // 1. Count each key in each stretch.
    threads::longest_first(threads, &mut parts, len, |part| {
        part.counters.fill([W::zeroed(); N]);
        part.visit(|_, _| {});
    });

    // 2. Lay out the buckets, and turn each count into the first link that it stands for.
    let used =
        |part: &Linker<K, W, N>| part.counters.iter().filter(|&&it| it != [W::zeroed(); N]).count();
    let buckets = 1 + parts.iter().map(used).sum::<usize>().min(keys.bound);
    let mut pages = Pages::new(&Extent { rows, buckets, largest_symbol, most_low_bits })?;
    let first = pages.open(S::zeroed());
    pages.close(first + usize::from(keys.removed.is_some()));
    // The order is a chain of filters, which a `for` loop would ask about their state at every key.
    order.for_each(|(key, symbol)| {
        let mut link = pages.open(symbol);
        for part in &mut parts {
            for counter in &mut part.counters[key] {
                link += std::mem::replace(counter, W::narrow(link)).widen();
            }
        }
        pages.close(link);
    });

    // 3. Give each row the next link of its key.
    threads::longest_first(threads, &mut parts, len, |part| part.visit(|link, next| *link = next));
    Ok(pages.finish())
}

/// Some neighbouring rows: their keys, and room for their links.
struct Share<'a, K, W> {
    keys: &'a [K],
    links: &'a mut [W],
}

/// Cuts a column and its table into equal shares, in order. The table has one more row at
/// `removed`, which gets link 0, and which cuts its share in two.
fn split<'a, K, W: Word>(
    column: &'a [K],
    removed: Option<usize>,
    table: &'a mut [W],
    shares: usize,
) -> Vec<Share<'a, K, W>> {
    debug_assert_eq!(table.len(), column.len() + usize::from(removed.is_some()));
    let share = threads::share(column.len(), shares);
    let (mut all, mut links, mut start) = (Vec::new(), table, 0);
    loop {
        if Some(start) == removed {
            *links.split_off_first_mut().expect("the table has the removed row") = W::zeroed();
        }
        let end = (start + 1).next_multiple_of(share).min(column.len());
        let end =
            removed.filter(|&removed| removed > start).map_or(end, |removed| removed.min(end));
        if start == end {
            return all;
        }
        let own = links.split_off_mut(..end - start).expect("a row for each key");
        all.push(Share { keys: &column[start..end], links: own });
        start = end;
    }
}

/// Rows that one thread links, with a counter for each key in each of its `N` stretches.
struct Linker<'a, K, W, const N: usize> {
    keys: &'a [K],
    links: &'a mut [W],
    counters: &'a mut [[W; N]],
}

impl<K: Word, W: Word, const N: usize> Linker<'_, K, W, N> {
    /// Shows each row its key's counter, and then adds 1 to that. This is both passes: counting
    /// ignores what it is shown, and linking stores it.
    #[inline(always)]
    fn visit(&mut self, show: impl Fn(&mut W, W)) {
        // Knowing that bytes have 256 counters lets the compiler drop their bounds checks.
        let bound = if size_of::<K>() == 1 { 256 } else { self.counters.len() };
        let counters = &mut self.counters[..bound];
        // Visits neighbouring rows of one key in one stretch.
        let mut run = |stretch: usize, key: K, links: &mut [W]| {
            let counter = &mut counters[key.widen()][stretch];
            let first = counter.widen();
            *counter = W::narrow(first + links.len());
            links.iter_mut().zip(first..).for_each(|(link, next)| show(link, W::narrow(next)));
        };

        // Stretch `s` is the tiles from `s · len` on, and the last also takes the odd rows.
        let (keys, odd_keys) = self.keys.as_chunks::<TILE>();
        let (links, odd_links) = self.links.as_chunks_mut::<TILE>();
        let len = keys.len() / N;
        for tile in 0..len {
            let tiles: [usize; N] = std::array::from_fn(|stretch| stretch * len + tile);
            let keys = tiles.map(|tile| &keys[tile]);
            let links = links.get_disjoint_mut(tiles).expect("stretches are apart");
            if keys.iter().all(|keys| keys[0] == keys[TILE - 1] && keys[1..] == keys[..TILE - 1]) {
                (0..N).for_each(|stretch| run(stretch, keys[stretch][0], links[stretch]));
                continue;
            }
            for at in 0..TILE {
                (0..N).for_each(|stretch| {
                    run(stretch, keys[stretch][at], &mut links[stretch][at..=at])
                });
            }
        }
        let odd_keys = keys[N * len..].iter().flatten().chain(odd_keys);
        let odd_links = links[N * len..].iter_mut().flatten().chain(odd_links);
        odd_keys
            .zip(odd_links)
            .for_each(|(&key, link)| run(N - 1, key, std::slice::from_mut(link)));
    }
}
