//! Links that carry their symbol in one word.
//!
//! A link into a symbol's bucket was reached over that symbol. Whatever bits a link has to spare hold
//! the symbol's low bits. Its high bits follow from the link, since buckets are sorted: neighbours
//! with the same high bits make a *group*. To find the group in one lookup, links lead not to rows but
//! to *addresses*, in a space where each group is padded to whole *pages*. With one spare bit, pages
//! of 4, and buckets of 1, 2, 3 and 2 rows for the symbols 0, 2, 3 and 7:
//!
//! ```text
//! symbol    0       | 2 2 3 3 | 3       |  7  7
//! row       0       | 1 2 3 4 | 5       |  6  7
//! address   0 . . . | 4 5 6 7 | 8 . . . | 12 13 . .
//! page      0, 0    | 3, 2    | 3, 2    | 6, 6         (padding so far, high bits)
//! ```
//!
//! Where whole symbols fit the spare bits, an address is just a row, and no page is looked up.

use super::{Landing, Step};
use crate::bwt::symbol::Word;
use crate::memory::{self, Exhausted};

/// Bounds on what is to be laid out.
pub(super) struct Extent {
    /// They must fit a link.
    pub rows: usize,
    /// Those that are not empty.
    pub buckets: usize,
    pub largest_symbol: u64,
    pub most_low_bits: u32,
}

/// How a link's bits are used.
#[derive(Clone, Copy)]
struct Split {
    /// The symbol's low bits are above the address.
    low_bits: u32,
    address_bits: u32,
    /// A page has `2^page_bits` addresses.
    page_bits: u32,
    /// 0 if there is only one group.
    most_pages: usize,
}

impl Split {
    /// The one with the fewest pages, so that the most of their table stays in the cache.
    fn best<W>(extent: &Extent) -> Self {
        // No shift may be by a whole word.
        let bits = (8 * size_of::<W>() as u32).min(usize::BITS - 1);
        let useful = (u64::BITS - extent.largest_symbol.leading_zeros()).min(extent.most_low_bits);
        let splits = (0..=useful.min(bits)).map_while(|low| Self::new(extent, low, bits - low));
        splits.min_by_key(|split| split.most_pages).expect("the rows fit a link")
    }

    /// `None` if the rows do not fit such addresses.
    fn new(extent: &Extent, low_bits: u32, address_bits: u32) -> Option<Self> {
        let room = ((1usize << address_bits) - 1).checked_sub(extent.rows)?;
        // A marker sorts first whatever its value, and a removed one has a bucket too.
        let highest = extent.largest_symbol >> low_bits;
        let groups = highest.saturating_add(3).min(extent.buckets as u64) as usize;
        // Each group is padded by less than a page, and all the padding must fit.
        let page_bits = (room / groups).clamp(1, extent.rows.max(1)).ilog2();
        let most_pages = if highest == 0 { 0 } else { (extent.rows >> page_bits) + groups };
        Some(Self { low_bits, address_bits, page_bits, most_pages })
    }
}

#[derive(Clone, Copy)]
struct Page<S, W> {
    /// Each of its addresses, less that one's row.
    padding: W,
    /// Its symbols, without their low bits.
    high: S,
}

pub(super) struct Pages<S, W> {
    split: Split,
    pages: Vec<Page<S, W>>,
    /// The page of the latest group, and the address after that group.
    latest: Page<S, W>,
    end: usize,
}

impl<S: Word, W: Word> Pages<S, W> {
    pub fn new(extent: &Extent) -> Result<Self, Exhausted> {
        let (split, latest) =
            (Split::best::<W>(extent), Page { padding: W::zeroed(), high: S::zeroed() });
        Ok(Self { split, pages: memory::reserved(split.most_pages)?, latest, end: 0 })
    }

    /// Starts the next bucket, and returns the link to its first row. The others' links count up from it.
    #[inline(always)]
    pub fn open(&mut self, symbol: S) -> usize {
        let low = symbol.widen() & ((1 << self.split.low_bits) - 1);
        let high = symbol ^ S::narrow(low);
        if high != self.latest.high {
            self.start_group(high);
        }
        low << self.split.address_bits | self.end
    }

    /// Ends that bucket, given the link after its last.
    #[inline(always)]
    pub fn close(&mut self, link: usize) {
        self.end = link & ((1 << self.split.address_bits) - 1);
    }

    /// Writes the latest group's pages, and goes on at the next page.
    fn start_group(&mut self, high: S) {
        let pages = self.end.div_ceil(1 << self.split.page_bits);
        debug_assert!(pages <= self.split.most_pages);
        self.pages.resize(pages, self.latest);
        let (row, address) =
            (self.end - self.latest.padding.widen(), pages << self.split.page_bits);
        (self.latest, self.end) = (Page { padding: W::narrow(address - row), high }, address);
    }

    /// Follows the last bucket.
    pub fn finish(mut self) -> Self {
        if self.split.most_pages > 0 {
            self.start_group(S::zeroed());
        }
        self
    }

    pub fn view(&self) -> View<'_, S, W> {
        View {
            address_bits: self.split.address_bits,
            page_bits: self.split.page_bits,
            pages: &self.pages,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a, S, W> {
    address_bits: u32,
    page_bits: u32,
    pages: &'a [Page<S, W>],
}

impl<S: Word, W: Word> View<'_, S, W> {
    /// The step that a link takes.
    #[inline(always)]
    pub fn follow(self, link: W) -> Step<S> {
        let (low, address) =
            (link.widen() >> self.address_bits, link.widen() & ((1 << self.address_bits) - 1));
        if self.pages.is_empty() {
            return Step { landing: Landing(address as u64), symbol: S::narrow(low) };
        }
        let Page { padding, high } = self.pages[address >> self.page_bits];
        Step { landing: Landing((address - padding.widen()) as u64), symbol: high ^ S::narrow(low) }
    }
}
