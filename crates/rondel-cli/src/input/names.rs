//! The names of an index's sequences: a line for each, with perhaps a tab and its length.
//!
//! There may be billions, so they are not held. The file is read once to count them, and again as
//! they are needed.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::text::{Encodings, Lines, Text};
use super::{name, quote};

#[derive(Clone, Default)]
pub struct Record {
    pub name: String,
    pub len: Option<u64>,
}

pub struct Names {
    path: PathBuf,
    /// The bytes of a pipe, which cannot be read twice.
    held: Option<Arc<[u8]>>,
    pub count: u64,
    /// The sum of the lengths, if every line has one.
    pub total: Option<u64>,
    /// The records that have each name that was asked about.
    pub found: HashMap<String, Vec<u64>>,
    /// The records that fit each pattern.
    pub matched: HashMap<String, Vec<u64>>,
    /// The file from record `next` on, and the record before that.
    lines: Option<Lines<'static>>,
    next: u64,
    latest: Record,
    /// Records that are wanted out of order.
    kept: HashMap<u64, Record>,
}

impl Names {
    pub fn open(path: &Path, asked: &HashSet<&str>, patterns: &[&str]) -> Result<Self> {
        let hold = |input: super::Input| {
            let mut bytes = Vec::new();
            { input.bytes }.read_to_end(&mut bytes)?;
            Ok(bytes.into())
        };
        let regular = fs::metadata(path).is_ok_and(|kind| kind.is_file());
        let held = (!regular).then(|| super::read(Some(path), hold)).transpose()?;
        let (found, matched, lines, latest, kept) = Default::default();
        let mut names = Self {
            path: path.into(),
            held,
            count: 0,
            total: Some(0),
            found,
            matched,
            lines,
            next: 0,
            latest,
            kept,
        };
        while names.advance()? {
            names.total =
                names.total.zip(names.latest.len).map(|(total, len)| total.saturating_add(len));
            if asked.contains(&*names.latest.name) {
                names.found.entry(names.latest.name.clone()).or_default().push(names.count);
            }
            for &pattern in patterns.iter().filter(|pattern| fits(&names.latest.name, pattern)) {
                let records = names.matched.entry(pattern.into()).or_default();
                records.extend((records.last() != Some(&names.count)).then_some(names.count));
            }
            names.count += 1;
        }
        Ok(names)
    }

    pub fn file(&self) -> String {
        name(Some(&self.path))
    }

    /// Holds these records, so that asking for them in any order does not read the file again.
    pub fn keep(&mut self, mut records: Vec<u64>) -> Result<()> {
        records.sort_unstable();
        for number in records {
            let record = self.get(number)?.clone();
            self.kept.insert(number, record);
        }
        Ok(())
    }

    pub fn get(&mut self, number: u64) -> Result<&Record> {
        if self.kept.contains_key(&number) {
            return Ok(&self.kept[&number]);
        }
        if number + 1 < self.next {
            (self.lines, self.next) = (None, 0);
        }
        while self.next <= number {
            self.advance()?
                .then_some(())
                .with_context(|| format!("{} has changed", self.file()))?;
        }
        Ok(&self.latest)
    }

    /// Reads the next record into `latest`. At the end it returns `false`, and starts again.
    fn advance(&mut self) -> Result<bool> {
        let mut advance = || {
            let lines = match (&mut self.lines, &self.held) {
                (Some(lines), _) => lines,
                (none, Some(held)) => {
                    none.insert(Text::new(Cursor::new(held.clone()), Encodings::Any)?.lines())
                }
                (none, None) => {
                    none.insert(Text::new(File::open(&self.path)?, Encodings::Any)?.lines())
                }
            };
            while let Some((number, line)) = lines.next()? {
                let mut cells = line.trim().split('\t').map(str::trim);
                let (Some(name), len) =
                    (cells.next().filter(|name| !name.is_empty()), cells.next())
                else {
                    continue;
                };
                let length = |len: &str| {
                    len.parse().map_err(|_| {
                        anyhow!("line {number}: found {}; expected a length", quote(len))
                    })
                };
                self.latest.len = len.map(length).transpose()?;
                name.strip_prefix('>').unwrap_or(name).clone_into(&mut self.latest.name);
                self.next += 1;
                return Ok(true);
            }
            (self.lines, self.next) = (None, 0);
            anyhow::Ok(false)
        };
        advance().with_context(|| self.file())
    }
}

/// Whether a name fits a pattern, in which each `*` stands for any text.
fn fits(name: &str, pattern: &str) -> bool {
    let Some((start, later)) = pattern.split_once('*') else { return name == pattern };
    let (middle, end) = later.rsplit_once('*').unwrap_or(("", later));
    let inside = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
    inside
        .and_then(|rest| {
            middle.split('*').try_fold(rest, |rest, part| Some(&rest[after(rest, part)?..]))
        })
        .is_some()
}
