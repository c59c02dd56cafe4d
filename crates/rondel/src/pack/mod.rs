//! Packs documents into rows of one length, and enters at any row.
//!
//! **Rule.** *Best fit* cuts a long document as [`Long`] says, takes the pieces longest first, and
//! puts each in the row with the least room that holds it (Ding et al., 2024). *Concatenation* joins
//! the documents and cuts every `length` tokens. `docs/order.md` has every tie-break.
//!
//! **Invariant.** The first rows are cut from a *stream* of documents laid end to end. That is every
//! row of a concatenation, and the rows that one piece fills in best fit. The other rows depend only
//! on how many pieces there are of each length, and a sorted list says whose each piece is.
//!
//! **Cost.** For `n` documents, whose pieces have `d` different lengths, in rows of `L`:
//! O(n + d log d log L) to build, and O(log n) for each piece of a row. Memory is 4 bytes a
//! document, and 16 for one in the stream.
//!
//! ```
//! use rondel::pack::{Long, Method, Packing, Piece};
//!
//! let packing = Packing::new([3, 11, 5, 2], 8, Method::BestFit(Long::Split))?;
//! assert_eq!((packing.len(), packing.padding()), (3, 3));
//! let pieces = [Piece { document: 1, tokens: 8..11 }, Piece { document: 3, tokens: 0..2 }];
//! assert_eq!(packing.row(2), Some(pieces.to_vec()));
//! assert!(packing.rows_of(1).unwrap().eq([0, 2]));
//! # Ok::<(), rondel::pack::Error>(())
//! ```

mod groups;
mod parts;
mod rule;
mod sort;
mod tables;

use std::fmt;
use std::ops::Range;

use crate::{Bytes, memory};
use groups::Groups;
pub use parts::Parts;
pub use rule::{Error, Long, MAX_DOCUMENTS, MAX_TOKENS, Method, Piece};
use tables::Tables;

/// Which pieces of which documents each row holds. It needs only the documents' lengths.
#[derive(Clone)]
pub struct Packing {
    tables: Tables,
    /// The rows that are cut from the stream. Those of the groups come after them.
    streamed: u64,
    groups: Groups,
    /// If only parts of documents were packed, the tables number those as if they were documents.
    parts: Option<Parts>,
}

impl Packing {
    /// Packs documents with so many tokens each into rows of `length`. It reads them several times.
    ///
    /// Fails if `length` is 0, past [`MAX_DOCUMENTS`] or [`MAX_TOKENS`], or if memory runs out.
    pub fn new(
        lengths: impl IntoIterator<Item = u64, IntoIter: Clone>,
        length: u64,
        method: Method,
    ) -> Result<Self, Error> {
        let lengths = lengths.into_iter();
        if !(1..=MAX_TOKENS).contains(&length) {
            return Err(Error::Length { length });
        }
        if lengths.size_hint().0 as u64 > MAX_DOCUMENTS {
            return Err(Error::TooManyDocuments);
        }
        Ok(Self::from_tables(match method {
            Method::BestFit(long) => sort::sorted(lengths, length, long)?,
            Method::Concatenate => sort::concatenated(lengths, length)?,
        }))
    }

    /// Packs parts of documents, each as if it were a document. Rows give their own numbers and
    /// offsets. Fails as [`new`](Self::new) does.
    pub fn of_parts(parts: Parts, length: u64, method: Method) -> Result<Self, Error> {
        let packing = Self::new(parts.pieces().iter().map(Piece::size), length, method)?;
        Ok(Self { parts: Some(parts), ..packing })
    }

    fn from_tables(tables: Tables) -> Self {
        let length = tables.header.length;
        let streamed = tables.spans().last().map_or(0, |span| span.end.div_ceil(length));
        Self { streamed, groups: Groups::new(tables.classes(), length), tables, parts: None }
    }

