//! Binary BWT files: a fixed header, then little-endian symbols. `docs/bwt.md` gives the bytes.

use std::io::{self, Read};

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{Pod, cast_slice_mut};

const MAGIC: &[u8; 8] = b"\x89RONDEL\n";
const VERSION: u8 = 1;

/// The type of a symbol. Its value is its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Width {
    U8 = 1,
    U16 = 2,
    U32 = 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub cyclic: bool,
    pub width: Width,
    /// Of the text's bytes.
    pub crc: u32,
    /// In symbols.
    pub len: u64,
    pub index: u64,
}

impl Header {
    pub fn bytes(&self) -> Vec<u8> {
        let kind = [VERSION, self.cyclic.into(), self.width as u8, 0];
        [
            &MAGIC[..],
            &kind,
            &self.crc.to_le_bytes(),
            &self.len.to_le_bytes(),
            &self.index.to_le_bytes(),
        ]
        .concat()
    }

    pub fn read(stream: &mut impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        stream.take(32).read_to_end(&mut bytes)?;
        let rest = bytes.strip_prefix(MAGIC).context(
            "there is no rondel header; pass --text for a readable column, or --raw and --index for a bare one",
        )?;
        if let Some(version) = rest.first().filter(|&&version| version != VERSION) {
            bail!(
                "the file has format version {version}, but this release reads version {VERSION}"
            );
        }
        ensure!(
            bytes.len() == 32,
            "the file ends after {} bytes, inside its 32-byte header",
            bytes.len()
        );
        let damaged = |at: usize| format!("the header is damaged: byte {at} is {}", bytes[at]);
        ensure!(bytes[9] <= 1, damaged(9));
        ensure!(bytes[11] == 0, damaged(11));
        let width =
            [Width::U8, Width::U16, Width::U32].into_iter().find(|&width| width as u8 == bytes[10]);
        Ok(Self {
            cyclic: bytes[9] == 1,
            width: width.with_context(|| damaged(10))?,
            crc: u32::from_le_bytes(bytes[12..16].try_into()?),
            len: u64::from_le_bytes(bytes[16..24].try_into()?),
            index: u64::from_le_bytes(bytes[24..32].try_into()?),
        })
    }

    /// Reads the column that follows the header, and at most one byte more.
    pub fn column<S: Pod>(&self, stream: impl Read, size_hint: u64) -> Result<Vec<S>> {
        let expected = u128::from(self.len) * self.width as u128;
        let most = u64::try_from(expected + 1).unwrap_or(u64::MAX);
        let (column, found) = read_to_end(stream.take(most), size_hint.min(most))?;
        ensure!(
            found as u128 <= expected,
            "the file goes on after the {expected} bytes of column that its header gives"
        );
        ensure!(
            found as u128 == expected,
            "the column is cut short: found {found} bytes, but the header gives {expected}"
        );
        Ok(column)
    }
}

/// Reads a whole stream as symbols. `size_hint` is its likely length in bytes.
pub fn symbols<S: Pod>(stream: impl Read, size_hint: u64) -> Result<Vec<S>> {
    let ((symbols, bytes), width) = (read_to_end(stream, size_hint)?, size_of::<S>());
    ensure!(
        bytes % width == 0,
        "found {bytes} bytes; expected a whole number of {width}-byte symbols"
    );
    Ok(symbols)
}

/// Converts between this machine's byte order and little-endian, and returns the bytes.
pub fn swap_little_endian<S: Pod>(symbols: &mut [S]) -> &[u8] {
    let bytes: &mut [u8] = cast_slice_mut(symbols);
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(size_of::<S>()).for_each(<[u8]>::reverse);
    }
    bytes
}

/// The whole symbols of a stream, read straight into place, and its length in bytes.
fn read_to_end<S: Pod>(mut stream: impl Read, size_hint: u64) -> io::Result<(Vec<S>, usize)> {
    let mut symbols: Vec<S> = bytemuck::zeroed_vec(size_hint as usize / size_of::<S>() + 1);
    let mut len = 0;
    loop {
        if len == size_of_val(&symbols[..]) {
            symbols.resize(symbols.len() + (1 << 18), S::zeroed());
        }
        match stream.read(&mut cast_slice_mut(&mut symbols)[len..]) {
            Ok(0) => break,
            Ok(more) => len += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    symbols.truncate(len / size_of::<S>());
    swap_little_endian(&mut symbols);
    Ok((symbols, len))
}
