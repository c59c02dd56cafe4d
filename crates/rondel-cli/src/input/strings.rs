//! The readable form of a transform: lines or sequences in one direction, a column in the other.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use needletail::errors::ParseErrorKind;
use rondel::bwt::{self, Alphabet, Decoder};

use super::text;

const EXTENSIONS: [&str; 9] = ["fa", "fasta", "fas", "fna", "ffn", "faa", "frn", "fq", "fastq"];

/// Whether a name such as `reads.fq.gz` says FASTA or FASTQ.
pub fn names_sequences(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let extension = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.');
    extension.is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// The column of the lines that are not blank. A marker may end a line.
pub fn encode_lines(bytes: impl Read + Send, alphabet: &Alphabet, marker: char) -> Result<String> {
    let text = unicode(bytes)?;
    let lines = || (1..).zip(text::lines(&text)).filter(|(_, line)| !line.trim().is_empty());
    let strings: Vec<&str> =
        lines().map(|(_, line): (u64, _)| line.strip_suffix(marker).unwrap_or(line)).collect();
    alphabet.encode(&strings).map_err(|error| {
        placed(error, |string, offset| {
            Some(format!("line {}, column {}", lines().nth(string)?.0, offset + 1))
        })
    })
}

/// The column of the sequences in a FASTA or FASTQ file, which may be gzipped.
pub fn encode_sequences(bytes: impl Read + Send, alphabet: &Alphabet) -> Result<String> {
    let mut bytes = std::io::BufReader::new(text::utf8(bytes)?);
    let empty = std::io::BufRead::fill_buf(&mut bytes)?.is_empty();
    let (mut all, mut records) = (String::new(), Vec::new());
    if !empty {
        let mut reader = needletail::parse_fastx_reader(bytes).map_err(unreadable)?;
        while let Some(record) = reader.next() {
            let (record, start) = (record.map_err(unreadable)?, all.len());
            let line = record.start_line_number();
            append(&mut all, &record.seq())
                .with_context(|| format!("record {} at line {line}", records.len() + 1))?;
            records.push((line, start..all.len()));
        }
    }
    let strings: Vec<&str> = records.iter().map(|(_, range)| &all[range.clone()]).collect();
    alphabet.encode(&strings).map_err(|error| {
        placed(error, |string, offset| {
            Some(format!(
                "record {} at line {}, character {}",
                string + 1,
                records[string].0,
                offset + 1
            ))
        })
    })
}

/// Adds a sequence without its spaces and tabs. A readable column cannot hold a NUL or a CR.
fn append(all: &mut String, sequence: &[u8]) -> Result<()> {
    let sequence = str::from_utf8(sequence).context("the sequence is not text")?;
    if sequence.bytes().fold(u8::MAX, u8::min) > b' ' {
        *all += sequence;
    } else if let Some(control) = sequence.chars().find(|&c| c < ' ' && c != '\t') {
        bail!("found {control:?} in the sequence; expected no control characters");
    } else {
        all.extend(sequence.split([' ', '\t']));
    }
    Ok(())
}

/// The strings of a column, a line each. Line breaks in the column are ignored.
pub fn decode(
    bytes: impl Read + Send,
    alphabet: &Alphabet,
    marker: char,
    decoder: &mut Decoder,
) -> Result<String> {
    let text = unicode(bytes)?;
    let line = text.trim_end_matches(['\n', '\r']);
    let joined =
        (line.contains('\n') || line.contains('\r')).then(|| text::lines(line).collect::<String>());
    let strings = alphabet.decode(joined.as_deref().unwrap_or(line), decoder).map_err(|error| {
        match error {
            bwt::Error::NoMarker => anyhow!(
                "the column has no {marker:?}; expected one for each string, or another --marker"
            ),
            error => placed(error, |_, offset| {
                let (at, _) =
                    line.char_indices().filter(|(_, c)| !matches!(c, '\n' | '\r')).nth(offset)?;
                Some(text::place(&line[..at]))
            }),
        }
    })?;
    Ok(strings.replace(marker, "\n"))
}

fn unicode(bytes: impl Read + Send) -> Result<String> {
    String::from_utf8(text::read_all(bytes)?).map_err(|error| {
        let (before, after) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let place = text::place(&String::from_utf8_lossy(before));
        anyhow!("{place}: found the byte {:#04x}; expected UTF-8 or UTF-16 text", after[0])
    })
}

/// Restates a bad character's place in terms of the file.
fn placed(error: bwt::Error, place: impl Fn(usize, usize) -> Option<String>) -> Error {
    match error {
        bwt::Error::Character { string, offset, character, reason } => {
            anyhow!("{}: {character:?} {reason}", place(string, offset).unwrap_or_default())
        }
        error => error.into(),
    }
}

fn unreadable(error: needletail::errors::ParseError) -> Error {
    match error.kind {
        ParseErrorKind::EmptyFile => {
            anyhow!("the file ends before its first FASTA or FASTQ record")
        }
        _ => anyhow!("cannot read it as FASTA or FASTQ: {error}"),
    }
}
