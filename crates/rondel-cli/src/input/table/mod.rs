//! Finds the sources in a table: its header, the two columns that matter, and any total row.
//!
//! A guess that could change a number is either refused, naming the flag that settles it,
//! or reported in a note.

mod column;
mod layout;
mod notation;
mod sheet;
mod total;

use std::collections::HashSet;
use std::io::Read;

use anyhow::Result;

use super::list::Sources;
use super::quote;
use column::{check_percents, read_numbers};
use layout::Table;
pub use notation::Decimal;
use notation::is_number;
use sheet::Row;
use total::{find_total, is_total};

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading a table")]
pub struct Options {
    /// The column of numbers: its title, or #2 for the second
    #[arg(long, value_name = "NAME", requires = "file")]
    pub column: Option<String>,
    /// The column of names: its title, or #1 for the first
    #[arg(long, value_name = "NAME", requires = "file")]
    pub name_column: Option<String>,
    /// The decimal mark, where the numbers leave it open
    #[arg(long, requires = "file")]
    pub decimal: Option<Decimal>,
    /// Treat a row that looks like a total as a source
    #[arg(long, requires = "file")]
    pub keep_total: bool,
}

pub fn read(bytes: impl Read + Send, options: &Options) -> Result<Sources> {
    let rows = sheet::read(bytes, options.decimal.is_some())?;
    let mut notes = Vec::new();
    let table = Table::new(&rows, options, &mut notes)?;
    let column = table.number_column(options)?;
    let name_column = table.name_column(options, column, &mut notes)?;

    let mut body: Vec<&Row> = table.body.iter().collect();
    let may_skip = !options.keep_total && body.len() > 1;
    if let Some(row) = body.pop_if(|row| may_skip && is_total(row) && !is_number(row.cell(column)))
    {
        notes.push(format!("skipped row {}, a total without a number", row.line));
    }
    let mut numbers = read_numbers(&body, column, options.decimal)?;
    if may_skip && let Some(total) = find_total(&body, &numbers, name_column, &mut notes)? {
        let line = body.remove(total).line;
        numbers.remove(total);
        notes.push(format!(
            "skipped row {line}, the total of the others; --keep-total makes it a source"
        ));
    }
    check_percents(&body, column, &numbers)?;

    let name =
        |(index, row): (usize, &&Row)| match name_column.map_or("", |column| row.cell(column)) {
            "" => index.to_string(),
            name => name.into(),
        };
    let names: Vec<String> = body.iter().enumerate().map(name).collect();
    let mut seen = HashSet::with_capacity(names.len());
    if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
        notes
            .push(format!("the name {} is repeated; each row is a source of its own", quote(name)));
    }
    let rows = body.iter().map(|row| row.line).collect();
    Ok(Sources { names, named: name_column.is_some(), numbers, rows, notes })
}

fn is_one_of(words: &str, cell: &str) -> bool {
    let cell = cell.trim().to_lowercase();
    words.split(',').any(|word| word == cell)
}
