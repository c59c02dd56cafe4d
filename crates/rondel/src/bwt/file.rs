//! Rondel's own file: a column with its form and a checksum. `docs/bwt.md` gives the bytes.
//!
//! ```
//! use rondel::bwt::Decoder;
//! use rondel::bwt::file::{File, Symbols, Width};
//!
//! # #[cfg(feature = "encode")] {
//! let mut stored = Vec::new();
//! File::encode(Symbols::read(&b"banana"[..], Width::U8, 0)?, false)?.write(&mut stored)?;
//! let text = File::read(&stored[..], 0)?.decode(&mut Decoder::new())?;
//! assert_eq!(text.bytes(), b"banana");
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::{self, Read, Write};

use bytemuck::cast_slice_mut;

use super::form::Ends;
use super::symbol::Word;
use super::{Decoder, Form, threads};
use crate::memory::Buffer;

const MAGIC: &[u8; 8] = b"\x89RONDEL\n";
const VERSION: u8 = 1;
const HEADER: usize = 32;

/// Why a file, or some bare symbols, cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The first bytes are not those of this format.
    #[error("there is no rondel header")]
    NoHeader,
    /// A later release wrote the file.
    #[error("the file has format version {version}, but this release reads version {VERSION}")]
    Version {
        /// The file's version.
        version: u8,
    },
    /// The bytes disagree with the header, or with the width.
    #[error("{reason}")]
    Damaged {
        /// How they do.
        reason: String,
    },
    /// The column is that of no text, or memory ran out.
    #[error(transparent)]
    Transform(#[from] super::Error),
    /// The reader failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<crate::memory::Exhausted> for Error {
    fn from(exhausted: crate::memory::Exhausted) -> Self {
        Self::Transform(exhausted.into())
    }
}

fn damaged<T>(reason: String) -> Result<T, Error> {
    Err(Error::Damaged { reason })
}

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

/// Converts between little-endian and this machine's byte order.
fn swap(bytes: &mut [u8], width: Width) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(width as usize).for_each(<[u8]>::reverse);
    }
}

/// A text or a bare column as files hold it: little-endian symbols of one width.
#[derive(Debug)]
pub struct Symbols {
    bytes: Buffer,
    width: Width,
}

impl Symbols {
    /// Reads a whole stream. `size_hint` is its likely length in bytes, or 0.
    ///
    /// Fails if that is not a whole number of symbols, or if memory runs out.
    pub fn read(stream: impl Read, width: Width, size_hint: u64) -> Result<Self, Error> {
        let symbols = Self { bytes: read_to_end(stream, size_hint)?, width };
        match (symbols.bytes().len(), width as usize) {
            (len, width) if len % width == 0 => Ok(symbols),
            (len, width) => damaged(format!(
                "found {len} bytes; expected a whole number of {width}-byte symbols"
            )),
        }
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
    pub fn decode(&mut self, form: Form<u8>, decoder: &mut Decoder) -> Result<(), super::Error> {
        let form = Ends::from(form);
        natively!(self, data => decoder.invert(None, data, form.map(|marker| Word::narrow(marker.into()))))
    }

    fn bytes_mut(&mut self) -> Result<&mut [u8], super::Error> {
        Ok(self.bytes.get(self.bytes().len())?)
    }
}

/// A column, and all that it takes to decode and check it.
#[derive(Debug)]
pub struct File {
    column: Symbols,
    cyclic: bool,
    index: u64,
    /// Of the text's bytes.
    crc: u32,
}

impl File {
    /// Transforms a text, as [`encode`](super::encode) or [`encode_cyclic`](super::encode_cyclic) does.
    #[cfg(feature = "encode")]
    pub fn encode(mut text: Symbols, cyclic: bool) -> Result<Self, super::Error> {
        let crc = checksum(text.bytes(), 1);
        let index = natively!(text, data => {
            let encoded = if cyclic { super::encode_cyclic(data) } else { super::encode(data) };
            encoded.map(|(column, index)| {
                data.copy_from_slice(&column);
                index as u64
            })
        })?;
        Ok(Self { column: text, cyclic, index, crc })
    }

