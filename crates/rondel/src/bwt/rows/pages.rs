//! Links that carry their symbol in no extra bits.
//!
//! A link into a symbol's bucket was reached over that symbol. So the symbol follows from the link,
//! if its bucket can be found. To make that one lookup, links are not rows but *addresses*, in a
//! space where each bucket is padded to whole *pages*. With pages of 4, and
//! buckets of 1, 5 and 2 rows:
//!
//! ```text
//! address   0 . . . | 4 5 6 7 | 8 . . . | 12 13 . .
//! row       0       | 1 2 3 4 | 5       |  6  7
//! page      $, 0    | a, 3    | a, 3    | b, 6         (symbol, padding so far)
//! ```
//!
//! Where a byte and a row fit 32 bits together, an address is just those two, and needs no table.

use bytemuck::Pod;

use super::{Landing, Step};
use crate::bwt::symbol::Word;
use crate::memory::{self, Exhausted};

pub(super) struct Pages<S, W> {
    /// A page has `2^shift` addresses.
    shift: u32,
    pages: Vec<Page<S, W>>,
    /// The pages and the rows in the buckets so far.
    used: usize,
    rows: usize,
    /// Whether addresses are a byte and a row.
    plain: bool,
}

/// The padding before a page, which is its address less its row, and then its symbol. This is a
/// tuple so that pages can be had as zeros, and those that are never used are never touched.
type Page<S, W> = (W, S);

/// The bits of the row in a plain address.
const PLAIN_BITS: u32 = 24;

impl<S: Pod, W: Word> Pages<S, W> {
    /// Makes room for up to so many `buckets` that are not empty, with `rows` in all, which must fit a `W`.
    /// Addresses are plain if they can be, and there are fewer than `plain_rows`.
    pub fn new(rows: usize, buckets: usize, plain_rows: usize) -> Result<Self, Exhausted> {
        debug_assert!(rows <= W::LARGEST.widen() && plain_rows <= 1 << PLAIN_BITS);
        // Each bucket is padded by less than a page, and all the padding must fit the word. Within
        // that, larger pages are fewer, so more of their table stays in the cache.
        let shift = ((W::LARGEST.widen() - rows) / buckets).clamp(1, rows.max(1)).ilog2();
        let plain = (size_of::<S>(), size_of::<W>()) == (1, 4) && rows < plain_rows;
        let most = (rows >> shift) + if shift > 0 { buckets } else { 0 };
        let pages = memory::zeros(if plain { 0 } else { most + 1 })?;
        Ok(Self { shift, pages, used: 0, rows: 0, plain })
    }

    /// Lays out the next bucket, and returns the address of its first row.
    #[inline(always)]
    pub fn add(&mut self, symbol: S, size: usize) -> usize {
        if self.plain {
            self.rows += size;
            return usize::from(bytemuck::cast::<S, u8>(symbol)) << PLAIN_BITS | (self.rows - size);
        }
        // The first page is written even for an empty bucket, which saves a branch on that.
        let (address, pages) = (self.end(), (size + (1 << self.shift) - 1) >> self.shift);
        let page = (W::narrow(address - self.rows), symbol);
        self.pages[self.used] = page;
        if pages > 1 {
            self.pages[self.used..][..pages].fill(page);
        }
        (self.used, self.rows) = (self.used + pages, self.rows + size);
        debug_assert!(address + size <= W::LARGEST.widen().saturating_add(1));
        address
    }

    /// The first address after the last page.
    fn end(&self) -> usize {
        self.used << self.shift
    }

    pub fn view(&self) -> View<'_, S, W> {
        View { shift: self.shift, pages: &self.pages[..self.used], plain: self.plain }
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a, S, W> {
    shift: u32,
    pages: &'a [Page<S, W>],
    plain: bool,
}

impl<S: Pod, W: Word> View<'_, S, W> {
    /// The step that a link to an address takes.
    #[inline(always)]
    pub fn follow(self, address: W) -> Step<S> {
        if size_of::<S>() == 1 && self.plain {
            let (byte, row) = (address.widen() >> PLAIN_BITS, address.widen() % (1 << PLAIN_BITS));
            return Step { landing: Landing(row as u64), symbol: bytemuck::cast(byte as u8) };
        }
        let (padding, symbol) = self.pages[address.widen() >> self.shift];
        Step { landing: Landing((address.widen() - padding.widen()) as u64), symbol }
    }
}
