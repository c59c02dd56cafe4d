//! A saved mix, even after an editor has added a byte-order mark or made it UTF-16.

use std::io::Read;

use anyhow::{Context, Result, ensure};

use super::text::{Encodings, Text};

pub fn read(bytes: impl Read + Send) -> Result<rondel::Mix> {
    // Something else, which may be endless, is refused at its first character.
    let mut begun = false;
    let json = Text::new(bytes, Encodings::Unicode)?.read(String::new(), |block| {
        let start = block.trim_start();
        ensure!(
            begun || start.is_empty() || start.starts_with(['{', '[']),
            "this is not a saved mix"
        );
        begun |= !start.is_empty();
        Ok(())
    })?;
    serde_json::from_str(&json).context("cannot load a mix")
}
