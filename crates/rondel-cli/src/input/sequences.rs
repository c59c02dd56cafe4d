//! The sequences of a FASTA or FASTQ file, as such files are found.
//!
//! Blank lines and `;` comments may stand between lines, a sequence or its qualities may be
//! wrapped, and a record may be empty. Names and qualities are not kept.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::quote;
use rondel_host::text::{Encodings, Text};

pub const EXTENSIONS: [&str; 9] = ["fa", "fasta", "fas", "fna", "ffn", "faa", "frn", "fq", "fastq"];

#[derive(Default)]
pub struct Sequences {
    /// Every sequence, end to end.
    all: String,
    /// Each record's first line, and where its sequence starts in `all`.
    records: Vec<(u64, usize)>,
}

/// What the next line belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// A header must come next.
    Between,
    Fasta,
    Fastq,
    /// So many qualities are still to come. They may begin with `@`, so only their number ends them.
    Qualities(usize),
}

impl Sequences {
    pub fn read(bytes: impl Read + Send) -> Result<Self> {
        let (mut sequences, mut part) = (Self::default(), Part::Between);
        let mut lines = Text::new(bytes, Encodings::Any)?.lines();
        while let Some((number, line)) = lines.next()? {
            part = sequences
                .add_line(part, number, line.trim_end())
                .with_context(|| format!("line {number}"))?;
        }
        let line = sequences.records.last().map_or(0, |&(line, _)| line);
        ensure!(
            matches!(part, Part::Between | Part::Fasta),
            "the file ends inside the record at line {line}; expected a + line and a quality for each base"
        );
        Ok(sequences)
    }

    fn add_line(&mut self, part: Part, number: u64, line: &str) -> Result<Part> {
        let len = self.all.len() - self.records.last().map_or(0, |&(_, start)| start);
        let qualities = |left: usize| if left == 0 { Part::Between } else { Part::Qualities(left) };
        Ok(match (part, line.trim_start().bytes().next()) {
            (_, None) | (Part::Between | Part::Fasta, Some(b';')) | (Part::Between, Some(b'#')) => {
                part
            }
            (Part::Qualities(left), _) => match left.checked_sub(line.len()) {
                Some(left) => qualities(left),
                None => bail!("the qualities do not match the sequence; expected {len} of them"),
            },
            (Part::Between | Part::Fasta, Some(mark @ (b'>' | b'@'))) => {
                self.records.push((number, self.all.len()));
                if mark == b'>' { Part::Fasta } else { Part::Fastq }
            }
            (Part::Between, _) => {
                bail!("found {}; expected a header that starts with > or @", quote(line))
            }
            (Part::Fastq, Some(b'+')) => qualities(len),
            (Part::Fastq, Some(b'@')) => {
                bail!("found a header; expected the + line of the record before it")
            }
            _ => {
                self.add_bases(line)?;
                part
            }
        })
    }

    /// Adds a line without its spaces and tabs.
    fn add_bases(&mut self, line: &str) -> Result<()> {
        if line.bytes().fold(u8::MAX, u8::min) > b'>' {
            self.all += line;
            return Ok(());
        }
        ensure!(
            !line.contains('>'),
            "found '>' inside a sequence; expected it only at the start of a line"
        );
        if let Some(control) = line.chars().find(|&c| c < ' ' && c != '\t') {
            bail!("found {control:?} in a sequence; expected no control characters");
        }
        self.all.extend(line.split([' ', '\t']));
        Ok(())
    }

    pub fn strings(&self) -> Vec<&str> {
        let starts = self.records.iter().map(|&(_, start)| start);
        let ends = starts.clone().skip(1).chain([self.all.len()]);
        starts.zip(ends).map(|(start, end)| &self.all[start..end]).collect()
    }

    /// Where a character of a sequence stands, for a message.
    pub fn place(&self, string: usize, offset: usize) -> String {
        format!(
            "record {} at line {}, character {}",
            string + 1,
            self.records[string].0,
            offset + 1
        )
    }
}

/// Whether lines that are read as plain strings look like these formats.
pub fn resemble(lines: &[&str]) -> bool {
    let lines = &lines[lines.iter().take_while(|line| line.starts_with(';')).count()..];
    match lines {
        [header, _, ..] if header.starts_with('>') => true,
        [header, _, plus, ..] => header.starts_with('@') && plus.starts_with('+'),
        _ => false,
    }
}
