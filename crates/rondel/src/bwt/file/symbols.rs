//! Symbols as files hold them.

use std::io::{self, Read};

use bytemuck::cast_slice_mut;

use super::error::{Error, damaged};
use crate::bwt::form::Ends;
use crate::bwt::symbol::Word;
use crate::bwt::{self, Decoder, Form};
use crate::memory::Buffer;

/// The type of a symbol. Its value is its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Width {
    /// `u8`
    U8 = 1,
    /// `u16`
    U16 = 2,
    /// `u32`
    U32 = 4,
}

impl Width {
    /// How many symbols so many bytes are.
    pub(super) fn count(self, bytes: u64) -> Result<u64, Error> {
        match self as u64 {
            size if bytes.is_multiple_of(size) => Ok(bytes / size),
            size => damaged(format!(
                "found {bytes} bytes; expected a whole number of {size}-byte symbols"
            )),
        }
    }
}

/// Evaluates `$body` with `$symbols`, which are little-endian bytes, as a slice of their own type.
macro_rules! natively {
    ($symbols:expr, $slice:ident => $body:expr) => {{
        let (width, bytes) = ($symbols.width, $symbols.bytes_mut()?);
        swap(bytes, width);
        let result = match width {
            Width::U8 => natively!(u8, bytes, $slice => $body),
            Width::U16 => natively!(u16, bytes, $slice => $body),
            Width::U32 => natively!(u32, bytes, $slice => $body),
        };
        swap(bytes, width);
        result
    }};
    ($type:ty, $bytes:ident, $slice:ident => $body:expr) => {{
        let $slice: &mut [$type] = cast_slice_mut($bytes);
        $body
    }};
}

#[cfg(feature = "encode")]
pub(super) use natively;

/// Converts between little-endian and this machine's byte order.
pub(super) fn swap(bytes: &mut [u8], width: Width) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(width as usize).for_each(<[u8]>::reverse);
    }
}

/// A text or a bare column as files hold it: little-endian symbols of one width.
#[derive(Debug)]
pub struct Symbols {
    pub(super) bytes: Buffer,
    pub(super) width: Width,
}

impl Symbols {
    /// Reads a whole stream. `size_hint` is its likely length in bytes, or 0.
    ///
    /// Fails if that is not a whole number of symbols, or if memory runs out.
    pub fn read(stream: impl Read, width: Width, size_hint: u64) -> Result<Self, Error> {
        let symbols = Self { bytes: read_to_end(stream, size_hint)?, width };
        width.count(symbols.bytes().len() as u64).map(|_| symbols)
    }

    /// The symbols, end to end.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.items()
    }

    /// The type of each.
    pub fn width(&self) -> Width {
        self.width
    }

    /// Replaces a bare column by its text, as [`Decoder::decode_in_place`] does.
    pub fn decode(&mut self, form: Form<u8>, decoder: &mut Decoder) -> Result<(), bwt::Error> {
        let form = Ends::from(form);
        natively!(self, data => decoder.invert(None, data, form.map(|marker| Word::narrow(marker.into()))))
    }

    pub(super) fn bytes_mut(&mut self) -> Result<&mut [u8], bwt::Error> {
        Ok(self.bytes.get(self.bytes().len())?)
    }
}

/// Reads straight into memory that has huge pages. What is not yet filled is not yet resident.
pub(super) fn read_to_end(mut stream: impl Read, size_hint: u64) -> Result<Buffer, Error> {
    let (mut buffer, mut len) = (Buffer::default(), 0);
    let mut room = buffer.get::<u8>(
        usize::try_from(size_hint).unwrap_or(usize::MAX).saturating_add(1).max(1 << 16),
    )?;
    loop {
        if len == room.len() {
            let mut larger = Buffer::default();
            larger.get(2 * len)?[..len].copy_from_slice(room);
            buffer = larger;
            room = buffer.get(2 * len)?;
        }
        match stream.read(&mut room[len..]) {
            Ok(0) => break,
            Ok(more) => len += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    buffer.truncate::<u8>(len);
    Ok(buffer)
}
