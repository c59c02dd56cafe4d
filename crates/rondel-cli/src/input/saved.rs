//! A saved mix, plan or state, even after an editor has added a byte-order mark or made it UTF-16.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use rondel::run::State;
use serde_json::value::RawValue;

use rondel_host::text::{Encodings, Text};

pub enum Saved {
    Mix(rondel::Mix),
    Plan(rondel::Plan),
}

pub fn read(bytes: impl Read + Send) -> Result<Saved> {
    let json = json(bytes, "a saved mix")?;
    let fields: HashMap<String, &RawValue> = serde_json::from_str(&json).unwrap_or_default();
    if fields.contains_key("mix") {
        serde_json::from_str(&json).map(Saved::Plan).context("cannot load a plan")
    } else {
        serde_json::from_str(&json).map(Saved::Mix).context("cannot load a mix")
    }
}

pub fn state(bytes: impl Read + Send) -> Result<State> {
    State::from_json(&json(bytes, "a loader's state in JSON")?)
        .context("cannot load a loader's state")
}

/// Something else, which may be endless, is refused at its first character.
fn json(bytes: impl Read + Send, wanted: &str) -> Result<String> {
    let mut begun = false;
    Text::new(bytes, Encodings::Unicode)?.read(String::new(), |block| {
        let start = block.trim_start();
        ensure!(begun || start.is_empty() || start.starts_with(['{', '[']), "this is not {wanted}");
        begun |= !start.is_empty();
        Ok(())
    })
}
