//! Reads a table in four steps: its [`separator`], its [`cells`], its [`shape`] and its [`columns`].
//!
//! Every choice is made from the first rows. The rest stream past, and only two cells of each are kept.

pub mod cells;
pub mod columns;
mod separator;
mod shape;

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail};

use super::entries::Entries;
use super::words::{Label, is_figure, unit};
use super::{Meaning, Options};
use crate::input::quote;
use cells::{Row, Separator, Skipped};
use columns::Columns;
use shape::Shape;

pub fn read(text: &str, options: &Options, notes: &mut Vec<String>) -> Result<Entries> {
    let separator = separator::choose(text, options)?;
    let rows = || cells::rows(text, separator, options.last_row);
    let shape = Shape::new(rows(), options, notes)?;
    let mut entries = match shape.across(options, notes)? {
        Some(entries) => entries,
        None => {
            let columns = Columns::choose(shape.header.as_ref(), &shape.sample, options, notes)?;
            let body = || rows().skip_while(|row| row.line < shape.sample[0].line);
            let entries = down(body(), &shape, &columns, notes)?;
            if matches!(separator, Separator::Spaces | Separator::Words) {
                check_units(
                    body().take_while(|row| row.line <= entries.last_row()),
                    &columns,
                    options,
                )?;
            }
            entries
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
        } else if row.ambiguous {
            "the bar at either end could mark an empty cell; give the row the header's outer bars"
                .into()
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

/// Spaces part `3 billion` into a number and a word. That does no harm only if every row has the
/// same word, and only proportions count.
fn check_units(
    rows: impl Iterator<Item = Row>,
    columns: &Columns,
    options: &Options,
) -> Result<()> {
    let (number, word) = (columns.numbers, columns.numbers + 1);
    // In `3 A`, `2 B` and `1 days`, the words are names. Then they are units only if all could be.
    let are_names = columns.names == Some(word);
    let (mut units, mut example) = (HashSet::new(), None);
    for row in rows.filter(|row| is_figure(row.cell(number))) {
        let unit = unit(row.cell(word)).filter(|unit| !are_names || unit.len() > 1);
        if unit.is_some() && example.is_none() {
            example = Some((row.line, format!("{} {}", row.cell(number), row.cell(word))));
        }
        units.insert(unit.map(str::to_lowercase));
    }
    let harmless = units.len() == 1 && options.meaning != Meaning::Size;
    if let Some((line, amount)) = example
        && !harmless
        && !(are_names && units.contains(&None))
    {
        bail!(
            "row {line}: {} has a unit; expected bare numbers, or suffixes such as 300M and 3B",
            quote(&amount)
        );
    }
    Ok(())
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
