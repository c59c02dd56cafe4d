//! The names of an index's sequences, from a file, checked against the index.
//!
//! There may be billions, so they are not held. The file is read once to check them, and again as
//! they are needed.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rondel::bwt::Index;
use rondel::bwt::index::{Record, Roll};

use crate::text::{Encodings, Lines, Text, quote};

/// The names that are kept beside the index at a path, if they are there.
pub fn names_beside(index: &Path) -> Option<PathBuf> {
    beside(index, ".len.gz")
}

/// The same for its samples.
pub fn samples_beside(index: &Path) -> Option<PathBuf> {
    beside(index, ".ssa").or_else(|| beside(index, ".ssa.gz"))
}

fn beside(index: &Path, suffix: &str) -> Option<PathBuf> {
    let mut name = index.as_os_str().to_owned();
    name.push(suffix);
    Some(PathBuf::from(name)).filter(|path| path.exists())
}

/// A sequence that was found by its name.
#[derive(Clone, Copy)]
pub struct Sequence {
    /// The number of its forward strand.
    pub string: u64,
    /// Its bases, if the file says.
    pub len: Option<u64>,
}

/// The sequences that have some names.
pub struct Found {
    /// `None` for a name that several have.
    by_name: HashMap<String, Option<Sequence>>,
    /// The strings that fit each pattern.
    pub matched: HashMap<String, Vec<u64>>,
}

impl Found {
    /// Whether any sequence has a name that was asked about.
    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// That sequence. Fails if there are several.
    pub fn get(&self, name: &str) -> Result<Option<Sequence>> {
        match self.by_name.get(name) {
            Some(None) => bail!("several sequences are called {}; choose by number", quote(name)),
            sequence => Ok(sequence.copied().flatten()),
        }
    }
}

/// A file of names, which gives that of any string.
pub struct Names {
    path: PathBuf,
    /// The bytes of a pipe, which cannot be read twice.
    held: Option<Arc<[u8]>>,
    /// How many strings each name is for: 1, or 2 if its other strand follows it.
    strands: u64,
    /// A note that names the code page, if one was guessed.
    pub guess: Option<String>,
    /// The file from record `next` on, and the name and the length of the record before that.
    lines: Option<Lines<'static>>,
    next: u64,
    latest: (String, Option<u64>),
    /// Records that are wanted out of order.
    kept: HashMap<u64, (String, Option<u64>)>,
}

impl Names {
    /// Looks for the names that are `asked` about, or else for all, and for those that fit `patterns`.
    /// The path `-` is standard input.
    pub fn open(
        path: &Path,
        index: &Index,
        asked: Option<&HashSet<&str>>,
        patterns: &[&str],
    ) -> Result<(Self, Found)> {
        let (guess, lines, latest, kept) = Default::default();
        let mut names =
            Self { path: path.into(), held: None, strands: 1, guess, lines, next: 0, latest, kept };
        let found =
            names.search(index, asked, patterns).with_context(|| path.display().to_string())?;
        Ok((names, found))
    }

    fn search(
        &mut self,
        index: &Index,
        asked: Option<&HashSet<&str>>,
        patterns: &[&str],
    ) -> Result<Found> {
        if self.path.as_os_str() == "-" {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes)?;
            self.held = Some(bytes.into());
        } else if !self.path.is_file() {
            self.held = Some(fs::read(&self.path)?.into());
        }
        let (mut roll, mut found) =
            (Roll::default(), Found { by_name: HashMap::new(), matched: HashMap::new() });
        let mut note = |record: Record| {
            let string = roll.add(record);
            if asked.is_none_or(|asked| asked.contains(record.name)) {
                let sequence = Some(Sequence { string, len: record.len });
                found
                    .by_name
                    .entry(record.name.into())
                    .and_modify(|it| *it = None)
                    .or_insert(sequence);
            }
            for &pattern in patterns.iter().filter(|pattern| fits(record.name, pattern)) {
                found.matched.entry(pattern.into()).or_default().push(string);
            }
        };
        while self.advance(&mut note)? {}

        self.strands = index.check_names(&roll)?;
        let strings = found.by_name.values_mut().flatten().map(|sequence| &mut sequence.string);
        strings
            .chain(found.matched.values_mut().flatten())
            .for_each(|string| *string *= self.strands);
        Ok(found)
    }

    /// Holds some strings' names, so that asking for them in any order does not read the file again.
    pub fn keep(&mut self, mut strings: Vec<u64>) -> Result<()> {
        strings.sort_unstable();
        for string in strings {
            let record = self.get(string).map(|(name, len, _)| (name.into(), len))?;
            self.kept.insert(string / self.strands, record);
        }
        Ok(())
    }

    /// A string's name, its length if the file says, and whether it is that sequence's other strand.
    pub fn get(&mut self, string: u64) -> Result<(&str, Option<u64>, bool)> {
        let number = string / self.strands;
        if !self.kept.contains_key(&number) {
            if number + 1 < self.next {
                (self.lines, self.next) = (None, 0);
            }
            while self.next <= number {
                let is_there =
                    self.advance(&mut |_| {}).with_context(|| self.path.display().to_string())?;
                is_there
                    .then_some(())
                    .with_context(|| format!("{} has changed", self.path.display()))?;
            }
        }
        let (name, len) = self.kept.get(&number).unwrap_or(&self.latest);
        Ok((name, *len, string % self.strands == 1))
    }

    /// Reads the next record into `latest`, and shows it. At the end it returns `false`, and starts again.
    fn advance(&mut self, show: &mut dyn FnMut(Record)) -> Result<bool> {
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
            if let Some(record) = Record::parse(line).with_context(|| format!("line {number}"))? {
                show(record);
                record.name.clone_into(&mut self.latest.0);
                (self.latest.1, self.next) = (record.len, self.next + 1);
                return Ok(true);
            }
        }
        (self.guess, self.lines, self.next) = (lines.guess(), None, 0);
        Ok(false)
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
