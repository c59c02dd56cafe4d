//! The link from each row to the one before it in the text, with the symbol between them.
//!
//! Rows that begin with one symbol form a *bucket*. A link is a row's address in a padded
//! space where every bucket starts on a new *page*. So a link's page number gives both its
//! symbol and the padding to subtract, and one word serves for any length and alphabet.

use std::ops::Range;

use super::decoder::Ends;
use super::memory::Buffer;
use super::symbol::Word;
use super::{Error, threads};

/// A run of one symbol makes each count wait for the last. Up to this many keys, counters
/// are cheap enough to keep four sets and read four stretches at once (`bench/run bwt`).
const FEW_KEYS: usize = 4096;

/// Rows that are linked at a stroke if they all have one key, as in a very repetitive text.
const TILE: usize = if cfg!(test) { 2 } else { 256 };

#[derive(Debug, Default)]
pub(super) struct Scratch {
    table: Buffer,
    counters: Buffer,
    paddings: Buffer,
    symbols: Buffer,
}

/// A column whose symbols are replaced by small keys in the same order.
pub(super) struct Keys<'a, K, F> {
    pub column: &'a [K],
    pub form: Ends<K>,
    /// Above every key in the column.
    pub bound: usize,
    pub symbol: F,
}

pub(super) struct Links<'a, S, W> {
    /// Each row's link. None of them is on the page of `W::LARGEST`.
    pub table: &'a mut [W],
    pub pages: Pages<'a, S, W>,
    /// The rows at which strings end, and so where reading them backwards begins.
    pub roots: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Pages<'a, S, W> {
    shift: u32,
    paddings: &'a [W],
    symbols: &'a [S],
}

impl<S: Copy, W: Word> Pages<'_, S, W> {
    /// The row that a link leads to, and that row's first symbol. `None` for `W::LARGEST`.
    #[inline(always)]
    pub fn follow(&self, link: W) -> Option<(W, S)> {
        let (page, symbols) = (link.widen() >> self.shift, &self.symbols[..self.paddings.len()]);
        let row = link.widen() - self.paddings.get(page)?.widen();
        Some((W::narrow(row), symbols[page]))
    }
}

