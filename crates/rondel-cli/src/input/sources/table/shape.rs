//! Tells a table's rows apart: titles, then a header, then data, then lines of text.

use anyhow::{Result, bail, ensure};

use super::cells::{Row, SAMPLE, Skipped};
use crate::input::quote;
use crate::input::sources::Options;
use crate::input::sources::entries::Entries;
use crate::input::sources::words::{
    INDEX_TITLES, Label, NAME_TITLES, NUMBER_TITLES, is_figure, is_number, is_one_of,
};

pub struct Shape {
    pub header: Option<Row>,
    /// The first rows below it that are not comments. There is at least one.
    pub sample: Vec<Row>,
    /// The most cells that a row may have.
    pub width: usize,
    /// Whether every name starts with `#`, so that none of them is a comment.
    hashed: bool,
}

impl Shape {
    pub fn find(
        rows: impl Iterator<Item = Row>,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (header, sample) = match options.first_row {
            Some(first) => below_line(rows, first),
            None => below_titles(rows.take(2 * SAMPLE).collect(), options, notes)?,
        };
        Self::under(header, sample)
    }

    pub fn under(header: Option<Row>, mut sample: Vec<Row>) -> Result<Self> {
        let hashed = sample.iter().all(|row| row.hashed);
        sample.retain(|row| hashed || !is_comment(row));
        ensure!(!sample.is_empty(), "there are no rows of data; expected a number on each row");
        let width = header.as_ref().unwrap_or(&sample[0]).cells.len();
        Ok(Self { header, sample, width, hashed })
    }

    pub fn is_comment(&self, row: &Row) -> bool {
        !self.hashed && is_comment(row)
    }

