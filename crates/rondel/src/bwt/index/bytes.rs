//! The bytes of an index: read into memory, or mapped.
#![cfg_attr(unix, expect(unsafe_code, reason = "a mapped index may be larger than memory"))]

use std::io::{self, Read};
use std::ops::{Deref, Range};

use flate2::read::MultiGzDecoder;
use memmap2::Mmap;

use super::Error;
use crate::bwt::format::Format;
use crate::memory;

pub(super) enum Bytes {
    Owned(Vec<u8>),
    Mapped(Mmap),
}

/// What a stream holds, through gzip if it starts like that.
pub(super) fn unzipped<'a>(mut stream: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    stream.by_ref().take(2).read_to_end(&mut start)?;
    let (is_gzip, whole) = (start == [0x1f, 0x8b], io::Cursor::new(start).chain(stream));
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
}

impl Bytes {
    /// Anything but an index, which may be endless, is refused at its first bytes.
    pub fn read(stream: impl Read) -> Result<Self, Error> {
        let (mut rest, mut bytes) = (unzipped(stream).map_err(failed)?, Vec::new());
        rest.by_ref().take(8).read_to_end(&mut bytes).map_err(failed)?;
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
    Error::Io(error.into())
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
