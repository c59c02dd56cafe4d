//! Opens a binary input, which is an index or something else.

use std::io::Seek;

use anyhow::Result;
use rondel::bwt::Index;
use rondel::bwt::index::Format;

use crate::input::{Input, packed};

/// A binary file, by its first bytes.
pub enum Stored {
    Index(Index),
    Other(Input),
}

pub fn open(input: Input) -> Result<Stored> {
    let (head, bytes) = packed::unpack(input.bytes)?;
    Ok(match (Format::of(&head), input.file) {
        (None, _) => Stored::Other(Input { bytes, len: input.len, file: None }),
        (Some(_), None) => Stored::Index(Index::read(bytes)?),
        (Some(_), Some(mut file)) => {
            file.rewind()?;
            #[expect(unsafe_code, reason = "a mapped index may be larger than memory")]
            // SAFETY: the manual asks that an index is not rewritten while it is read.
            Stored::Index(unsafe { Index::map(&file) }?)
        }
    })
}