    /// How many rows there are.
    pub fn len(&self) -> u64 {
        self.streamed + self.groups.rows()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many documents were given, even empty ones.
    pub fn documents(&self) -> u64 {
        self.parts.as_ref().map_or(self.tables.header.documents, Parts::documents)
    }

    /// The tokens in rows.
    pub fn tokens(&self) -> u64 {
        self.tables.header.tokens
    }

    /// The places in rows that hold no token.
    pub fn padding(&self) -> u64 {
        // Any two rows together hold more than one row's tokens, so this is below `tokens + length`.
        self.len().wrapping_mul(self.tables.header.length).wrapping_sub(self.tokens())
    }

    /// How many documents are in more than one piece.
    pub fn split(&self) -> u64 {
        self.tables.header.split
    }

    /// The tokens in no row.
    pub fn dropped(&self) -> u64 {
        self.tables.header.dropped
    }

    /// A row's pieces in order, or `None` past the end.
    pub fn row(&self, row: u64) -> Option<Vec<Piece>> {
        Some(self.row_in_tables(row)?.into_iter().map(|piece| self.in_document(piece)).collect())
    }

    fn in_document(&self, piece: Piece) -> Piece {
        match &self.parts {
            Some(parts) => parts.in_document(piece),
            None => piece,
        }
    }

    fn row_in_tables(&self, row: u64) -> Option<Vec<Piece>> {
        if row < self.streamed {
            return Some(self.streamed_row(row));
        }
        let pieces = (row < self.len()).then(|| self.groups.pieces(row - self.streamed))?;
        let piece = |(number, length): (u64, u64)| {
            // A rest starts after its document's whole pieces.
            let document = self.tables.rests()[number as usize].into();
            let start = self.span_of(document).map_or(0, |span| span.end - span.start);
            Piece { document, tokens: start..start + length }
        };
        let mut pieces: Vec<Piece> = pieces.map(piece).collect();
        pieces.reverse();
        Some(pieces)
    }

    fn streamed_row(&self, row: u64) -> Vec<Piece> {
        let (spans, length) = (self.tables.spans(), self.tables.header.length);
        let (start, end) = (row * length, (row + 1) * length);
        let first = spans.partition_point(|span| span.end <= start);
        let places = (first..spans.len()).map(|at| (spans[at].document, self.span(at)));
        let piece = |(document, span): (u64, Range<u64>)| Piece {
            document,
            tokens: start.max(span.start) - span.start..end.min(span.end) - span.start,
        };
        places.take_while(|(_, span)| span.start < end).map(piece).collect()
    }

    /// The rows that hold a document's pieces, in the document's order. O(d log n).
    ///
    /// `None` if there is no such document.
    pub fn rows_of(&self, document: u64) -> Option<impl Iterator<Item = u64> + use<>> {
        let own = (document < self.documents()).then(|| document..document + 1)?;
        let numbers = self.parts.as_ref().map_or(own, |parts| parts.of(document));
        let rows =
            numbers.flat_map(|number| [self.streamed_rows(number), self.row_of_rest(number)]);
        // One document may fill more rows than memory can list, so callers are told how many.
        let ranges: Vec<Range<u64>> = rows.collect();
        let count: u64 = ranges.iter().map(|rows| rows.end - rows.start).sum();
        let mut rows = ranges.into_iter().flatten();
        Some((0..count).map(move |_| rows.next().expect("they were counted")))
    }

    fn streamed_rows(&self, document: u64) -> Range<u64> {
        let length = self.tables.header.length;
        self.span_of(document).map_or(0..0, |span| span.start / length..span.end.div_ceil(length))
    }

    /// One row, or none.
    fn row_of_rest(&self, document: u64) -> Range<u64> {
        let rest = self.classes().find_map(|(_, first, documents)| {
            Some(first + documents.binary_search(&(document as u32)).ok()? as u64)
        });
        rest.map(|piece| self.streamed + self.groups.row_of(piece)).map_or(0..0, |row| row..row + 1)
    }

    /// What some rows hold of the documents that are `kept`. O(n + rows).
    ///
    /// Plainly: list those rows' pieces, sort them, and join neighbours. But the stream is in the
    /// documents' order already, and each has at most one other piece, so nothing needs sorting.
    pub(crate) fn parts_in(
        &self,
        rows: impl Iterator<Item = u64>,
        kept: impl Fn(u64) -> bool,
    ) -> Result<Parts, Error> {
        // 1. Mark the rows, and then note the length of each rest that is in one.
        let (length, documents) = (self.tables.header.length, self.tables.header.documents);
        let mut is_chosen = memory::zeros::<bool>(self.len() as usize)?;
        rows.for_each(|row| is_chosen[row as usize] = true);
        let mut rests = memory::zeros::<u64>(documents as usize)?;
        for row in (self.streamed..self.len()).filter(|&row| is_chosen[row as usize]) {
            for (piece, size) in self.groups.pieces(row - self.streamed) {
                rests[self.tables.rests()[piece as usize] as usize] = size;
            }
        }

        // 2. Go through the documents: the chosen rows of each one's span, and then its rest.
        let (mut pieces, mut next_span) = (Vec::new(), 0);
        for (document, rest) in (0..).zip(rests) {
            let has_span =
                self.tables.spans().get(next_span).is_some_and(|it| it.document == document);
            let span = if has_span { self.span(next_span) } else { 0..0 };
            next_span += usize::from(has_span);
            let rows = (span.start / length..span.end.div_ceil(length))
                .filter(|&row| is_chosen[row as usize]);
            let within = |token: u64| token.clamp(span.start, span.end) - span.start;
            let streamed = rows.map(|row| within(row * length)..within((row + 1) * length));
            let end = span.end - span.start;
            for tokens in streamed.chain((rest > 0).then_some(end..end + rest)) {
                let piece = self.in_document(Piece { document, tokens });
                if kept(piece.document) {
                    parts::append(&mut pieces, piece)?;
                }
            }
        }
        Ok(Parts::new(self.documents(), pieces).expect("the pieces are in order"))
    }

    /// Each class's length, its first piece, and the documents of its pieces, which rise.
    fn classes(&self) -> impl Iterator<Item = (u64, u64, &[u32])> {
        self.tables.classes().iter().scan(0, |end, class| {
            let first = std::mem::replace(end, class.end);
            Some((class.length, first, &self.tables.rests()[first as usize..class.end as usize]))
        })
    }

    /// The tokens of the stream that a span covers.
    fn span(&self, at: usize) -> Range<u64> {
        let spans = self.tables.spans();
        at.checked_sub(1).map_or(0, |before| spans[before].end)..spans[at].end
    }

    fn span_of(&self, document: u64) -> Option<Range<u64>> {
        let at = self.tables.spans().binary_search_by_key(&document, |span| span.document);
        Some(self.span(at.ok()?))
    }
}

/// For a cache, and for pickles. These are no part of the stable interface.
#[doc(hidden)]
impl Packing {
    /// Bytes that `from_bytes` of this version takes, on this kind of machine.
    pub fn to_bytes(&self) -> Bytes {
        self.tables.bytes.clone()
    }

    /// Trusts all but their size and alignment, so other bytes may give wrong rows or a panic.
    pub fn from_bytes(bytes: Bytes, parts: Option<Parts>) -> Option<Self> {
        Some(Self { parts, ..Self::from_tables(Tables::from_bytes(bytes)?) })
    }

    /// The parts of documents that it was made of, if it was.
    pub fn parts(&self) -> Option<&Parts> {
        self.parts.as_ref()
    }

    /// Adds each document's tokens in rows to its counter. Packing those gives the same rows.
    pub fn count_kept(&self, kept: &mut [u64]) {
        for (at, span) in self.tables.spans().iter().enumerate() {
            kept[span.document as usize] += span.end - self.span(at).start;
        }
        for (length, _, documents) in self.classes() {
            documents.iter().for_each(|&document| kept[document as usize] += length);
        }
    }
}

impl fmt::Debug for Packing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let length = self.tables.header.length;
        write!(
            formatter,
            "Packing({} documents, {} rows of {length})",
            self.documents(),
            self.len()
        )
    }
}
