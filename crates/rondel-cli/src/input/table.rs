//! Finds the sources in a table: its header, the two columns that matter, and any total row.
//!
//! A guess that could change a number is either refused, naming the flag that settles it,
//! or reported in a note.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use rondel::Weights;

use super::list::Sources;
use super::notation::{Decimal, estimate, is_number};
use super::quote;
use super::sheet::{self, Row, SAMPLE};

const NUMBER_TITLES: &str = "weight,weights,period,periods,votes,share,shares";
const NAME_TITLES: &str = "name,names,source,party,dataset,worker,label";
const INDEX_TITLES: &str = "#,id,index,no,no.,nr,row";
const MISSING: &str = "n/a,#n/a,na,nan,null,none,inf,infinity,-,–,—,?,tbd";
const TOTALS: &str = "total,totals,grand total,subtotal,sum,summe,gesamt,insgesamt,totale,totaal,somme,suma,razem,итого,合计,合計";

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

fn same_title(cell: &str, title: &str) -> bool {
    cell.trim().to_lowercase() == title.trim().to_lowercase()
}

fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

fn is_total(row: &Row) -> bool {
    let labels = row.cells.iter().filter(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()));
    labels.take(2).any(|cell| {
        is_one_of(TOTALS, cell.trim_end_matches(':')) || cell.to_lowercase().starts_with("total ")
    })
}

struct Table<'a> {
    header: Option<&'a Row>,
    body: &'a [Row],
    width: usize,
}

impl<'a> Table<'a> {
    fn new(rows: &'a [Row], options: &Options, notes: &mut Vec<String>) -> Result<Self> {
        let top = &rows[..rows.len().min(SAMPLE)];
        // Titles are the rows before the first that has a second cell.
        let first = top.iter().position(|row| row.cells.len() > 1);
        let first = first
            .or_else(|| {
                Some(top.iter().position(|row| is_number(row.cell(0)))?.min(1).saturating_sub(1))
            })
            .unwrap_or(0);
        let has = |row: &Row, test: &dyn Fn(&str) -> bool| row.cells.iter().any(|cell| test(cell));
        let asked = |cell: &str| {
            [&options.column, &options.name_column]
                .into_iter()
                .flatten()
                .any(|title| same_title(cell, title))
        };
        let titled = |row: &Row| {
            has(row, &asked)
                || has(row, &|cell| is_one_of(NUMBER_TITLES, cell)) && !has(row, &is_number)
        };
        let like_data = |cell: &str| {
            is_number(cell)
                || is_one_of(MISSING, cell)
                || cell.starts_with(|c: char| c.is_ascii_digit())
        };
        let like_header = |row: &Row| {
            let years = has(row, &|cell| is_one_of(NAME_TITLES, cell)) && has(row, &is_year);
            years || !has(row, &like_data)
        };
        let header = (first..top.len())
            .find(|&at| titled(&top[at]))
            .or_else(|| top.get(first).is_some_and(like_header).then_some(first));

        let (above, body) = rows.split_at(header.map_or(first, |header| header + 1));
        ensure!(!body.is_empty(), "there are no rows of data; expected a number on each row");
        let mut titles = above[..header.unwrap_or(first)].iter();
        if let Some(row) = titles.find(|row| header.is_none() || has(row, &is_number)) {
            notes.push(format!(
                "skipped row {}, {}, as a title",
                row.line,
                quote(&row.cells.join(" "))
            ));
        }
        let header = header.map(|header| &rows[header]);
        if header.is_none()
            && let Some(year) =
                body[0].cells.iter().find(|cell| is_year(cell)).filter(|_| body[0].cells.len() > 1)
        {
            notes.push(format!(
                "read row {} as data; if it is the header, pass --column {year}",
                body[0].line
            ));
        }

        let model = header.unwrap_or(&body[0]);
        let width = model.cells.len();
        if let Some(row) = body.iter().find(|row| row.cells.len() > width) {
            bail!(
                "row {}: found an extra cell, {}; expected {width} cells as in row {}, and quotation marks around any cell that holds the separator",
                row.line,
                quote(row.cell(row.cells.len() - 1)),
                model.line,
            );
        }
        Ok(Self { header, body, width })
    }

