//! Reads a table in four steps: its [`separator`], its [`cells`], its [`shape`] and its [`columns`].
//!
//! Every choice is made from the first rows. The rest stream past, and only two cells of each are kept.

pub mod cells;
pub mod columns;
mod separator;
mod shape;

use anyhow::{Result, anyhow};

use super::words::Label;
use super::{Entries, Options};
use crate::input::quote;
use cells::Row;
use columns::Columns;
use shape::Shape;

/// How many rows are looked at to make each choice.
pub const SAMPLE: usize = 100;

pub fn read(text: &str, options: &Options, notes: &mut Vec<String>) -> Result<Entries> {
    let separator = separator::choose(text, options)?;
    let rows = || cells::rows(text, separator, options.last_row);
    let shape = Shape::new(rows(), options, notes)?;
    let mut entries = match shape.across(options, notes)? {
        Some(entries) => entries,
        None => {
            let columns = Columns::choose(shape.header.as_ref(), &shape.sample, options, notes)?;
            let body = rows().skip_while(|row| row.line < shape.sample[0].line);
            down(body, &shape, &columns, notes)?
        }
    };
    entries.tabular = true;
    Ok(entries)
}

/// An entry for each row, up to the first that has no place in the table.
fn down(
    body: impl Iterator<Item = Row>,
    shape: &Shape,
    columns: &Columns,
    notes: &mut Vec<String>,
) -> Result<Entries> {
    let mut entries = Entries::new(columns.names.is_some());
    let (mut comments, mut remarks) = (Skipped::default(), Skipped::default());
    for row in body {
        let line = row.line;
        let fault = if row.unclosed {
            "a quotation mark is never closed".into()
        } else if shape.is_comment(&row) {
            comments.add(row);
            continue;
        } else if entries.len() > 0 && shape.is_remark(&row, columns.numbers, remarks.count > 0) {
            remarks.add(row);
            continue;
        } else if let Some(remark) = &remarks.first {
            format!(
                "found data below the text in row {}; pass --first-row or --last-row to choose the rows",
                remark.line
            )
        } else if shape.may_be_comment(&row) {
            format!(
                "{} could be a name or a comment; put it in quotation marks, or a space after the #",
                quote(row.cell(0))
            )
        } else if row.cells.len() > shape.width {
            format!(
                "found an extra cell, {}; expected {} cells, and quotation marks around any that holds the separator",
                quote(row.cell(row.cells.len() - 1)),
                shape.width,
            )
        } else {
            entries.push(
                line,
                columns.name(&row),
                row.cell(columns.numbers),
                label(&row, columns),
            )?;
            continue;
        };
        entries.stop = Some(anyhow!("row {line}: {fault}"));
        break;
    }
    comments.note("a comment", notes);
    remarks.note("text below the table", notes);
    Ok(entries)
}

/// A total may be labelled in the column of names, or in the first.
fn label(row: &Row, columns: &Columns) -> Label {
    let first = if columns.names == Some(0) { Label::Source } else { Label::of(row.cell(0)) };
    match columns.names.map(|_| columns.name(row)) {
        Some("") => first.max(Label::Perhaps),
        Some(name) => first.max(Label::of(name)),
        None => first,
    }
}

/// Rows of one kind that are not data, for a note.
#[derive(Default)]
struct Skipped {
    first: Option<Row>,
    count: usize,
}

impl Skipped {
    fn add(&mut self, row: Row) {
        self.first.get_or_insert(row);
        self.count += 1;
    }

    fn note(self, kind: &str, notes: &mut Vec<String>) {
        if let Some(row) = self.first {
            let more = if self.count > 1 {
                format!(", and {} more", self.count - 1)
            } else {
                String::new()
            };
            notes.push(format!(
                "skipped row {}, {}, as {kind}{more}",
                row.line,
                quote(&row.text())
            ));
        }
    }
}