    /// `#code` may be a row that was switched off, or a tag. `#1` is a name.
    pub fn may_be_comment(&self, row: &Row) -> bool {
        !self.hashed && row.hashed && !row.cell(0)[1..].starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether a row is a line of text, rather than data whose number is missing.
    pub fn is_remark(&self, row: &Row, numbers: usize, after_remark: bool) -> bool {
        let number = row.cell(numbers);
        // The comma in `Source: Office, 2024` is unlike those of the data.
        if row.spaced && !self.sample[0].spaced && is_year(number) && is_prose(row) {
            return true;
        }
        let set_apart = row.after_blank && !row.padded && row.text().contains(' ');
        let unlike_data = row.filled().count() == 1 && is_prose(row)
            || row.cells.len() != self.width
            || number.contains(' ');
        let has_number = is_figure(number) || row.filled().skip(1).any(is_number);
        unlike_data && !has_number && (after_remark || set_apart || is_prose(row))
    }

    /// The entries of a table that runs across: one row of numbers, perhaps under their names.
    pub fn across(&self, options: &Options, notes: &mut Vec<String>) -> Result<Option<Entries>> {
        let [row] = &self.sample[..] else { return Ok(None) };
        let name = |column| self.header.as_ref().map_or("", |header| header.cell(column));
        let titled = |column| {
            [NUMBER_TITLES, INDEX_TITLES, NAME_TITLES]
                .iter()
                .any(|titles| is_one_of(titles, name(column)))
        };
        // A first column without a title labels the row.
        let columns = usize::from(self.header.is_some() && name(0).is_empty())..self.width;
        let chosen = options.column.is_some() || options.name_column.is_some();
        let all_numbers =
            columns.clone().all(|column| is_figure(row.cell(column)) && !titled(column));
        if chosen || !all_numbers || columns.len() < 2 || row.cells.len() > self.width {
            return Ok(None);
        }
        notes.push(format!(
            "read the cells of row {} as the sources; {} chooses one instead",
            row.line,
            options.flag("column")
        ));
        let mut entries = Entries::new(self.header.is_some());
        for column in columns {
            entries.push(row.line, name(column), row.cell(column), Label::of(name(column)))?;
        }
        Ok(Some(entries))
    }
}

/// The header and the first data, when the user says where the data start.
fn below_line(rows: impl Iterator<Item = Row>, first: u32) -> (Option<Row>, Vec<Row>) {
    let (mut rows, mut above) = (rows.peekable(), Vec::new());
    // Only the nearest rows that are not data can be the header.
    while let Some(row) = rows.next_if(|row| row.line < first) {
        if !row.could_be_data() || has_titles(&row) {
            above.drain(..above.len().saturating_sub(SAMPLE));
            above.push(row);
        }
    }
    let sample: Vec<Row> = rows.take(SAMPLE).collect();
    let width = sample.first().map_or(0, |row| row.cells.len());
    above.retain(|row| row.cells.len() >= width);
    (above.pop(), sample)
}

/// The header and the first data, among the first rows.
fn below_titles(
    mut rows: Vec<Row>,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<(Option<Row>, Vec<Row>)> {
    let has_data = |row: &&Row| row.could_be_data() && !is_comment(row);
    let wide = rows.iter().filter(has_data).any(|row| row.cells.len() > 1);
    let data = rows.iter().position(|row| has_data(&row) && (row.cells.len() > 1 || !wide));
    let header = find_header(&rows, data.unwrap_or(rows.len()), options);
    let body = rows.split_off(header.map_or(data.unwrap_or(0), |header| header + 1));
    let header = header.and_then(|_| rows.pop());

    let (next, title) =
        (body.first(), rows.last().filter(|row| !is_prose(row) && !is_comment(row)));
    match (&header, next, title) {
        (Some(row @ Row { line, .. }), Some(_), _)
            if row.could_be_data() && !has_titles(row) && !row.cell(0).is_empty() =>
        {
            notes.push(format!(
                "read row {line} as the header; if it is data, pass --first-row {line}"
            ));
        }
        (None, Some(Row { line, after_blank: false, .. }), Some(title)) if title.padded => {
            let (row, name) = (title.line, quote(title.cell(0)));
            bail!(
                "row {row}: found no number beside {name}; if the row is a title, pass --first-row {line}"
            )
        }
        (None, Some(row @ Row { line, .. }), _)
            if row.cells.len() > 1 && row.filled().any(is_year) =>
        {
            let next = line + 1;
            notes.push(format!(
                "read row {line} as data; if it is the header, pass --first-row {next}"
            ));
        }
        _ => {}
    }
    let mut titles = Skipped::default();
    rows.into_iter().for_each(|row| titles.add(row));
    titles.note("a title", notes);
    Ok((header, body))
}

/// The header's place among `rows`, of which the one at `data` is the first that could be data.
fn find_header(rows: &[Row], data: usize, options: &Options) -> Option<usize> {
    // 1. A row that has a known title is the header, even below lines such as `Printed,2024`.
    let asked = [&options.column, &options.name_column].into_iter().flatten();
    let is_asked = |cell: &str| asked.clone().any(|title| super::columns::same_title(cell, title));
    let is_known = |row: &Row| {
        row.filled().any(|cell| is_one_of(NUMBER_TITLES, cell)) && !row.filled().any(is_number)
    };
    let width = rows.get(data).map_or(1, |row| row.filled().count());
    // A `#` may be the title of the first column.
    let is_comment =
        |row: &Row| is_comment(row) && (row.cell(0) != "#" || row.cells.len() != width);
    let known = rows.iter().enumerate().position(|(at, row)| {
        let in_place = row.cells.len() >= width.min(2) && (at <= data || 2 * at < rows.len());
        in_place && (row.filled().any(is_asked) || is_known(row) && !is_comment(row))
    });
    if known.is_some() {
        return known;
    }
    // 2. So is a row of numbers that cannot be data: years, or the 0, 1, 2 that pandas writes.
    if let [first, second, ..] = &rows[data.min(rows.len())..] {
        let counts =
            (0..).zip(first.filled()).all(|(count, cell): (u32, _)| cell.parse() == Ok(count));
        let unnamed = first.cell(0).is_empty() && !second.cell(0).is_empty();
        let over_text = unnamed || !second.filled().all(is_figure);
        if has_titles(first)
            || counts && over_text && first.cells.len() > 1
            || unnamed && first.filled().all(is_year)
        {
            return Some(data);
        }
    }
    // 3. So is a row of words over several columns of numbers, if no row above fills those columns.
    let is_over_numbers = |&at: &usize| {
        let (words, below) = (&rows[at], &rows[at + 1]);
        let numbers = || (0..below.cells.len()).filter(|&column| is_number(below.cell(column)));
        let fills = |row: &Row| numbers().all(|column| !row.cell(column).is_empty());
        numbers().count() > 1 && fills(words) && !rows[..at].iter().any(fills)
    };
    let words = (data..rows.len().saturating_sub(1)).find(|&at| !rows[at].could_be_data());
    if let Some(at) = words.filter(is_over_numbers).filter(|&at| !is_comment(&rows[at])) {
        return Some(at);
    }
    // 4. Otherwise it is the first row of the last paragraph that has a word for each column, so
    //    that a row with a word for its number is an error. Failing that, it leaves some blank.
    let wide = |at: &usize| rows[*at].cells.len() >= width.min(2) && !is_comment(&rows[*at]);
    let last = (0..data).rfind(wide)?;
    let paragraph = (0..=last).rfind(|&at| rows[at].after_blank).unwrap_or(0);
    (paragraph..last).filter(wide).find(|&at| rows[at].filled().count() >= width).or(Some(last))
}

/// Whether a row is like `party,2024`: a title for the names, over cells that are not weights.
fn has_titles(row: &Row) -> bool {
    row.filled().any(|cell| is_one_of(NAME_TITLES, cell))
        && row.filled().all(|cell| !is_number(cell) || is_year(cell))
}

fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

fn is_comment(row: &Row) -> bool {
    let after = row.cell(0).trim_start_matches('#');
    row.hashed && (after.is_empty() || after.starts_with(' ') || !row.could_be_data())
}

/// Whether a row has the marks or the length of a sentence, and so is no name.
fn is_prose(row: &Row) -> bool {
    let text = row.text();
    let marked = text.starts_with(['*', '†', '‡', '[', '(', '©']) || text.ends_with('.');
    marked || text.contains(':') || text.split_whitespace().count() >= 5
}
