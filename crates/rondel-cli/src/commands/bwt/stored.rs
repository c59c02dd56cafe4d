//! Opens a binary input, which is an index or something else.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use anyhow::Result;
use rondel::bwt::Index;
use rondel::bwt::index::Format;
use rondel_host::packed;

use crate::input::Input;

/// A binary file, by its first bytes.
pub enum Stored {
    Index(Index),
    Other(Input),
}

pub fn open(input: Input) -> Result<Stored> {
    let (head, bytes) = packed::unpack(input.bytes)?;
    Ok(match (Format::of(&head), input.file) {
        (None, file) => {
            // What was gzipped can be had only from the stream.
            let is_plain = |file: &File| starts_with(file, &head).unwrap_or(false);
            Stored::Other(Input { bytes, len: input.len, file: file.filter(is_plain) })
        }
        (Some(_), None) => Stored::Index(Index::read(bytes)?),
        (Some(_), Some(mut file)) => {
            file.rewind()?;
            #[expect(unsafe_code, reason = "a mapped index may be larger than memory")]
            // SAFETY: the manual asks that an index is not rewritten while it is read.
            Stored::Index(unsafe { Index::map(&file) }?)
        }
    })
}

/// Leaves the file's position as it was.
fn starts_with(mut file: &File, head: &[u8]) -> io::Result<bool> {
    let (position, mut own) = (file.stream_position()?, Vec::new());
    file.rewind()?;
    file.take(head.len() as u64).read_to_end(&mut own)?;
    file.seek(SeekFrom::Start(position))?;
    Ok(own == head)
}
