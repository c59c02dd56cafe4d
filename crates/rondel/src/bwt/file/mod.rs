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

mod error;
mod header;
mod symbols;
mod text;

use std::io::{self, Read, Write};

use super::{Decoder, threads};
pub use error::Error;
use header::{HEADER, Header};
pub use symbols::{Symbols, Width};
pub use text::Text;

/// A column, and all that it takes to decode and check it.
#[derive(Debug)]
pub struct File {
    header: Header,
    column: Symbols,
}

impl File {
    /// Transforms a text, as [`encode`](super::encode) or [`encode_cyclic`](super::encode_cyclic) does.
    #[cfg(feature = "encode")]
    pub fn encode(mut text: Symbols, cyclic: bool) -> Result<Self, super::Error> {
        use bytemuck::cast_slice_mut;
        use symbols::{natively, swap};

        let (crc, width) = (crc32fast::hash(text.bytes()), text.width);
        let (len, index) = natively!(text, data => {
            let encoded = if cyclic { super::encode_cyclic(data) } else { super::encode(data) };
            encoded.map(|(column, index)| {
                data.copy_from_slice(&column);
                (column.len() as u64, index as u64)
            })
        })?;
        Ok(Self { header: Header { width, cyclic, crc, len, index }, column: text })
    }

    /// Reads a file, and at most one byte more. `size_hint` is its likely length in bytes, or 0.
    ///
    /// Fails if it is not such a file, or is of a later version, or has the wrong length.
    pub fn read(mut stream: impl Read, size_hint: u64) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        stream.by_ref().take(HEADER as u64).read_to_end(&mut bytes)?;
        let header = Header::read(&bytes)?;
        let most = u64::try_from(header.column_bytes() + 1).unwrap_or(u64::MAX);
        let bytes = symbols::read_to_end(stream.take(most), size_hint.min(most))?;
        let column = Symbols { bytes, width: header.width };
        header.check_length(column.bytes().len() as u64).map(|()| Self { header, column })
    }

    /// Writes the header and the column.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(&self.header.to_bytes())?;
        out.write_all(self.column.bytes())
    }

    /// The bare column, and its index.
    pub fn column(&self) -> (&Symbols, u64) {
        (&self.column, self.header.index)
    }

    /// The text. Fails if there is none, if its checksum is wrong, or if memory runs out.
    pub fn decode(self, decoder: &mut Decoder) -> Result<Symbols, Error> {
        let Self { header, column: mut data } = self;
        data.decode(header.form(), decoder)?;
        let (bytes, threads) = (data.bytes(), decoder.threads_for(data.bytes().len()));
        let parts =
            threads::map(threads, bytes.chunks(threads::share(bytes.len(), threads)), |part| {
                let mut own = crc32fast::Hasher::new();
                own.update(part);
                own
            });
        header.check_text(&parts).map(|()| data)
    }

    /// The same, for a text that is only to be written.
    pub fn into_text(self, decoder: &mut Decoder) -> Result<Text, Error> {
        Text::of_column(self.column, self.header.form(), decoder)?.checked(self.header, decoder)
    }
}
