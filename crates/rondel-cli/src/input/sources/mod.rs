//! Sources and their numbers, from a list or from a file.
//!
//! A file is a [`document`], a [`blend`] line or a [`table`]. Each gives [`Entries`]: names, with
//! numbers that are still text. [`numbers`] then reads those, and [`totals`] finds their sums.
//!
//! A reader may guess only what it can check. Any other choice that could change a number is
//! refused, naming the flag that settles it, and a line that is not used is named in a note.

mod blend;
mod document;
mod entries;
pub mod list;
mod numbers;
mod options;
mod table;
mod totals;
mod words;

use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use rondel::weights::MAX_SOURCES;
use rondel::{Number, Weights, schedule};

use super::quote;
use entries::Entries;
pub use options::{Meaning, Options};
use rondel_host::text::{Encodings, Text};

/// The longest line, which is room for the most sources as JSON.
const MAX_LINE: usize = 1 << 29;

#[derive(Debug)]
pub struct Sources {
    entries: Entries,
    pub numbers: Vec<Number>,
    /// Choices that the reader made, which the user should know of.
    pub notes: Vec<String>,
}

/// Reads a file whose name ends with `extension`, which is in lower case.
pub fn read(bytes: impl Read + Send, extension: &str, options: &Options) -> Result<Sources> {
    let mut notes = Vec::new();
    let text = limited_text(bytes, &mut notes)?;
    let mut entries = if let Some(syntax) = document::syntax(&text, extension, options) {
        document::read(&text, syntax, options, &mut notes)?
    } else if let Some(entries) = blend::read(&text, options)? {
        entries
    } else {
        table::read(&text, options, &mut notes)?
    };
    drop(text);

    let numbers = numbers::read(&mut entries, options, &mut notes)?;
    if let Some(name) = entries.repeated_name() {
        notes
            .push(format!("the name {} is repeated; each row is a source of its own", quote(name)));
    }
    Ok(Sources { entries, numbers, notes })
}

/// The whole text, unless it passes a limit first, as endless input must.
fn limited_text(bytes: impl Read + Send, notes: &mut Vec<String>) -> Result<String> {
    // A blank line may follow each row, and there may be titles and notes.
    const MAX_LINES: usize = 2 * MAX_SOURCES + 1000;
    let (mut feeds, mut returns, mut line, mut total) = (0, 0, 0, 0);
    let mut reader = Text::new(bytes, Encodings::Any)?;
    let text = reader.read(String::new(), |block| {
        let count = |wanted| block.bytes().filter(|&byte| byte == wanted).count();
        let (more_feeds, more_returns) = (count(b'\n'), count(b'\r'));
        line = if more_feeds + more_returns == 0 { line + block.len() } else { 0 };
        (feeds, returns, total) = (feeds + more_feeds, returns + more_returns, total + block.len());
        ensure!(feeds.max(returns) <= MAX_LINES, "there are more than {MAX_SOURCES} rows");
        ensure!(line <= MAX_LINE, "a line is longer than {} MiB", MAX_LINE >> 20);
        ensure!(total < u32::MAX as usize, "the file is longer than 4 GiB");
        Ok(())
    })?;
    notes.extend(reader.guess());
    Ok(if feeds == 0 && returns > 0 { text.replace('\r', "\n") } else { text })
}

impl Sources {
    /// Whether the names were given, rather than made from indices.
    pub fn is_named(&self) -> bool {
        self.entries.named
    }

    pub fn into_names(self) -> Vec<String> {
        drop(self.numbers);
        self.entries.into_names()
    }

    pub fn weights(&self) -> Result<Weights> {
        Ok(Weights::from_numbers(&self.numbers)?)
    }

    pub fn wholes(&self, meaning: Meaning) -> Result<Vec<u64>> {
        let fault =
            |index| anyhow!(self.entries.fault(index, meaning, "is not a whole number below 2^64"));
        self.numbers
            .iter()
            .enumerate()
            .map(|(index, number)| number.to_u64().ok_or_else(|| fault(index)))
            .collect()
    }

    /// The periods, in whole units.
    pub fn periods(&self) -> Result<Vec<u64>> {
        schedule::whole_periods(&self.numbers).map_err(|error| match error {
            schedule::Error::ZeroPeriod { index } => {
                anyhow!(self.entries.fault(index, Meaning::Period, "is not above 0"))
            }
            error => error.into(),
        })
    }
}
