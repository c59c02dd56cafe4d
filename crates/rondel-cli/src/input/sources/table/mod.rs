//! Reads a table in four steps: its [`separator`], its [`cells`], its [`shape`] and its [`columns`].
//! In [`markdown`], only the columns are left to choose.
//!
//! Every choice is made from the first rows. The rest stream past, and only two cells of each are kept.

pub mod cells;
pub mod columns;
mod markdown;
mod separator;
mod shape;

use anyhow::{Result, anyhow};

use super::entries::Entries;
use super::words::{Label, unit};
use super::{Meaning, Options};
use crate::input::quote;
use cells::{Row, SAMPLE, Separator, Skipped};
use columns::Columns;
use shape::Shape;

pub fn read(text: &str, options: &Options, notes: &mut Vec<String>) -> Result<Entries> {
    let (shape, rows): (Shape, Box<dyn Iterator<Item = Row>>);
    let mut separator = Separator::None;
    if let Some((header, body)) = markdown::table(text, options, notes)? {
        shape = Shape::under(Some(header), body.iter().take(SAMPLE).cloned().collect())?;
        rows = Box::new(body.into_iter());
    } else {
        separator = separator::choose(text, options)?;
        shape = Shape::find(cells::rows(text, separator, options.last_row), options, notes)?;
        rows = Box::new(cells::rows(text, separator, options.last_row));
    }
    let mut entries = match shape.across(options, notes)? {
        Some(entries) => entries,
        None => {
            let columns = Columns::choose(shape.header.as_ref(), &shape.sample, options, notes)?;
            let body = rows.skip_while(|row| row.line < shape.sample[0].line);
            let are_words = matches!(separator, Separator::Spaces | Separator::Words);
            down(body, &shape, &columns, are_words.then_some(options.meaning), notes)?
        }
    };
    entries.tabular = true;
    Ok(entries)
}

/// An entry for each row, up to the first that has no place in the table.
///
/// Where spaces part the cells, they part `3 billion` too. `spaced` is then what the numbers mean.
fn down(
    body: impl Iterator<Item = Row>,
    shape: &Shape,
    columns: &Columns,
    spaced: Option<Meaning>,
    notes: &mut Vec<String>,
) -> Result<Entries> {
    let mut entries = Entries::new(columns.names.is_some());
    let (mut comments, mut remarks) = (Skipped::default(), Skipped::default());
    // In `3 A` and `1 B`, the letters are names.
    let is_name = |word: &str| columns.names == Some(columns.numbers + 1) && word.len() == 1;
    let unit_of = |row: &Row| {
        unit(row.cell(columns.numbers + 1)).filter(|it| !is_name(it)).map(str::to_lowercase)
    };
    let has_names_there = columns.names == Some(columns.numbers + 1)
        && shape.sample.iter().any(|row| unit_of(row).is_none());
    // A unit does no harm if every row has the same one, and only proportions count.
    let harmless = unit_of(&shape.sample[0]).filter(|_| spaced != Some(Meaning::Size));
    for row in body {
        let (line, first, number) = (row.line, row.cell(0), row.cell(columns.numbers));
        let fault = if row.unclosed {
            "a quotation mark is never closed".into()
        } else if shape.is_comment(&row) {
            comments.add(row);
            continue;
        } else if entries.len() > 0 && shape.is_remark(&row, columns.numbers, remarks.count > 0) {
            remarks.add(row);
            continue;
        } else if let Some(Row { line, .. }) = &remarks.first {
            format!(
                "found data below the text in row {line}; pass --first-row or --last-row to choose the rows"
            )
        } else if shape.may_be_comment(&row) {
            format!(
                "{} could be a name or a comment; put it in quotation marks, or a space after the #",
                quote(first)
            )
        } else if row.cells.len() > shape.width {
            let (extra, width) = (quote(row.cell(row.cells.len() - 1)), shape.width);
            format!(
                "found an extra cell, {extra}; expected {width} cells, and quotation marks around any that holds the separator"
            )
        } else if spaced.is_some() && !has_names_there && unit_of(&row) != harmless {
            let amount = quote(format!("{number} {}", row.cell(columns.numbers + 1)).trim_end());
            format!(
                "{amount} has a unit of its own; expected bare numbers, or suffixes such as 300M and 3B"
            )
        } else {
            // A total may be labelled in the column of names, or in the first.
            let name = columns.name(&row);
            let blank = if name.is_empty() && entries.named { Label::Blank } else { Label::Source };
            entries.push(line, name, number, blank.max(Label::of(name)).max(Label::of(first)))?;
            continue;
        };
        entries.stop = Some(anyhow!("row {line}: {fault}"));
        break;
    }
    comments.note("a comment", notes);
    remarks.note("text below the table", notes);
    Ok(entries)
}
