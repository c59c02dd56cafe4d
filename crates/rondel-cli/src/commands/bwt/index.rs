//! The sequences of an index: which of them, and how they are written.

use std::collections::HashSet;
use std::io::{BufWriter, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rondel::bwt::Index;
use rondel::bwt::index::{Format, Strings};

use crate::commands::query;
use crate::input::names::Names;
use crate::input::{self, Input, packed, quote};
use crate::output::sink::Sink;
use crate::output::{self, file, progress};

/// Ranges up to this long have their names held, if they are chosen out of order.
const KEPT: u64 = 1 << 16;

/// A binary file, by its first bytes.
pub enum Stored {
    Index(Index),
    Other(Input),
}

pub fn open(input: Input) -> Result<Stored> {
    let (head, bytes) = packed::unpack(input.bytes)?;
    Ok(match (Format::of(&head), input.file) {
        (None, _) => Stored::Other(Input { bytes, len: input.len, file: None }),
        (Some(_), None) => Stored::Index(Index::read(bytes)?),
        (Some(_), Some(mut file)) => {
            file.rewind()?;
            #[expect(unsafe_code, reason = "a mapped index may be larger than memory")]
            // SAFETY: the manual asks that an index is not rewritten while it is read.
            Stored::Index(unsafe { Index::map(&file) }?)
        }
    })
}

#[derive(clap::Args)]
#[command(next_help_heading = "The sequences of an index")]
#[group(multiple = true, conflicts_with = "bare")]
pub struct Choice {
    /// Only these strings, in this order: numbers from 0, ranges or names, such as 7,100..200,chrM
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    strings: Option<Vec<String>>,
    /// Only the even strings, after checking that the odd ones are their reverse complements
    #[arg(long)]
    forward: bool,
    /// Write >NAME before each string
    #[arg(long)]
    fasta: bool,
    /// A line for each sequence: its name, and perhaps a tab and its length [default: FILE.len.gz]
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// Read an .fmd slowly, without a table, if that needs more than this, such as 8G [default: what is free]
    #[arg(long, value_name = "BYTES", value_parser = query::turn)]
    memory: Option<u64>,
}

/// The numbers in an item such as `7`, `100..200` or `100..`, of `len`. `None` if it is a name.
fn numbers(item: &str, len: u64) -> Option<Range<u64>> {
    match item.split_once("..") {
        Some((start, "")) => {
            query::turn(start).ok().map(|start| start..len.max(start.saturating_add(1)))
        }
        Some((start, end)) => Some(query::turn(start).ok()?..query::turn(end).ok()?),
        None => item
            .trim()
            .parse()
            .ok()
            .map(|string: u64| string.min(u64::MAX - 1)..string.saturating_add(1)),
    }
}

/// A name may be written `name=7`, to tell it from a number.
fn name(item: &str) -> &str {
    item.trim().strip_prefix("name=").unwrap_or(item.trim())
}

impl Choice {
    pub fn is_made(&self) -> bool {
        self.strings.is_some() || self.forward || self.fasta || self.names.is_some()
    }

    pub fn write(&self, index: Index, path: Option<&Path>, sink: &mut Sink) -> Result<()> {
        let free = || (index.symbols() > 1 << 28).then(free_memory).flatten();
        let index = index.clone().memory(self.memory.or_else(free).unwrap_or(u64::MAX));
        let mut names = self.names(&index, path, sink)?;
        let chosen = self.chosen(&index, &mut names)?;

        let quiet = sink.is_terminal();
        let work = || {
            let strings =
                if self.forward { index.forward_strings(&chosen) } else { index.strings(&chosen) };
            let strings = strings.with_context(|| input::name(path))?;
            if let Some((names, 2)) = names.as_ref().filter(|_| !self.forward) {
                // Names for pairs are wrong for an index that has been sorted.
                let why = || format!("{} has a name for every two strings", names.file());
                index.forward_strings(&[0..index.len().min(16)]).with_context(why)?;
            }
            self.copy(strings, names, path, BufWriter::with_capacity(1 << 16, sink))
        };
        if quiet { work() } else { progress::show("decoding", Some(&|| index.progress()), work) }
    }

    /// The names if they are needed and there are any, and how many strings each is for.
    fn names(
        &self,
        index: &Index,
        path: Option<&Path>,
        sink: &Sink,
    ) -> Result<Option<(Names, u64)>> {
        let items = || self.strings.iter().flatten();
        let needed = self.fasta || items().any(|item| numbers(item, 0).is_none());
        let beside =
            input::file(path).map(|path| PathBuf::from(format!("{}.len.gz", path.display())));
        let Some(path) = self.names.clone().or(beside.filter(|path| needed && path.exists()))
        else {
            return Ok(None);
        };
        sink.target().map_or(Ok(()), |output| file::protect(Some(&path), output))?;

        let names = Names::open(&path, &items().map(|item| name(item)).collect::<HashSet<_>>())?;
        let (file, count, strings) = (names.file(), names.count, index.len());
        ensure!(
            count == strings || 2 * count == strings,
            "{file} has {count} names; expected one for each of the {strings} strings, or for each pair of strands"
        );
        let (strands, bases) = (if count == strings { 1 } else { 2 }, index.symbols() - strings);
        if let Some(total) = names.total.filter(|total| total.checked_mul(strands) != Some(bases)) {
            bail!(
                "the lengths in {file} add up to {total}; expected {} for this index",
                bases / strands
            );
        }
        Ok(Some((names, strands)))
    }

    fn chosen(&self, index: &Index, names: &mut Option<(Names, u64)>) -> Result<Vec<Range<u64>>> {
        let Some(items) = &self.strings else { return Ok(vec![0..index.len()]) };
        let mut chosen = Vec::new();
        for item in items {
            let records = names
                .as_ref()
                .and_then(|(names, strands)| Some((&names.found.get(name(item))?[..], strands)));
            let range = match (numbers(item, index.len()), records) {
                (Some(range), None) => range,
                (Some(range), Some(_)) => {
                    output::tell(
                        "note",
                        format_args!(
                            "took {item} as a string's number; write name={item} for the sequence of that name"
                        ),
                    );
                    range
                }
                (None, Some((&[record], strands))) => record * strands..record * strands + 1,
                (None, Some(_)) => bail!(
                    "--strings: several sequences are called {}; choose by number",
                    quote(name(item))
                ),
                (None, None) if names.is_some() => {
                    bail!("--strings: no sequence is called {}", quote(name(item)))
                }
                (None, None) => bail!(
                    "--strings: {} is not a number or a range, and there are no names; pass --names",
                    quote(item)
                ),
            };
            ensure!(range.start <= range.end, "--strings: {item} ends before it starts");
            let is_odd = !item.contains("..") && range.start % 2 == 1;
            ensure!(
                !(self.forward && is_odd),
                "--strings: {item} is a reverse strand, which --forward leaves out"
            );
            chosen.push(range);
        }
        if let Some((names, strands)) =
            names.as_mut().filter(|_| !chosen.is_sorted_by(|a, b| a.end <= b.start))
        {
            let short = chosen
                .iter()
                .filter(|range| range.end - range.start <= KEPT && range.end <= index.len());
            names.keep(short.cloned().flatten().map(|string| string / *strands).collect())?;
        }
        Ok(chosen)
    }

    fn copy(
        &self,
        mut strings: Strings,
        mut names: Option<(Names, u64)>,
        path: Option<&Path>,
        mut out: impl Write,
    ) -> Result<()> {
        let (mut len, mut expected) = (0, None);
        while let Some(piece) = strings.next_piece().with_context(|| input::name(path))? {
            if piece.first {
                let record = match &mut names {
                    Some((names, strands)) => {
                        Some((names.get(piece.string / *strands)?, piece.string % *strands == 1))
                    }
                    None => None,
                };
                (len, expected) = (0, record.and_then(|(record, _)| record.len));
                match record {
                    _ if !self.fasta => {}
                    Some((record, reverse)) => {
                        writeln!(out, ">{}{}", record.name, if reverse { "/rc" } else { "" })?
                    }
                    None => writeln!(out, ">{}", piece.string)?,
                }
            }
            len += piece.bases.len() as u64;
            if let Some(expected) = expected.filter(|&expected| piece.last && expected != len) {
                bail!(
                    "string {} has {len} bases, but its name has the length {expected}; expected the names in the order of the index",
                    piece.string
                );
            }
            out.write_all(piece.bases)?;
            out.write_all(if piece.last { b"\n" } else { b"" })?;
        }
        Ok(out.flush()?)
    }
}

/// The memory that a table could have, within a container's limit.
fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(limit)).filter(|&bytes| bytes > 0)
}
