//! All that a packing keeps for each document, in one block of bytes that a cache can map.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::rule::{Error, MAX_DOCUMENTS, MAX_TOKENS};
use crate::Bytes;
use crate::memory::Buffer;

/// The start of the block. The three lists follow it in this order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub length: u64,
    pub documents: u64,
    /// In rows, and in none.
    pub tokens: u64,
    pub dropped: u64,
    /// The documents with more than one piece.
    pub split: u64,
    pub spans: u64,
    pub classes: u64,
    pub rests: u64,
}

/// A document's part of a stream in which several lie end to end. It starts where the last ended.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub document: u64,
    pub end: u64,
}

/// The pieces of one length that is less than a row's. They start where the longer ones ended.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Class {
    pub length: u64,
    pub end: u64,
}

/// A block that is being filled.
pub struct Lists<'a> {
    pub spans: &'a mut [Span],
    pub classes: &'a mut [Class],
    pub rests: &'a mut [u32],
}

#[derive(Clone)]
pub struct Tables {
    pub header: Header,
    pub bytes: Bytes,
}

impl Header {
    /// `tokens` is the sum over all documents.
    pub fn check(&self, tokens: u128) -> Result<(), Error> {
        if self.documents > MAX_DOCUMENTS {
            return Err(Error::TooManyDocuments);
        }
        if tokens > MAX_TOKENS.into() { Err(Error::TooManyTokens) } else { Ok(()) }
    }

    /// The byte at which each list starts, and the end of the last.
    fn bounds(&self) -> [usize; 4] {
        let after = |start: usize, items: u64, each: usize| {
            start.saturating_add(usize::try_from(items).unwrap_or(usize::MAX).saturating_mul(each))
        };
        let spans = size_of::<Self>();
        let classes = after(spans, self.spans, size_of::<Span>());
        let rests = after(classes, self.classes, size_of::<Class>());
        [spans, classes, rests, after(rests, self.rests, size_of::<u32>())]
    }
}

impl Tables {
    pub fn new(header: Header, fill: impl FnOnce(Lists)) -> Result<Self, Error> {
        let ([spans, classes, rests, end], mut buffer) = (header.bounds(), Buffer::default());
        let [start, spans, classes, rests] = (buffer.get::<u8>(end)?)
            .get_disjoint_mut([0..spans, spans..classes, classes..rests, rests..end])
            .expect("the bounds rise");
        start.copy_from_slice(bytemuck::bytes_of(&header));
        fill(Lists {
            spans: bytemuck::cast_slice_mut(spans),
            classes: bytemuck::cast_slice_mut(classes),
            rests: bytemuck::cast_slice_mut(rests),
        });
        Ok(Self { header, bytes: Arc::new(buffer) })
    }

    /// `None` unless the bytes are aligned, and as many as their header says.
    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        let all = (*bytes).as_ref();
        let header: Header = *bytemuck::try_from_bytes(all.get(..size_of::<Header>())?).ok()?;
        (header.bounds()[3] == all.len()).then_some(Self { header, bytes })
    }

    pub fn spans(&self) -> &[Span] {
        self.list(0)
    }

    pub fn classes(&self) -> &[Class] {
        self.list(1)
    }

    /// The document of each piece in the classes.
    pub fn rests(&self) -> &[u32] {
        self.list(2)
    }

    fn list<T: Pod>(&self, number: usize) -> &[T] {
        let bounds = self.header.bounds();
        bytemuck::cast_slice(&(*self.bytes).as_ref()[bounds[number]..bounds[number + 1]])
    }
}
