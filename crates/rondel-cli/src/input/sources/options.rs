//! What the user says about a file of sources.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rondel::number::Decimal;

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
    /// What the numbers stand for.
    #[arg(skip)]
    pub meaning: Meaning,
    /// What comes before `column` and `key` in the flags for this file, such as `sizes-`.
    #[arg(skip)]
    pub prefix: &'static str,
}

fn decimal() -> impl TypedValueParser<Value = Decimal> {
    let marks = [("point", "1,234.5"), ("comma", "1.234,5")];
    PossibleValuesParser::new(marks.map(|(name, help)| PossibleValue::new(name).help(help)))
        .map(|name| if name == "point" { Decimal::Point } else { Decimal::Comma })
}

impl Options {
    pub fn includes(&self, row: u32) -> bool {
        (self.first_row.unwrap_or(0)..=self.last_row.unwrap_or(u32::MAX)).contains(&row)
    }

    /// The flag that chooses a `column` or a `key` of this file, for a message.
    pub fn flag(&self, name: &str) -> String {
        format!("--{}{name}", self.prefix)
    }
}

/// What the numbers stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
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
