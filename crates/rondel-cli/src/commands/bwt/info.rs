//! `rondel bwt info`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use rondel::bwt::file::File;

use super::decode::hinted;
use super::stored::{self, Stored};
use crate::input;
use crate::output::progress;
use crate::output::report::{Cell, Format, Report};

/// Describe an index or a rondel file, and check its layout
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rondel bwt info genomes.fmd --format json")]
pub struct Info {
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, default_value = "table")]
    format: Format,
}

impl Info {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let describe = || input::read(self.file.as_deref(), |input| describe(stored::open(input)?));
        let (format, numbers) = progress::show("reading", None, describe)?;
        let titles = ["format", "strings", "symbols", "runs", "A", "C", "G", "T", "N"];
        let largest = numbers.iter().flatten().copied().fold(0, u64::max);
        let mut report = Report::new(out, self.format, &titles, &[format], |_| largest)?;
        let numbers = numbers.map(|number| number.map_or(Cell::Empty, Cell::Number));
        report.row(&[&[Cell::Name(0)], &numbers[..]].concat())?;
        Ok(report.finish()?)
    }
}

/// The format, and the number for each title after that.
fn describe(stored: Stored) -> Result<(String, [Option<u64>; 8])> {
    match stored {
        Stored::Index(index) => {
            let [a, c, g, t, n] = ['A', 'C', 'G', 'T', 'N'].map(|letter| index.count(letter));
            Ok((
                index.format().to_string(),
                [index.len(), index.symbols(), index.runs()?, a, c, g, t, n].map(Some),
            ))
        }
        Stored::Other(input) => {
            let file = File::read(input.bytes, input.len).map_err(hinted)?;
            let column = file.column().0;
            let symbols = column.bytes().chunks(column.width() as usize);
            let runs = symbols.clone().zip(symbols.clone().skip(1)).filter(|(a, b)| a != b).count()
                + symbols.len().min(1);
            let known = [1, symbols.len() as u64, runs as u64];
            Ok(("rondel".into(), std::array::from_fn(|at| known.get(at).copied())))
        }
    }
}
