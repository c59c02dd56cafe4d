//! Rows about named sources, streamed as a table for people or as CSV or JSON for programs.

use std::borrow::Cow;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::printable;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    /// The name of the source with this index.
    Name(usize),
    /// Any text, for the last column.
    Text(&'a str),
    Number(u64),
    Share(f64),
    Ratio(f64),
    Flag(bool),
    Empty,
}

pub struct Report<'a, W> {
    out: &'a mut W,
    format: Format,
    /// Each column's title, and its width in a table.
    columns: Vec<(&'static str, usize)>,
    /// Every name, already escaped and in a table padded, and where each starts and the last ends.
    names: String,
    bounds: Vec<usize>,
    started: bool,
}

impl<'a, W: Write> Report<'a, W> {
    /// Begins a report in which no number under a title exceeds its `largest`.
    pub fn new(
        out: &'a mut W,
        format: Format,
        titles: &[&'static str],
        names: &[String],
        largest: impl Fn(&str) -> u64,
    ) -> io::Result<Self> {
        // One very long name should not push every row's numbers off the screen.
        let name_width = names
            .iter()
            .map(|name| printable(name).width())
            .fold(if titles[0] == "format" { 6 } else { 4 }, usize::max)
            .min(60);
        let escape = |name: &str| match format {
            Format::Table => {
                let name = printable(name);
                format!("{name}{}", " ".repeat(name_width.saturating_sub(name.width())))
            }
            _ => escaped(name, format),
        };
        let width = |title: &str| match title {
            "name" | "format" => name_width,
            "path" => 0,
            "share" | "target" | "epochs" => 8,
            _ => title.len().max(largest(title).to_string().len()),
        };
        let columns: Vec<_> = titles.iter().map(|&title| (title, width(title))).collect();
        let heading = |&(title, width): &(&str, usize)| {
            if matches!(title, "name" | "format") {
                escape(title)
            } else {
                format!("{title:>width$}")
            }
        };
        match format {
            Format::Table => {
                writeln!(out, "{}", columns.iter().map(heading).collect::<Vec<_>>().join("  "))?
            }
            Format::Csv => writeln!(out, "{}", titles.join(","))?,
            Format::Json => write!(out, "[")?,
        }
        let (mut all, mut bounds) = (String::new(), vec![0]);
        for name in names {
            all += &escape(name);
            bounds.push(all.len());
        }
        Ok(Self { out, format, columns, names: all, bounds, started: false })
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let (out, mut digits) = (&mut *self.out, itoa::Buffer::new());
        if self.format == Format::Json {
            out.write_all(if self.started { b",\n{" } else { b"\n{" })?;
        }
        for (index, (&cell, &(title, width))) in cells.iter().zip(&self.columns).enumerate() {
            let text: Cow<str> = match (cell, self.format) {
                (Cell::Name(source), _) => {
                    self.names[self.bounds[source]..self.bounds[source + 1]].into()
                }
                (Cell::Text(text), format) => escaped(text, format).into(),
                (Cell::Number(number), _) => digits.format(number).into(),
                (Cell::Share(share), _) => percent(share).into(),
                (Cell::Ratio(ratio), Format::Table) => format!("{ratio:.3}").into(),
                (Cell::Ratio(ratio), _) => ratio.to_string().into(),
                (Cell::Flag(flag), _) => flag.to_string().into(),
                (Cell::Empty, Format::Table) => "-".into(),
                (Cell::Empty, Format::Csv) => "".into(),
                (Cell::Empty, Format::Json) => "null".into(),
            };
            let gap = if index == 0 {
                ""
            } else if self.format == Format::Table {
                "  "
            } else {
                ","
            };
            match (self.format, cell) {
                (Format::Csv, _) | (Format::Table, Cell::Name(_)) => {
                    out.write_all(gap.as_bytes())?;
                    out.write_all(text.as_bytes())?;
                }
                (Format::Table, _) => write!(out, "{gap}{text:>width$}")?,
                (Format::Json, _) => write!(out, "{gap}\"{title}\":{text}")?,
            }
        }
        self.started = true;
        out.write_all(if self.format == Format::Json { b"}" } else { b"\n" })
    }

    pub fn finish(self) -> io::Result<()> {
        if self.format == Format::Json { self.out.write_all(b"\n]\n") } else { Ok(()) }
    }
}

fn escaped(text: &str, format: Format) -> String {
    match format {
        Format::Table => printable(text).into(),
        Format::Csv => csv_text(text),
        Format::Json => serde_json::Value::from(text).to_string(),
    }
}

/// A share, never shown as 0 unless it is.
fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    if percent > 0.0 && percent < 0.001 {
        format!("{percent:.1e}%")
    } else {
        format!("{percent:.3}%")
    }
}

/// A CSV cell that a spreadsheet shows as text, and never runs as a formula.
///
/// One that splits at semicolons or tabs ignores our quotation marks, and sees a cell after each of
/// those and after each line break. So every such piece is made safe, not only the first.
fn csv_text(text: &str) -> String {
    let mut safe = String::from(if text.starts_with(['\t', '\r']) { "'" } else { "" });
    for piece in text.split_inclusive([';', '\t', '\n', '\r']) {
        let inside = !safe.is_empty();
        let start = piece.trim_start_matches(|c: char| c.is_whitespace() || inside && c == '"');
        if start.starts_with(['=', '+', '-', '@']) {
            safe.push('\'');
        }
        safe += piece;
    }
    let quoted = safe.contains([',', ';', '\t', '"', '\n', '\r']) || safe.trim() != safe;
    if quoted { format!("\"{}\"", safe.replace('"', "\"\"")) } else { safe }
}