    fn title(&self, column: usize) -> &str {
        self.header.map_or("", |header| header.cell(column))
    }

    /// Columns as a flag would name them.
    fn list(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let label = |column: usize| match self.title(column) {
            "" => format!("\"#{}\"", column + 1),
            title => quote(title),
        };
        columns.into_iter().take(20).map(label).collect::<Vec<_>>().join(", ")
    }

    fn find(&self, title: &str) -> Result<usize> {
        let place =
            title.strip_prefix('#').and_then(|place| place.parse::<usize>().ok()?.checked_sub(1));
        match (0..self.width)
            .filter(|&column| same_title(self.title(column), title))
            .collect::<Vec<_>>()[..]
        {
            [column] => Ok(column),
            [first, second, ..] => bail!(
                "several columns are called {}; pass '#{}' or '#{}'",
                quote(title),
                first + 1,
                second + 1
            ),
            [] => place.filter(|&column| column < self.width).with_context(|| {
                format!(
                    "there is no column {}; expected one of {}",
                    quote(title),
                    self.list(0..self.width)
                )
            }),
        }
    }

    /// Whether at least half of a column's first filled cells are numbers. `None` if it has none.
    fn is_numeric(&self, column: usize) -> Option<bool> {
        let cells = self
            .body
            .iter()
            .take(SAMPLE)
            .map(|row| row.cell(column))
            .filter(|cell| !cell.is_empty());
        let votes: Vec<bool> =
            cells.map(|cell| is_number(cell) || is_one_of(MISSING, cell)).collect();
        (!votes.is_empty())
            .then(|| 2 * votes.iter().filter(|&&number| number).count() >= votes.len())
    }

    fn number_column(&self, options: &Options) -> Result<usize> {
        if let Some(title) = &options.column {
            return self.find(title);
        }
        let names = options.name_column.as_deref().map(|title| self.find(title)).transpose()?;
        let is_label = |column| {
            let title = self.title(column);
            let counts_rows = || {
                (0..)
                    .zip(self.body)
                    .all(|(index, row): (u64, _)| row.cell(column).parse() == Ok(index))
            };
            let unnamed_index = self.header.is_some() && title.is_empty() && counts_rows();
            Some(column) == names
                || is_one_of(NAME_TITLES, title)
                || is_one_of(INDEX_TITLES, title)
                || unnamed_index
        };
        let could_be = |&column: &usize| {
            !is_label(column)
                && (is_one_of(NUMBER_TITLES, self.title(column))
                    || self.is_numeric(column) == Some(true))
        };
        match &(0..self.width).filter(could_be).collect::<Vec<_>>()[..] {
            // Reading the last column names the first cell that is wrong.
            [] => Ok(self.width - 1),
            [column] => Ok(*column),
            several => {
                let hint = if self.header.is_none() && self.width == 2 {
                    ", or --decimal if each row is one number"
                } else {
                    ""
                };
                let years = self
                    .header
                    .is_none()
                    .then(|| self.body[0].cells.iter().find(|cell| is_year(cell)))
                    .flatten();
                let hint = years.map_or(hint.into(), |year| format!(", such as --column {year}"));
                bail!(
                    "several columns hold numbers: {}; choose one with --column{hint}",
                    self.list(several.iter().copied())
                )
            }
        }
    }

    fn name_column(
        &self,
        options: &Options,
        numbers: usize,
        notes: &mut Vec<String>,
    ) -> Result<Option<usize>> {
        if let Some(title) = &options.name_column {
            return self.find(title).map(Some);
        }
        let others = || (0..self.width).filter(|&column| column != numbers);
        let titled = |titles| others().find(|&column| is_one_of(titles, self.title(column)));
        if let Some(column) = titled("name").or_else(|| titled(NAME_TITLES)) {
            return Ok(Some(column));
        }
        let texts: Vec<usize> =
            others().filter(|&column| self.is_numeric(column) == Some(false)).collect();
        if texts.len() > 1 {
            notes.push(format!(
                "took the names from column {}; --name-column chooses another",
                self.list([texts[0]])
            ));
        }
        Ok(texts.first().copied().or_else(|| titled(INDEX_TITLES)))
    }
}

