//! A saved mix or plan, even after an editor has added a byte-order mark or made it UTF-16.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;

use super::text::{Encodings, Text};

pub enum Saved {
    Mix(rondel::Mix),
    Plan(rondel::Plan),
}

pub fn read(bytes: impl Read + Send) -> Result<Saved> {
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
    let fields: HashMap<String, IgnoredAny> = serde_json::from_str(&json).unwrap_or_default();
    if fields.contains_key("mix") {
        serde_json::from_str(&json).map(Saved::Plan).context("cannot load a plan")
    } else {
        serde_json::from_str(&json).map(Saved::Mix).context("cannot load a mix")
    }
}
