//! Chooses the column of numbers and the column of names.

use anyhow::{Context, Result, bail};

use super::cells::Row;
use crate::input::quote;
use crate::input::sources::words::{
    INDEX_TITLES, NAME_TITLES, NUMBER_TITLES, is_figure, is_number, is_one_of, is_placeholder,
};
use crate::input::sources::{Meaning, Options};

pub struct Columns {
    pub numbers: usize,
    pub names: Option<usize>,
    /// Whether each name ends with a colon, as in `web: 3`.
    colons: bool,
}

impl Columns {
    /// `sample` has the first rows of data, and is not empty. No column is guessed for the names.
    pub fn of_numbers(
        header: Option<&Row>,
        sample: &[Row],
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let table = Table::new(header, sample);
        let find =
            |title: &Option<String>| title.as_deref().map(|title| table.find(title)).transpose();
        let (numbers, names) = (find(&options.column)?, find(&options.name_column)?);
        let numbers = numbers.map_or_else(|| table.numbers(names, options, notes), Ok)?;
        Ok(Self { numbers, names, colons: false })
    }

    /// The same, with the names too.
    pub fn choose(
        header: Option<&Row>,
        sample: &[Row],
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let Self { numbers, names, .. } = Self::of_numbers(header, sample, options, notes)?;
        let table = Table::new(header, sample);
        let names = names.or_else(|| table.names(numbers, notes));
        let colons = names.is_some_and(|names| table.cells(names).all(|name| name.ends_with(':')));
        Ok(Self { numbers, names, colons })
    }

    pub fn name<'a>(&self, row: &'a Row) -> &'a str {
        let name = self.names.map_or("", |names| row.cell(names));
        name.strip_suffix(':').filter(|_| self.colons).unwrap_or(name)
    }
}

pub fn same_title(cell: &str, title: &str) -> bool {
    cell.trim().to_lowercase() == title.trim().to_lowercase()
}

struct Table<'a> {
    header: Option<&'a Row>,
    sample: &'a [Row],
    width: usize,
}

impl<'a> Table<'a> {
    fn new(header: Option<&'a Row>, sample: &'a [Row]) -> Self {
        Self { header, sample, width: header.unwrap_or(&sample[0]).cells.len() }
    }

    /// The only column that could be meant.
    fn numbers(
        &self,
        names: Option<usize>,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<usize> {
        let titled = |column| is_one_of(NUMBER_TITLES, self.title(column));
        let could_be = |&column: &usize| {
            Some(column) != names
                && !self.labels_rows(column)
                && (titled(column) || self.mostly(column, is_figure))
        };
        let all: Vec<usize> = (0..self.width).filter(could_be).collect();
        // Beside a column that is called "weight", cells such as `3 GB` or `7B` only describe.
        let is_bare = |cell: &str| {
            is_number(cell) && !cell.ends_with(char::is_alphabetic) && !cell.contains('/')
                || is_placeholder(cell)
        };
        let plain: Vec<usize> = all
            .iter()
            .copied()
            .filter(|&column| titled(column) || self.mostly(column, is_bare))
            .collect();
        let flag = options.flag("column");
        match (&all[..], &plain[..]) {
            // Reading the last column names the first cell that is wrong.
            ([], _) => Ok(self.width - 1),
            (&[column], _)
                if column == 0 && self.width > 2 && !titled(0) && self.counts_rows(0, 1) =>
            {
                bail!(
                    "the only column of numbers, {}, counts the rows; pass it to {flag} if it is meant",
                    self.list([0])
                )
            }
            (&[column], _) => Ok(column),
            (_, &[column]) if titled(column) && options.meaning != Meaning::Size => {
                notes.push(format!(
                    "took the numbers from column {}; {flag} chooses another",
                    self.list([column])
                ));
                Ok(column)
            }
            (several, _) => bail!(
                "several columns hold numbers: {}; choose one with {flag}",
                self.list(several.iter().copied())
            ),
        }
    }

    fn names(&self, numbers: usize, notes: &mut Vec<String>) -> Option<usize> {
        let others = || (0..self.width).filter(|&column| column != numbers);
        let titled = |titles| others().find(|&column| is_one_of(titles, self.title(column)));
        if let Some(column) = titled(&["name"][..]).or_else(|| titled(NAME_TITLES)) {
            return Some(column);
        }
        let is_text = |&column: &usize| {
            self.cells(column).next().is_some() && !self.mostly(column, is_figure)
        };
        let texts: Vec<usize> = others().filter(is_text).collect();
        if texts.len() > 1 {
            notes.push(format!(
                "took the names from column {}; --name-column chooses another",
                self.list([texts[0]])
            ));
        }
        // Names such as `7B` or `2020 census` are figures, but they come first.
        let leading = || {
            (numbers > 0 && self.mostly(0, |cell| cell.ends_with(char::is_alphabetic))).then_some(0)
        };
        texts.first().copied().or_else(|| titled(INDEX_TITLES)).or_else(leading)
    }

    fn title(&self, column: usize) -> &str {
        self.header.map_or("", |header| header.cell(column))
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Whether a column has cells, and at least half of them pass `test`.
    fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let passing = self.cells(column).filter(|cell| test(cell)).count();
        passing > 0 && 2 * passing >= self.cells(column).count()
    }

    /// Whether a column names or numbers the rows: by its title, or as the untitled one of pandas.
    fn labels_rows(&self, column: usize) -> bool {
        let title = self.title(column);
        is_one_of(NAME_TITLES, title)
            || is_one_of(INDEX_TITLES, title)
            || self.header.is_some() && title.is_empty() && self.counts_rows(column, 0)
    }

    fn counts_rows(&self, column: usize, from: u64) -> bool {
        (from..).zip(self.cells(column)).all(|(count, cell)| cell.parse() == Ok(count))
    }

    fn find(&self, title: &str) -> Result<usize> {
        let place =
            title.strip_prefix('#').and_then(|place| place.parse::<usize>().ok()?.checked_sub(1));
        let mut found = (0..self.width).filter(|&column| same_title(self.title(column), title));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                bail!(
                    "several columns are called {}; pass '#{}' or '#{}'",
                    quote(title),
                    first + 1,
                    second + 1
                )
            }
            (Some(column), None) => Ok(column),
            _ => place.filter(|&column| column < self.width).with_context(|| {
                format!(
                    "there is no column {}; expected one of {}",
                    quote(title),
                    self.list(0..self.width)
                )
            }),
        }
    }

    /// Columns as a flag would name them.
    fn list(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let label = |column: usize| match self.title(column) {
            "" => format!("\"#{}\"", column + 1),
            title => quote(title),
        };
        columns.into_iter().take(20).map(label).collect::<Vec<_>>().join(", ")
    }
}
