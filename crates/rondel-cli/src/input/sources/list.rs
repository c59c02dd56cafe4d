//! A list on the command line, such as `5,3,2` or `web=0.67,code=0.15`.

use anyhow::{Result, anyhow, bail};

use super::entries::Entries;
use super::numbers::check_percents;
use super::words::Label;
use super::{Meaning, Sources};
use crate::input::quote;

pub fn parse(list: &str, meaning: Meaning) -> Result<Sources> {
    let (mut entries, mut numbers) = (Entries::new(list.contains('=')), Vec::new());
    for (index, item) in list.split(',').enumerate() {
        let (name, number) = match item.rsplit_once('=') {
            Some((name, number)) if !name.trim().is_empty() => (name.trim_matches(' '), number),
            None if !entries.named => ("", item),
            _ => bail!("{} has no name; expected a name for every source or for none", quote(item)),
        };
        entries.push(0, name, number.trim(), Label::Source)?;
        numbers.push(number.parse().map_err(|why| anyhow!(entries.fault(index, meaning, why)))?);
    }
    check_percents(&entries, &numbers, meaning)?;
    Ok(Sources { entries, numbers, notes: Vec::new() })
}