/// A column's cells as plain numbers, in the one style that fits them all.
fn read_numbers(body: &[&Row], column: usize, decimal: Option<Decimal>) -> Result<Vec<String>> {
    let read = |style: Decimal| -> Result<Vec<String>, &Row> {
        body.iter().map(|&row| style.read(row.cell(column)).ok_or(row)).collect()
    };
    let found = |row: &Row| match row.cell(column) {
        "" => format!(
            "row {}: found an empty cell beside {}",
            row.line,
            quote(row.cells.concat().as_str())
        ),
        cell => format!("row {}: found {}", row.line, quote(cell)),
    };
    let (point, comma) = (decimal.unwrap_or(Decimal::Point), decimal.unwrap_or(Decimal::Comma));
    match (read(point), read(comma)) {
        (Ok(numbers), Err(_)) | (Err(_), Ok(numbers)) => Ok(numbers),
        (Ok(point), Ok(comma)) => match (0..body.len()).find(|&at| point[at] != comma[at]) {
            Some(at) if Weights::parse(&point).ok() != Weights::parse(&comma).ok() => bail!(
                "{}, which is {} with --decimal point but {} with --decimal comma; pass one of them",
                found(body[at]),
                point[at],
                comma[at],
            ),
            _ => Ok(point),
        },
        (Err(first), Err(second)) => {
            if let Some(row) = body.iter().find(|row| !is_number(row.cell(column))) {
                bail!("{}; expected a number", found(row));
            }
            ensure!(
                decimal.is_none(),
                "{}; expected a number with the mark that --decimal gives",
                found(first)
            );
            bail!(
                "{}, with a decimal comma, but row {} has {}, with a decimal point; expected one style in the column",
                found(first),
                second.line,
                quote(second.cell(column)),
            )
        }
    }
}

/// In `50%, 30, 20%` the 30 may be 30% or 3000%.
fn check_percents(body: &[&Row], column: usize, numbers: &[String]) -> Result<()> {
    let first = |percent| {
        numbers
            .iter()
            .position(|number| number.ends_with('%') == percent && estimate(number).0 != 0.0)
    };
    if let (Some(with), Some(without)) = (first(true), first(false)) {
        bail!(
            "row {}: found {}, but row {} has {}; expected a percent sign on every number or on none",
            body[without].line,
            quote(body[without].cell(column)),
            body[with].line,
            quote(body[with].cell(column)),
        );
    }
    Ok(())
}

/// The row that is labelled as a total, or is last and has no name, if it is the others' sum.
fn find_total(
    body: &[&Row],
    numbers: &[String],
    names: Option<usize>,
    notes: &mut Vec<String>,
) -> Result<Option<usize>> {
    let estimates: Vec<(f64, f64)> = numbers.iter().map(|number| estimate(number)).collect();
    let sum: f64 = estimates.iter().map(|&(value, _)| value).sum();
    // Each cell may have been rounded by half of its last digit.
    let rounding = estimates.iter().map(|&(_, unit)| unit).fold(f64::INFINITY, f64::min)
        * body.len() as f64
        / 2.0;
    let is_sum = |at: usize, slack: f64| (sum - 2.0 * estimates[at].0).abs() <= slack + sum * 1e-12;

    let last = body.len() - 1;
    let labelled: Vec<usize> = (0..body.len()).filter(|&at| is_total(body[at])).collect();
    if let Some(&at) = labelled.iter().rfind(|&&at| is_sum(at, rounding.min(sum / 50.0))) {
        return Ok(Some(at));
    }
    if let Some(&at) = labelled.last() {
        let (line, value) = (body[at].line, &numbers[at]);
        ensure!(
            at < last,
            "row {line} is labelled as a total, but {value} is not the sum of the others; remove it, or pass --keep-total"
        );
        notes.push(format!("kept row {line} as a source: it is labelled as a total, but is not the sum of the others"));
    } else if last >= 2 && sum > 0.0 && is_sum(last, 0.0) {
        if names.is_some_and(|names| body[last].cell(names).is_empty()) {
            return Ok(Some(last));
        }
        // Among small numbers, such as 1, 1, 2, it is chance.
        if estimates[last].0 >= 100.0 * estimates[last].1 {
            notes.push(format!("kept row {} as a source, though it is the sum of the others; remove it if it is a total", body[last].line));
        }
    }
    Ok(None)
}
