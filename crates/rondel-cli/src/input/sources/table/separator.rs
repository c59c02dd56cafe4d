//! Finds what separates a table's cells, by trying each candidate on its first rows.
//!
//! A tab, a semicolon or a bar is rarely there for another reason, so the first that leaves numbers
//! in most rows is taken. So is a comma, unless every comma could be part of a number. Otherwise
//! the candidate that fits best wins, and if that could be such a comma, the table is ambiguous.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::cells::{self, Row, SAMPLE, Separator};
use crate::input::quote;
use crate::input::sources::Options;
use crate::input::sources::words::{is_amount, is_number, is_number_with, without_footnote};

const COMMA: Separator = Separator::Byte(b',');
const FIRM: [Separator; 4] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), Separator::Byte(b'|'), COMMA];
const LOOSE: [Separator; 5] = [
    Separator::None,
    Separator::Byte(b':'),
    Separator::Byte(b'='),
    Separator::Spaces,
    Separator::Words,
];

/// How well a separator suits the first rows. The fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Rows that it splits into cells of which one is a number.
    numbered: usize,
    /// Rows, a header too, that have as many cells as the first of those.
    aligned: usize,
    /// Rows that it splits at all. This only chooses which error a table without numbers gets.
    split: usize,
}

pub fn choose(text: &str, options: &Options) -> Result<Separator> {
    if let Some(byte) = cells::declared(text) {
        return Ok(if byte == b' ' { Separator::Spaces } else { Separator::Byte(byte) });
    }
    // The header just above the first row of data is evidence too.
    let sample = |separator| -> Vec<Row> {
        let rows = cells::rows(text, separator, options.last_row);
        rows.filter(|row| row.line + 1 >= options.first_row.unwrap_or(0)).take(SAMPLE).collect()
    };
    let fitted = |separator| (separator, fit(&sample(separator), separator));
    let (firm, loose) = (FIRM.map(fitted), LOOSE.map(fitted));
    let best = |all: &[(Separator, Fit)], key: fn(Fit) -> (usize, usize)| {
        *all.iter().rev().max_by_key(|&&(_, fit)| key(fit)).expect("there are candidates")
    };
    let most = firm.iter().chain(&loose).map(|(_, fit)| fit.numbered).max().unwrap_or(0);
    if most == 0 {
        return Ok(best(&firm, |fit| (fit.split, 0)).0);
    }

    let lines = sample(Separator::None);
    let doubt = comma_in_number(&lines, options).filter(|_| !is_quoted(text, &lines));
    let sure = |separator| separator != COMMA || doubt.is_none();
    if let Some(&(separator, _)) =
        firm.iter().find(|&&(it, fit)| sure(it) && 2 * fit.numbered >= most)
    {
        return Ok(separator);
    }
    let ((separator, fit), (_, comma)) = (best(&loose, |fit| (fit.numbered, fit.aligned)), firm[3]);
    match doubt {
        _ if options.decimal.is_some() => Ok(separator),
        Some(row) if (comma.numbered, comma.aligned) >= (fit.numbered, fit.aligned) => {
            if separator == Separator::None && options.column.is_some() {
                return Ok(COMMA);
            }
            bail!(
                "row {}: the comma in {} could be part of a number or end a cell; pass --decimal if it is part of a number, or else add a header",
                row.line,
                quote(row.cell(0)),
            )
        }
        _ if separator == Separator::None
            && has_spaced_columns(&sample(Separator::Spaces), options) =>
        {
            Ok(Separator::Spaces)
        }
        _ => Ok(separator),
    }
}

fn has_number(row: &Row) -> bool {
    row.filled().any(|cell| is_number(without_footnote(cell)))
}

fn fit(rows: &[Row], separator: Separator) -> Fit {
    let split = || rows.iter().filter(|row| separator == Separator::None || row.cells.len() > 1);
    // A cell such as `6 GB` cannot be read, but it is whole, and splitting it would hide that.
    let has_amount = |row: &Row| FIRM.contains(&separator) && row.filled().any(is_amount);
    let numbered = || split().filter(|row| has_number(row) || has_amount(row));
    let width = numbered().next().map(|row| row.cells.len());
    let aligned = rows.iter().filter(|row| Some(row.cells.len()) == width).count();
    Fit { numbered: numbered().count(), aligned, split: split().count() }
}

/// A line such as `Red 340,100`, unless another shows that commas separate cells.
fn comma_in_number<'a>(lines: &'a [Row], options: &Options) -> Option<&'a Row> {
    let words = |line: &'a Row| line.cell(0).split([' ', '\t', ':', '=']);
    let in_number = |word: &str| {
        let word = without_footnote(word);
        options.decimal.map_or(is_number(word), |decimal| is_number_with(word, decimal))
    };
    // A comma at the end of a word may be that of a title.
    let separates = |word: &str| word.trim_end_matches(',').contains(',') && !in_number(word);
    let doubtful = || {
        lines.iter().filter(|line| words(line).any(|word| word.contains(',') && in_number(word)))
    };
    // In `Ward 1,500` and `Ward 2,300`, the names need their numbers to differ.
    let stems: HashSet<_> =
        doubtful().map(|line| line.cell(0).rsplit_once(' ').map(|(stem, _)| stem)).collect();
    let one_stem = doubtful().count() > 1 && stems.len() == 1 && !stems.contains(&None);
    doubtful().next().filter(|_| !one_stem && !lines.iter().flat_map(words).any(separates))
}

/// Whether a first line is like `"Ward 1",500`, where the quotation marks settle it.
fn is_quoted(text: &str, lines: &[Row]) -> bool {
    let last = lines.last().map_or(0, |row| row.line as usize);
    text.lines().take(last).any(|line| line.trim_end().trim_end_matches(',').contains("\","))
}

/// Whether lines such as `1 500`, which could each be a number, show that they are cells.
fn has_spaced_columns(rows: &[Row], options: &Options) -> bool {
    let numbered: Vec<&Row> = rows.iter().filter(|row| has_number(row)).collect();
    let Some(width) = numbered.first().map(|row| row.cells.len()) else { return false };
    let aligned = rows.iter().filter(|row| row.cells.len() == width).count();
    let counts =
        (1..).zip(&numbered).all(|(count, row): (u32, _)| row.cell(0).parse() == Ok(count));
    let evidence =
        aligned > numbered.len() || numbered.len() == 1 || counts || options.column.is_some();
    width > 1 && numbered.iter().all(|row| row.cells.len() == width) && evidence
}
