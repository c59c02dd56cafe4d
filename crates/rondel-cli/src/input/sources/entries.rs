//! Names with numbers that are still text, stored in a few bytes more than their own.

use std::collections::HashSet;
use std::fmt::Display;

use anyhow::{Error, Result, ensure};
use rondel::number::Decimal;
use rondel::weights::MAX_SOURCES;

use super::Meaning;
use super::words::Label;
use crate::input::quote;

#[derive(Debug, Default)]
pub struct Entries {
    /// Every name and number, end to end.
    text: String,
    entries: Vec<Entry>,
    pub named: bool,
    /// The decimal mark, if the file's syntax fixes it.
    pub decimal: Option<Decimal>,
    /// Whether these are a table's rows, among which there may be a total that does not say so.
    pub tabular: bool,
    /// Why the row after the last could not be read. It counts unless a total ends the table.
    pub stop: Option<Error>,
}

#[derive(Debug)]
struct Entry {
    /// The name is `text[start..middle]`, and the number `text[middle..end]`.
    start: u32,
    middle: u32,
    end: u32,
    /// 0 in a list.
    row: u32,
    label: Label,
}

impl Entries {
    pub fn new(named: bool) -> Self {
        Self { named, ..Self::default() }
    }

    pub fn push(&mut self, row: u32, name: &str, cell: &str, label: Label) -> Result<()> {
        // One more than the limit may be a total.
        ensure!(self.len() <= MAX_SOURCES, "there are more than {MAX_SOURCES} rows");
        let mut append = |part: &str| {
            self.text += part;
            u32::try_from(self.text.len())
        };
        let (start, middle, end) = (append("")?, append(name)?, append(cell)?);
        self.entries.push(Entry { start, middle, end, row, label });
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
    }

    pub fn remove(&mut self, index: usize) {
        self.entries.remove(index);
    }

    pub fn name(&self, index: usize) -> &str {
        let Entry { start, middle, .. } = self.entries[index];
        &self.text[start as usize..middle as usize]
    }

    pub fn cell(&self, index: usize) -> &str {
        let Entry { middle, end, .. } = self.entries[index];
        &self.text[middle as usize..end as usize]
    }

    pub fn row(&self, index: usize) -> u32 {
        self.entries[index].row
    }

    pub fn label(&self, index: usize) -> Label {
        self.entries[index].label
    }

    /// A source without a name is named by its index.
    pub fn into_names(self) -> Vec<String> {
        let name = |index: usize| match self.name(index) {
            "" => index.to_string(),
            name => name.into(),
        };
        (0..self.len()).map(name).collect()
    }

    pub fn repeated_name(&self) -> Option<&str> {
        let mut seen = HashSet::with_capacity(if self.named { self.len() } else { 0 });
        let mut names = (0..self.len()).map(|index| self.name(index));
        names.find(|&name| !name.is_empty() && !seen.insert(name))
    }

    /// Says what is wrong with one number, and where it stands.
    pub fn fault(&self, index: usize, meaning: Meaning, reason: impl Display) -> String {
        let row = Some(self.row(index)).filter(|&row| row > 0);
        let row = row.map(|row| format!("row {row}: ")).unwrap_or_default();
        let name = match self.name(index) {
            "" => format!("source {index}"),
            name => quote(name),
        };
        format!("{row}the {meaning} of {name}, {}, {reason}", quote(self.cell(index)))
    }
}
