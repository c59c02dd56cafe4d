//! A table's rows and cells, whatever its encoding and separator.

use std::io::Read;

use anyhow::{Result, ensure};

use super::notation::is_number;
use crate::input::text;

/// How many rows are looked at to find the separator and the header.
pub const SAMPLE: usize = 100;

/// A row that is not blank.
pub struct Row {
    /// The line it starts on, from 1.
    pub line: u64,
    /// Trimmed unless quoted, and with no empty cells at the end.
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// `decimal_given` settles whether lines such as `0,5` are one number or two cells.
pub fn read(bytes: impl Read + Send, decimal_given: bool) -> Result<Vec<Row>> {
    let legacy = |bytes: &[u8]| encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned();
    let mut text =
        String::from_utf8(text::read_all(bytes)?).unwrap_or_else(|error| legacy(error.as_bytes()));
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    let first = text.lines().next().unwrap_or_default();
    let (text, separator) = match first.trim_matches('"').as_bytes() {
        &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
            (&text[first.len()..], separator)
        }
        _ => (&text[..], separator(&text, decimal_given)),
    };

    let most = rondel::weights::MAX_SOURCES;
    let rows: Vec<Row> = rows(text, separator).take(most + SAMPLE).collect();
    ensure!(rows.len() < most + SAMPLE, "there are more than {most} rows");
    if let Some(Row { line, cells }) = rows.last() {
        let runs_on = cells.last().is_some_and(|cell| cell.trim_end().contains('\n'));
        ensure!(
            !runs_on || text.trim_end().ends_with('"'),
            "row {line}: a quotation mark is never closed"
        );
    }
    Ok(rows)
}

/// The first separator that splits most rows and leaves numbers, or NUL for a single column.
fn separator(text: &str, decimal_given: bool) -> u8 {
    let lines: Vec<Row> = rows(text, 0).take(SAMPLE).collect();
    let first_number = lines.iter().position(|line| is_number(line.cell(0))).unwrap_or(0);
    let (above, body) = lines.split_at(first_number);
    let is_bare = |line: &Row| !line.cell(0).contains([',', ';', '\t', '|']);
    let one_column = body.iter().all(|line| {
        is_number(line.cell(0)) && !line.cell(0).contains('\t')
            || is_bare(line) && !line.cell(0).contains(' ')
    }) && above.last().map_or(decimal_given || body.iter().any(is_bare), is_bare);
    if one_column {
        return 0;
    }
    let score = |separator| {
        let rows: Vec<Row> = rows(text, separator).take(SAMPLE).collect();
        let split = || rows.iter().filter(|row| row.cells.len() > 1);
        let numbers = split().any(|row| row.cells.iter().any(|cell| is_number(cell)));
        (
            2 * split().count() >= rows.len() && numbers,
            numbers && separator != b' ',
            split().count(),
        )
    };
    let candidates = [b'\t', b';', b'|', b',', b' '];
    let clear = candidates.into_iter().find(|&separator| {
        score(separator).0 && (separator != b' ' || !text.contains([',', ';', '\t']))
    });
    clear.unwrap_or_else(|| {
        candidates[..4].iter().copied().max_by_key(|&separator| score(separator)).unwrap_or(b',')
    })
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut record, mut start, mut line) = (csv::StringRecord::new(), 0, 1);
    let rows = std::iter::from_fn(move || {
        // Valid UTF-8 in memory, split at ASCII, with rows of any length: this cannot fail.
        reader.read_record(&mut record).ok().filter(|&more| more)?;
        let raw = &text[start..reader.position().byte() as usize];
        let breaks = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count() as u64;
        let first_line =
            line + breaks(&raw[..raw.len() - raw.trim_start_matches(['\r', '\n']).len()]);
        (start, line) = (start + raw.len(), line + breaks(raw));

        let tidy = |cell: &str| {
            let padded = !cell.trim().is_empty() && cell.trim().len() < cell.len();
            let quoted = padded
                && record.len() <= SAMPLE
                && raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
            (if quoted { cell } else { cell.trim() }).to_owned()
        };
        let mut cells: Vec<String> =
            record.iter().filter(|cell| separator != b' ' || !cell.is_empty()).map(tidy).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Some(Row { line: first_line, cells })
    });
    rows.filter(|row| !row.cells.is_empty())
}
