//! The first bytes of Rondel's own file. `docs/bwt.md` gives each.

use super::error::{Error, VERSION, damaged};
use super::symbols::Width;
use crate::bwt::Form;

const MAGIC: &[u8; 8] = b"\x89RONDEL\n";
pub const HEADER: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub width: Width,
    pub cyclic: bool,
    /// Of the text's bytes.
    pub crc: u32,
    /// The column's symbols.
    pub len: u64,
    pub index: u64,
}

impl Header {
    /// Reads a file's first [`HEADER`] bytes, or all of a shorter one.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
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
        Ok(Self {
            width: width.unwrap_or(Width::U8),
            cyclic: bytes[9] == 1,
            crc: (kind >> 32) as u32,
            len,
            index,
        })
    }

    pub fn to_bytes(self) -> Vec<u8> {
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

    pub fn form(self) -> Form<u8> {
        let index = usize::try_from(self.index).unwrap_or(usize::MAX);
        if self.cyclic { Form::Cyclic(index) } else { Form::Indexed(index) }
    }

    pub fn column_bytes(self) -> u128 {
        u128::from(self.len) * self.width as u128
    }

    /// Fails unless so many bytes follow it.
    pub fn check_length(self, found: u64) -> Result<(), Error> {
        let expected = self.column_bytes();
        match u128::from(found) {
            found if found < expected => damaged(format!(
                "the column is cut short: found {found} bytes, but the header gives {expected}"
            )),
            found if found > expected => damaged(format!(
                "the file goes on after the {expected} bytes of column that its header gives"
            )),
            _ => Ok(()),
        }
    }

    /// Fails unless the text has the right checksum, given that of each of its parts in order.
    pub fn check_text(self, parts: &[crc32fast::Hasher]) -> Result<(), Error> {
        let mut all = crc32fast::Hasher::new();
        parts.iter().for_each(|part| all.combine(part));
        match (all.finalize(), self.crc) {
            (crc, stored) if crc == stored => Ok(()),
            (crc, stored) => damaged(format!(
                "the file is damaged: the text's checksum is {crc:08x}, but the header gives {stored:08x}"
            )),
        }
    }
}
