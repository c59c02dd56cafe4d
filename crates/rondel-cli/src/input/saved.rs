//! A saved mix, even after an editor has added a byte-order mark or made it UTF-16.

use std::io::{BufReader, Read};

use anyhow::{Context, Result};

use super::text;

pub fn read(bytes: impl Read + Send) -> Result<rondel::Mix> {
    serde_json::from_reader(BufReader::new(text::utf8(bytes)?)).context("cannot load a mix")
}
