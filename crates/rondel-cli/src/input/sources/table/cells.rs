//! Splits a text into rows of cells, at a given separator.

use crate::input::quote;
use crate::input::sources::words::is_figure;

/// How many rows are looked at to make each choice.
pub const SAMPLE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// Each line is one cell.
    None,
    Byte(u8),
    /// Any run of spaces.
    Spaces,
    /// The same, but neighbouring words make one cell, as in `New York 8.3`.
    Words,
}

/// A row that is not blank.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The line that it starts on, from 1.
    pub line: u32,
    /// Trimmed unless quoted, and with no empty cells at the end.
    pub cells: Vec<String>,
    /// Whether there were such empty cells.
    pub padded: bool,
    pub after_blank: bool,
    /// Whether it starts with a `#` that is not quoted.
    pub hashed: bool,
    /// Whether its last cell opens a quotation that runs to the end of the text.
    pub unclosed: bool,
    /// Whether a space follows one of its commas, as in a sentence.
    pub spaced: bool,
}

impl Row {
    pub fn new(line: u32, cells: Vec<String>) -> Self {
        Self { line, cells, ..Self::default() }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub fn text(&self) -> String {
        self.filled().collect::<Vec<_>>().join(" ")
    }

    pub fn could_be_data(&self) -> bool {
        self.filled().any(is_figure)
    }

    /// Whether it is a line drawn with characters, as under a header.
    pub fn is_rule(&self) -> bool {
        self.filled().all(|cell| cell.chars().all(|c| "-=+:_| ".contains(c)))
            && (self.cells.len() > 1 || self.cell(0).len() > 1)
    }
}

/// The separator that Excel's first line, such as `sep=;`, declares.
pub fn declared(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').as_bytes() {
        &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', byte, ..] if byte.is_ascii() => Some(byte),
        _ => None,
    }
}

/// The rows up to `last_row`, without blank ones, rules and the declaration of a separator.
pub fn rows(text: &str, separator: Separator, last_row: Option<u32>) -> impl Iterator<Item = Row> {
    let delimiter = match separator {
        Separator::None => 0,
        Separator::Byte(byte) => byte,
        Separator::Spaces | Separator::Words => b' ',
    };
    let text =
        &text[declared(text).and_then(|_| text.find('\n').or(Some(text.len()))).unwrap_or(0)..];
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());

    // The next record starts at byte `start`, on line `line`. The last row ended on line `ended`.
    let (mut start, mut line, mut ended) = (0, 1, 0);
    let rows = std::iter::from_fn(move || {
        loop {
            // Valid UTF-8 in memory, split at ASCII, with rows of any length: this cannot fail.
            reader.read_record(&mut record).ok().filter(|&more| more)?;
            let read = text.get(start..reader.position().byte() as usize)?;
            let raw = read.trim_start_matches(['\r', '\n']);
            let breaks = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count() as u32;
            let first = line + breaks(&read[..read.len() - raw.len()]);
            (start, line) = (start + read.len(), first + breaks(raw));

            let mut row = Row::new(first, split(&record, raw, separator));
            let runs_on =
                record.iter().next_back().is_some_and(|cell| cell.trim_end().contains('\n'));
            row.spaced = raw.contains(", ");
            row.unclosed = start == text.len() && runs_on && raw.matches('"').count() % 2 == 1;
            while row.cells.pop_if(|cell| cell.is_empty()).is_some() {
                row.padded = true;
            }
            if !row.cells.is_empty() && !row.is_rule() {
                (row.after_blank, row.hashed) =
                    (first > ended + 1, raw.trim_start().starts_with('#'));
                ended = first + breaks(raw.trim_end());
                return Some(row);
            }
            ended += u32::from(!row.cells.is_empty());
        }
    });
    rows.take_while(move |row| last_row.is_none_or(|last| row.line <= last))
}

/// The cells of a record, whose text is `raw`.
fn split(record: &csv::StringRecord, raw: &str, separator: Separator) -> Vec<String> {
    let tidy = |cell: &str| {
        let padded = !cell.trim().is_empty() && cell.trim().len() < cell.len();
        let quoted = padded
            && record.len() <= SAMPLE
            && raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        (if quoted { cell } else { cell.trim() }).to_owned()
    };
    let (cells, raw) = (record.iter().map(tidy), raw.trim());
    match separator {
        Separator::None | Separator::Byte(_) => cells.collect(),
        Separator::Spaces => cells.filter(|cell| !cell.is_empty()).collect(),
        Separator::Words => {
            let words: Vec<String> = cells.filter(|cell| !cell.is_empty()).collect();
            if words.iter().any(|word| is_figure(word)) {
                let phrases = words.chunk_by(|a, b| !is_figure(a) && !is_figure(b));
                phrases.map(|phrase| phrase.join(" ")).collect()
            } else if raw.contains("  ") {
                // A header has only words, so its wider gaps must tell its titles apart.
                let titles = raw.split("  ").map(str::trim);
                titles.filter(|title| !title.is_empty()).map(String::from).collect()
            } else {
                words
            }
        }
    }
}

/// Rows of one kind that are not data, for a note.
#[derive(Default)]
pub struct Skipped {
    pub first: Option<Row>,
    pub count: usize,
}

impl Skipped {
    pub fn add(&mut self, row: Row) {
        self.first.get_or_insert(row);
        self.count += 1;
    }

    pub fn note(self, kind: &str, notes: &mut Vec<String>) {
        let Some(row) = self.first else { return };
        let (line, text, others) = (row.line, quote(&row.text()), self.count - 1);
        let more = if others > 0 { &format!(", and {others} more") } else { "" };
        notes.push(format!("skipped row {line}, {text}, as {kind}{more}"));
    }
}
