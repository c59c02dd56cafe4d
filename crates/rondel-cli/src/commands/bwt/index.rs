//! The sequences of an index: which of them, and how they are written.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rondel::bwt::Index;
use rondel::bwt::index::{Record, Strings};
use rondel_host::names::{Found, Names, names_beside};

use super::regions::RegionFlags;
use crate::commands::query;
use crate::input::{self, quote};
use crate::output::sink::Sink;
use crate::output::{self, file, progress};

/// Ranges up to this long have their names held, if they are chosen out of order.
const KEPT: u64 = 1 << 16;

#[derive(clap::Args)]
#[command(next_help_heading = "The sequences of an index")]
#[group(multiple = true, conflicts_with = "bare")]
pub struct Choice {
    /// Only these strings, in this order: numbers from 0, ranges or names, such as 7,100..200,chrM,'HG002#*'
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    strings: Option<Vec<String>>,
    /// Only the even strings, after checking that the odd ones are their reverse complements
    #[arg(long)]
    forward: bool,
    /// Write >NAME before each string
    #[arg(long)]
    fasta: bool,
    /// A line for each sequence: its name, and perhaps its length [default: FILE.len.gz]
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

    pub fn write(
        &self,
        index: Index,
        path: Option<&Path>,
        regions: &RegionFlags,
        sink: &mut Sink,
    ) -> Result<()> {
        let index = index
            .clone()
            .memory(self.memory.or_else(rondel_host::memory::free).unwrap_or(u64::MAX));
        let needs_names = regions.are_given()
            || self.fasta
            || self.items().any(|item| numbers(item, 0).is_none());
        let names = self
            .names
            .clone()
            .or_else(|| input::file(path).and_then(names_beside).filter(|_| needs_names));
        if let Some(output) = sink.target() {
            let inputs = [names.clone(), regions.regions_file.clone(), regions.samples(path)];
            inputs.iter().flatten().try_for_each(|input| file::protect(Some(input), output))?;
        }

        // A bar would be drawn among the sequences, if they go to the terminal too.
        let (quiet, mut notes) = (sink.is_terminal(), Vec::new());
        let out = BufWriter::with_capacity(1 << 16, sink);
        let work = || match regions.are_given() {
            true => {
                regions.open(&index, path, names.as_deref(), &mut notes)?.write(self.fasta, out)
            }
            false => self.write_strings(&index, path, names.as_deref(), &mut notes, out),
        };
        let written = if quiet {
            work()
        } else {
            progress::show("decoding", Some(&|| index.progress()), work)
        };
        notes.iter().for_each(|note| output::tell("note", note));
        written
    }

    fn items(&self) -> impl Iterator<Item = &str> {
        self.strings.iter().flatten().map(String::as_str)
    }

    fn write_strings(
        &self,
        index: &Index,
        path: Option<&Path>,
        names: Option<&Path>,
        notes: &mut Vec<String>,
        out: impl Write,
    ) -> Result<()> {
        let asked: HashSet<&str> = self.items().map(name).collect();
        let patterns: Vec<&str> = asked.iter().copied().filter(|name| name.contains('*')).collect();
        let opened = names.map(|names| Names::open(names, index, Some(&asked), &patterns));
        let (mut names, found) = opened.transpose()?.unzip();
        notes.extend(names.as_mut().and_then(|names| names.guess.take()));
        let mut chosen = if self.strings.is_some() { Vec::new() } else { vec![0..index.len()] };
        for item in self.items() {
            chosen.extend(self.chosen(item, index, found.as_ref(), notes).context("--strings")?);
        }
        if let Some(names) = &mut names
            && !chosen.is_sorted_by(|a, b| a.end <= b.start)
        {
            let is_short =
                |range: &&Range<u64>| range.end - range.start <= KEPT && range.end <= index.len();
            names.keep(chosen.iter().filter(is_short).cloned().flatten().collect())?;
        }

        let strings =
            if self.forward { index.forward_strings(&chosen) } else { index.strings(&chosen) };
        let strings = strings.with_context(|| input::name(path))?;
        self.copy(strings, names, path, out)
    }

    /// The strings that one item of `--strings` stands for.
    fn chosen(
        &self,
        item: &str,
        index: &Index,
        found: Option<&Found>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Range<u64>>> {
        let ranges = match (numbers(item, index.len()), found) {
            (Some(range), _) => {
                ensure!(range.start <= range.end, "{item} ends before it starts");
                if found.is_some_and(|found| found.has(name(item))) {
                    notes.push(format!(
                        "took {item} as a string's number; write name={item} for the sequence of that name"
                    ));
                }
                vec![range]
            }
            (None, Some(found)) => {
                let exact = found.get(name(item))?.map(|sequence| sequence.string);
                let matched = found.matched.get(name(item)).filter(|_| exact.is_none());
                let strings = exact.into_iter().chain(matched.into_iter().flatten().copied());
                strings.map(|string| string..string + 1).collect()
            }
            (None, None) => bail!(
                "{} is not a number or a range, and there are no names; pass --names",
                quote(item)
            ),
        };
        ensure!(!ranges.is_empty(), "no sequence is called {}", quote(name(item)));
        let is_odd = !item.contains("..") && ranges.iter().any(|range| range.start % 2 == 1);
        ensure!(
            !(self.forward && is_odd),
            "{item} is a reverse strand, which --forward leaves out"
        );
        Ok(ranges)
    }

    fn copy(
        &self,
        mut strings: Strings,
        mut names: Option<Names>,
        path: Option<&Path>,
        mut out: impl Write,
    ) -> Result<()> {
        let (mut len, mut expected) = (0, None);
        while let Some(piece) = strings.next_piece().with_context(|| input::name(path))? {
            if piece.first {
                let record = names.as_mut().map(|names| names.get(piece.string)).transpose()?;
                (len, expected) = (0, record.and_then(|(_, len, _)| len));
                match record {
                    _ if !self.fasta => {}
                    Some((name, _, reverse)) => {
                        writeln!(out, ">{name}{}", if reverse { "/rc" } else { "" })?
                    }
                    None => writeln!(out, ">{}", piece.string)?,
                }
            }
            len += piece.bases.len() as u64;
            Record::check_length(piece.string, len, expected.filter(|_| piece.last))?;
            out.write_all(piece.bases)?;
            out.write_all(if piece.last { b"\n" } else { b"" })?;
        }
        Ok(out.flush()?)
    }
}
