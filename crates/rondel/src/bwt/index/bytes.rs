//! The bytes of an index: read into memory, or mapped.
#![expect(unsafe_code, reason = "a mapped index may be larger than memory")]

use std::io::{self, Read};
use std::ops::{Deref, Range};

use flate2::read::MultiGzDecoder;
use memmap2::Mmap;

use super::{Error, Format, Index};
use crate::bwt::memory;

pub(super) enum Bytes {
    Owned(Vec<u8>),
    Mapped(Mmap),
}

impl Index {
    /// Like [`read`](Self::read), but maps the file if it can, so that it takes no memory of its own.
    ///
    /// # Safety
    ///
    /// Nothing may change or shorten the file while this index, or anything made from it, lives.
    pub unsafe fn map(file: &std::fs::File) -> Result<Self, Error> {
        // SAFETY: the caller promises that the bytes stay as they are.
        match unsafe { Mmap::map(file) } {
            Ok(map) if Format::of(&map).is_some() => Self::new(Bytes::Mapped(map)),
            _ => Self::read(file),
        }
    }
}

impl Bytes {
    pub fn read(mut stream: impl Read) -> Result<Self, Error> {
        let start = |stream: &mut dyn Read| {
            let mut start = Vec::new();
            stream.take(8).read_to_end(&mut start).map(|_| start).map_err(failed)
        };
        let mut bytes = start(&mut stream)?;
        let mut rest: Box<dyn Read> = Box::new(stream);
        if bytes.starts_with(&[0x1f, 0x8b]) {
            rest = Box::new(MultiGzDecoder::new(io::Cursor::new(bytes).chain(rest)));
            bytes = start(&mut rest)?;
        }
        Format::of(&bytes).ok_or(Error::Unknown)?;
        rest.read_to_end(&mut bytes).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => memory::exhausted::<u8>(2 * bytes.len()).into(),
            _ => failed(error),
        })?;
        Ok(Self::Owned(bytes))
    }

    /// Says that some bytes will not be needed soon, so that they do not count as the process's.
    pub fn release(&self, _range: Range<usize>) {
        #[cfg(unix)]
        if let (Self::Mapped(map), 1..) = (self, _range.len()) {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the map is a read-only view of a file, so the same bytes come back if touched.
            let _ = unsafe { map.unchecked_advise_range(advice, _range.start, _range.len()) };
        }
    }
}

fn failed(error: io::Error) -> Error {
    Error::Io { reason: error.to_string() }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Mapped(map) => map,
        }
    }
}
