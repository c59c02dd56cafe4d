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
mod table;
mod totals;
mod words;

use std::io::Read;

use anyhow::{Result, anyhow, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rondel::number::Decimal;
use rondel::weights::MAX_SOURCES;
use rondel::{Number, Weights, schedule};

use super::quote;
use super::text::{Encodings, Text};
use entries::Entries;

/// The longest line, which is room for the most sources as JSON.
const MAX_LINE: usize = 1 << 29;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading a file")]
pub struct Options {
    /// The column of numbers: its title, or #2 for the second
    #[arg(long, value_name = "NAME", requires = "file")]
    pub column: Option<String>,
    /// The column of names: its title, or #1 for the first
    #[arg(long, value_name = "NAME", requires = "file")]
    pub name_column: Option<String>,
    /// The decimal mark, where the numbers leave it open
    #[arg(long, requires = "file", value_parser = decimal())]
    pub decimal: Option<Decimal>,
    /// The first row of data, counting lines from 1
    #[arg(long, value_name = "N", requires = "file", value_parser = clap::value_parser!(u32).range(1..))]
    pub first_row: Option<u32>,
    /// The last row of data
    #[arg(long, value_name = "N", requires = "file", value_parser = clap::value_parser!(u32).range(1..))]
    pub last_row: Option<u32>,
    /// Treat a row that looks like a total as a source
    #[arg(long, requires = "file")]
    pub keep_total: bool,
    /// Where the numbers are in JSON or YAML, such as data.train_weights
    #[arg(long, value_name = "PATH", requires = "file")]
    pub key: Option<String>,
    /// Whether a title such as "weight" is no reason to choose a column, as it is not for sizes.
    #[arg(skip)]
    pub ignore_titles: bool,
}

fn decimal() -> impl TypedValueParser<Value = Decimal> {
    let marks = [("point", "1,234.5"), ("comma", "1.234,5")];
    PossibleValuesParser::new(marks.map(|(name, help)| PossibleValue::new(name).help(help)))
        .map(|name| if name == "point" { Decimal::Point } else { Decimal::Comma })
}

impl Options {
    fn includes(&self, row: u32) -> bool {
        (self.first_row.unwrap_or(0)..=self.last_row.unwrap_or(u32::MAX)).contains(&row)
    }
}

/// What the numbers stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Weight,
    Period,
    Size,
    Epochs,
}

impl std::fmt::Display for Meaning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Weight => "weight",
            Self::Period => "period",
            Self::Size => "size",
            Self::Epochs => "number of epochs",
        })
    }
}

#[derive(Debug)]
pub struct Sources {
    entries: Entries,
    pub numbers: Vec<Number>,
    /// Choices that the reader made, which the user should know of.
    pub notes: Vec<String>,
}

/// Reads a file whose name ends with `extension`, which is in lower case.
pub fn read(
    bytes: impl Read + Send,
    extension: &str,
    options: &Options,
    meaning: Meaning,
) -> Result<Sources> {
    let (text, mut notes) = (limited_text(bytes)?, Vec::new());
    let mut entries = if let Some(syntax) = document::syntax(&text, extension, options) {
        document::read(&text, syntax, options, &mut notes)?
    } else if let Some(entries) = blend::read(&text, options)? {
        entries
    } else {
        table::read(&text, options, &mut notes)?
    };
    drop(text);

    let numbers = numbers::read(&mut entries, options, meaning, &mut notes)?;
    if let Some(name) = entries.repeated_name() {
        notes
            .push(format!("the name {} is repeated; each row is a source of its own", quote(name)));
    }
    Ok(Sources { entries, numbers, notes })
}

/// The whole text, unless it passes a limit first, as endless input must.
fn limited_text(bytes: impl Read + Send) -> Result<String> {
    // A blank line may follow each row, and there may be titles and notes.
    const MAX_LINES: usize = 2 * MAX_SOURCES + 1000;
    let (mut feeds, mut returns, mut line, mut total) = (0, 0, 0, 0);
    let text = Text::new(bytes, Encodings::Any)?.read(String::new(), |block| {
        let count = |wanted| block.bytes().filter(|&byte| byte == wanted).count();
        let (more_feeds, more_returns) = (count(b'\n'), count(b'\r'));
        line = if more_feeds + more_returns == 0 { line + block.len() } else { 0 };
        (feeds, returns, total) = (feeds + more_feeds, returns + more_returns, total + block.len());
        ensure!(feeds.max(returns) <= MAX_LINES, "there are more than {MAX_SOURCES} rows");
        ensure!(line <= MAX_LINE, "a line is longer than {} MiB", MAX_LINE >> 20);
        ensure!(total < u32::MAX as usize, "the file is longer than 4 GiB");
        Ok(())
    })?;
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

/// In `50%, 30, 20%` the 30 may be 30% or 3000%.
fn check_percents(entries: &Entries, numbers: &[Number], meaning: Meaning) -> Result<()> {
    let first = |sign| numbers.iter().position(|it| it.is_percent() == sign && !it.is_zero());
    if let (Some(with), Some(without)) = (first(true), first(false)) {
        let reason = format!(
            "has no percent sign, but {} has; expected one on every number or on none",
            quote(entries.cell(with))
        );
        bail!(entries.fault(without, meaning, reason));
    }
    Ok(())
}