    /// Reads a file, and at most one byte more. `size_hint` is its likely length in bytes, or 0.
    ///
    /// Fails if it is not such a file, or is of a later version, or has the wrong length.
    pub fn read(mut stream: impl Read, size_hint: u64) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        stream.by_ref().take(HEADER as u64).read_to_end(&mut bytes)?;
        match *bytes.strip_prefix(MAGIC).ok_or(Error::NoHeader)? {
            [version, ..] if version != VERSION => return Err(Error::Version { version }),
            _ if bytes.len() < HEADER => {
                return damaged(format!(
                    "the file ends after {} bytes, inside its {HEADER}-byte header",
                    bytes.len()
                ));
            }
            _ => {}
        }
        let width =
            [Width::U8, Width::U16, Width::U32].into_iter().find(|&width| width as u8 == bytes[10]);
        let wrong = [(9, bytes[9] > 1), (10, width.is_none()), (11, bytes[11] > 0)];
        if let Some((at, _)) = wrong.into_iter().find(|&(_, wrong)| wrong) {
            return damaged(format!("the header is damaged: byte {at} is {}", bytes[at]));
        }
        let [_, kind, len, index] =
            std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]));
        let width = width.unwrap_or(Width::U8);

        let expected = u128::from(len) * width as u128;
        let most = u64::try_from(expected + 1).unwrap_or(u64::MAX);
        let column = Symbols { bytes: read_to_end(stream.take(most), size_hint.min(most))?, width };
        match column.bytes().len() as u128 {
            found if found < expected => damaged(format!(
                "the column is cut short: found {found} bytes, but the header gives {expected}"
            )),
            found if found > expected => damaged(format!(
                "the file goes on after the {expected} bytes of column that its header gives"
            )),
            _ => Ok(Self { column, cyclic: bytes[9] == 1, index, crc: (kind >> 32) as u32 }),
        }
    }

    /// Writes the header and the column.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let (column, width) = (self.column.bytes(), self.column.width as u8);
        let (kind, len) =
            ([VERSION, self.cyclic.into(), width, 0], column.len() as u64 / u64::from(width));
        out.write_all(
            &[
                &MAGIC[..],
                &kind,
                &self.crc.to_le_bytes(),
                &len.to_le_bytes(),
                &self.index.to_le_bytes(),
            ]
            .concat(),
        )?;
        out.write_all(column)
    }

    /// The bare column, and its index.
    pub fn column(&self) -> (&Symbols, u64) {
        (&self.column, self.index)
    }

    /// The text. Fails if there is none, if its checksum is wrong, or if memory runs out.
    pub fn decode(self, decoder: &mut Decoder) -> Result<Symbols, Error> {
        let (mut data, index) = (self.column, usize::try_from(self.index).unwrap_or(usize::MAX));
        data.decode(if self.cyclic { Form::Cyclic(index) } else { Form::Indexed(index) }, decoder)?;
        match (checksum(data.bytes(), decoder.threads_for(data.bytes().len())), self.crc) {
            (crc, stored) if crc == stored => Ok(data),
            (crc, stored) => damaged(format!(
                "the file is damaged: the text's checksum is {crc:08x}, but the header gives {stored:08x}"
            )),
        }
    }
}

/// The CRC-32 of some bytes. Those of their parts can be combined.
fn checksum(bytes: &[u8], threads: usize) -> u32 {
    let parts = threads::map(threads, bytes.chunks(threads::share(bytes.len(), threads)), |part| {
        let mut own = crc32fast::Hasher::new();
        own.update(part);
        own
    });
    let mut all = crc32fast::Hasher::new();
    parts.iter().for_each(|own| all.combine(own));
    all.finalize()
}

/// Reads straight into memory that has huge pages. What is not yet filled is not yet resident.
fn read_to_end(mut stream: impl Read, size_hint: u64) -> Result<Buffer, Error> {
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
