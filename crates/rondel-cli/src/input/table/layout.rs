//! Finds a table's header, its column of numbers and its column of names.

use anyhow::{Context, Result, bail, ensure};

use super::notation::is_number;
use super::sheet::{Row, SAMPLE};
use super::{Options, is_one_of};
use crate::input::quote;

const NUMBER_TITLES: &str = "weight,weights,period,periods,votes,share,shares";
const NAME_TITLES: &str = "name,names,source,party,dataset,worker,label";
const INDEX_TITLES: &str = "#,id,index,no,no.,nr,row";
const MISSING: &str = "n/a,#n/a,na,nan,null,none,inf,infinity,-,–,—,?,tbd";

fn same_title(cell: &str, title: &str) -> bool {
    cell.trim().to_lowercase() == title.trim().to_lowercase()
}

/// The first cell that could be a year, and so a title although it is a number.
fn year(row: &Row) -> Option<&String> {
    row.cells.iter().find(|cell| cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year)))
}

pub struct Table<'a> {
    header: Option<&'a Row>,
    pub body: &'a [Row],
    width: usize,
}

impl<'a> Table<'a> {
    pub fn new(rows: &'a [Row], options: &Options, notes: &mut Vec<String>) -> Result<Self> {
        let top = &rows[..rows.len().min(SAMPLE)];
        // Titles are the rows before the first that has a second cell.
        let first = top.iter().position(|row| row.cells.len() > 1).unwrap_or(0);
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
            let years = has(row, &|cell| is_one_of(NAME_TITLES, cell)) && year(row).is_some();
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
            && body[0].cells.len() > 1
            && let Some(year) = year(&body[0])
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

    pub fn number_column(&self, options: &Options) -> Result<usize> {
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
                let years = year(&self.body[0]).filter(|_| self.header.is_none());
                let hint = years.map_or(hint.into(), |year| format!(", such as --column {year}"));
                bail!(
                    "several columns hold numbers: {}; choose one with --column{hint}",
                    self.list(several.iter().copied())
                )
            }
        }
    }

    pub fn name_column(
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