impl<K: Word, S: Word, F: Fn(usize) -> S> Keys<'_, K, F> {
    /// Needs an index that is in range, and fewer than `W::LARGEST` rows.
    pub fn link<'a, W: Word>(
        &self,
        scratch: &'a mut Scratch,
        threads: usize,
    ) -> Result<Links<'a, S, W>, Error> {
        // Each thread has its own counters, which must not outgrow the column.
        let threads = threads.min(self.column.len() / self.bound.max(1)).max(1);
        if self.bound <= FEW_KEYS && self.column.len() > 4 * self.bound {
            self.link_in::<W, 4>(scratch, threads)
        } else {
            self.link_in::<W, 1>(scratch, threads)
        }
    }

    /// A counting sort that reads `N` stretches of each thread's part at once.
    fn link_in<'a, W: Word, const N: usize>(
        &self,
        scratch: &'a mut Scratch,
        threads: usize,
    ) -> Result<Links<'a, S, W>, Error>
    where
        [W; N]: bytemuck::Pod,
    {
        let (column, bound) = (self.column, self.bound);
        let (removed, marker) = match self.form {
            Ends::Indexed(index) => (Some(index), None),
            Ends::Cyclic(_) | Ends::MarkedInPlace(_) => (None, None),
            Ends::Marked(marker) => (None, Some(marker.widen())),
        };
        let rows = column.len() + usize::from(removed.is_some());
        let table = scratch.table.get::<W>(rows)?;
        let (above, below) = table.split_at_mut(removed.unwrap_or(rows));
        let (top, bottom) = column.split_at(above.len());
        let below = match below {
            [removed, below @ ..] => {
                *removed = W::zeroed();
                below
            }
            [] => below,
        };

        let share = column.len().div_ceil(threads).max(1);
        let (first, rest) =
            bottom.split_at((top.len().next_multiple_of(share) - top.len()).min(bottom.len()));
        let (first_links, rest_links) = below.split_at_mut(first.len());
        let stretches = [(top, above), (first, first_links), (rest, rest_links)].into_iter();
        let stretches: Vec<_> = stretches
            .flat_map(|(keys, links)| keys.chunks(share).zip(links.chunks_mut(share)))
            .collect();
        let counters = scratch.counters.get::<[W; N]>(stretches.len() * bound)?.chunks_mut(bound);
        let part = |((keys, links), counters)| Part { keys, links, counters };
        let mut parts: Vec<Part<K, W, N>> = stretches.into_iter().zip(counters).map(part).collect();
        threads::for_each(threads, longest_first(&mut parts), Part::count);

        // The padding is below one page a bucket, and must leave the last page unused.
        let size = |parts: &[Part<K, W, N>], key: usize| -> usize {
            parts.iter().flat_map(|part| part.counters[key]).map(W::widen).sum()
        };
        let buckets = 2 + (0..bound).filter(|&key| size(&parts, key) > 0).count();
        let shift = (rows.min(W::LARGEST.widen() - rows) / buckets).max(1).ilog2();
        let pages = (rows >> shift) + if shift > 0 { buckets } else { 0 };
        let (paddings, symbols) = (scratch.paddings.get(pages)?, scratch.symbols.get(pages)?);
        let roots = match (self.form, marker) {
            (Ends::Cyclic(index), _) => index..index + 1,
            (Ends::MarkedInPlace(marker), _) => {
                let first = (0..marker.widen()).map(|key| size(&parts, key)).sum();
                first..first + size(&parts, marker.widen())
            }
            (_, Some(marker)) => 0..size(&parts, marker),
            _ => 0..1,
        };

        // Turn each count into the first link that it stands for. A removed marker has
        // row 0 and page 0 to itself.
        let (mut row, mut page) = (rows - column.len(), rows - column.len());
        paddings[0] = W::zeroed();
        for key in marker.into_iter().chain((0..bound).filter(|&key| Some(key) != marker)) {
            let (mut link, padding) = (page << shift, (page << shift) - row);
            for counter in parts.iter_mut().flat_map(|part| &mut part.counters[key]) {
                link += std::mem::replace(counter, W::narrow(link)).widen();
            }
            row = link - padding;
            while page << shift < link {
                (paddings[page], symbols[page]) = (W::narrow(padding), (self.symbol)(key));
                page += 1;
            }
        }
        threads::for_each(threads, longest_first(&mut parts), Part::link);
        Ok(Links { table, pages: Pages { shift, paddings: &paddings[..page], symbols }, roots })
    }
}

/// Rows that one thread links, with a counter for each key in each of `N` stretches.
struct Part<'a, K, W, const N: usize> {
    keys: &'a [K],
    links: &'a mut [W],
    counters: &'a mut [[W; N]],
}

impl<K: Word, W: Word, const N: usize> Part<'_, K, W, N> {
    fn count(&mut self) {
        self.counters.fill([W::zeroed(); N]);
        self.visit(|_, _| {});
    }

    fn link(&mut self) {
        self.visit(|link, counter| *link = counter);
    }

    /// Shows each row its key's counter, then adds 1 to it. The last stretch takes the odd rows.
    #[inline(always)]
    fn visit(&mut self, show: impl Fn(&mut W, W)) {
        // Knowing that bytes have 256 counters lets the compiler drop their bounds checks.
        let bound = if size_of::<K>() == 1 { 256 } else { self.counters.len() };
        let counters = &mut self.counters[..bound];
        let mut run = |stretch: usize, key: K, links: &mut [W]| {
            let counter = &mut counters[key.widen()][stretch];
            let first = counter.widen();
            *counter = W::narrow(first + links.len());
            links.iter_mut().zip(first..).for_each(|(link, next)| show(link, W::narrow(next)));
        };
        let ((keys, odd_keys), (links, odd_links)) =
            (self.keys.as_chunks::<TILE>(), self.links.as_chunks_mut::<TILE>());
        let len = keys.len() / N;
        for tile in 0..len {
            let tiles: [usize; N] = std::array::from_fn(|stretch| stretch * len + tile);
            let (keys, links) = (
                tiles.map(|tile| &keys[tile]),
                links.get_disjoint_mut(tiles).expect("stretches are apart"),
            );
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

/// The removed marker splits one thread's part in two, which this order puts back together.
fn longest_first<'a, 'b, K, W, const N: usize>(
    parts: &'a mut [Part<'b, K, W, N>],
) -> impl Iterator<Item = &'a mut Part<'b, K, W, N>> {
    let mut parts: Vec<_> = parts.iter_mut().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.keys.len()));
    parts.into_iter()
}
