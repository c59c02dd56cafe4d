//! The readable form of a transform: lines or sequences in one direction, a column in the other.

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use rondel::bwt::{self, Alphabet, Decoder};

use super::Input;
use super::sequences::{self, Sequences};
use rondel_host::text::{self, Encodings, Text};

/// The longest column that is decoded again under another order, to see if that fits too.
const MAX_RETRIED: usize = 1 << 20;

/// How characters sort, and which of them ends a string.
pub struct Order {
    pub alphabet: Alphabet,
    pub marker: char,
    /// Whether the user chose it.
    pub given: bool,
}

/// The column of the lines that are not blank. A marker may end a line.
pub fn encode_lines(input: Input, order: &Order, notes: &mut Vec<String>) -> Result<String> {
    let text = read(input)?;
    let strings: Vec<&str> = filled_lines(&text)
        .map(|(_, line)| line.strip_suffix(order.marker).unwrap_or(line))
        .collect();
    if sequences::resemble(&strings) {
        notes.push("read each line as a string; pass --sequences if this is FASTA or FASTQ".into());
    }
    order
        .alphabet
        .encode(&strings)
        .map_err(|error| placed(error, |line, offset| place(&text, line, offset)))
}

/// The column of the sequences in a FASTA or FASTQ file.
pub fn encode_sequences(input: Input, order: &Order) -> Result<String> {
    let sequences = Sequences::read(input.bytes)?;
    let column = order.alphabet.encode(&sequences.strings());
    column.map_err(|error| placed(error, |string, offset| sequences.place(string, offset)))
}

/// The column of one line without a marker, and its index.
pub fn encode_cyclic(input: Input, order: &Order) -> Result<(String, usize)> {
    let text = read(input)?;
    let mut lines = filled_lines(&text);
    let line = lines.next().map_or("", |(_, line)| line);
    if let Some((number, _)) = lines.next() {
        bail!("line {number}: found a second line; expected one text with --cyclic");
    }
    order
        .alphabet
        .encode_cyclic(line)
        .map_err(|error| placed(error, |_, offset| place(&text, 0, offset)))
}

/// The text of a cyclic column. Its index is given, or is on a second line as encoding prints it.
pub fn decode_cyclic(
    input: Input,
    order: &Order,
    index: Option<usize>,
    decoder: &mut Decoder,
) -> Result<String> {
    let text = read(input)?;
    // An empty column leaves only its index, on the second line.
    let mut lines = text::lines(&text);
    let (column, rest) = (lines.next().unwrap_or(""), lines.collect::<String>());
    let printed = rest.trim().parse::<usize>().ok();
    ensure!(
        printed.is_some() || rest.trim().is_empty(),
        "found a second line; expected one column with --cyclic"
    );
    let index = index.or(printed).context("the column has no index; pass --index")?;
    let decoded = order.alphabet.decode_cyclic(column, index, decoder);
    decoded.map_err(|error| placed(error, |_, offset| place(&text, 0, offset)))
}

/// The strings of a column, each with its marker. Line breaks in the column are ignored.
pub fn decode(
    input: Input,
    order: &Order,
    decoder: &mut Decoder,
    notes: &mut Vec<String>,
) -> Result<String> {
    let (mut text, starts) = unwrap(read(input)?);
    let others = if order.given { Vec::new() } else { other_orders(&text, order.marker) };
    let tried = text.len() <= MAX_RETRIED;
    let others: Vec<(&str, Option<String>)> = others
        .into_iter()
        .map(|(flag, alphabet)| {
            (flag, tried.then(|| alphabet.decode(&text, decoder).ok()).flatten())
        })
        .collect();

    let decoded = order.alphabet.decode_in_place(&mut text, decoder);
    let differs = |other: &Option<String>| {
        other.as_ref().is_some_and(|other| decoded.is_err() || *other != text)
    };
    let flag = others.iter().find(|(_, other)| !tried || differs(other)).map(|&(flag, _)| flag);
    let hint = |text: &str| {
        flag.map(|flag| match tried {
            true => format!("with {flag} the column is that of {text}"),
            false => format!("pass {flag} if the column was sorted that way"),
        })
    };
    match (decoded, hint("a text")) {
        (Ok(()), _) => {
            let note = |hint| format!("sorted the marker first, then by code point; {hint}");
            notes.extend(hint("another text").map(note));
            Ok(text)
        }
        (Err(bwt::Error::NoMarker), _) => bail!(
            "the column has no {:?}; expected one for each string, or another --marker, or --cyclic",
            order.marker
        ),
        (Err(error @ bwt::Error::ShortCycle { .. }), Some(hint)) => bail!("{error}; {hint}"),
        (Err(error), _) => Err(placed(error, |_, offset| {
            let line = starts.partition_point(|&start| start <= offset);
            format!("line {line}, column {}", offset - starts[line - 1] + 1)
        })),
    }
}

/// The usual orders that would sort this column's characters otherwise, with their flags.
fn other_orders(column: &str, marker: char) -> Vec<(&'static str, Alphabet)> {
    let is_base =
        |byte: u8| matches!(byte, b'A' | b'C' | b'G' | b'T' | b'N') | (char::from(byte) == marker);
    let dna = column.contains('N')
        && column.contains('T')
        && column
            .as_bytes()
            .chunks(1 << 12)
            .all(|bytes| bytes.iter().fold(true, |all, &byte| all & is_base(byte)));
    let below = match u8::try_from(marker) {
        Ok(marker @ ..0x80) => column.bytes().fold(u8::MAX, u8::min) < marker,
        _ => column.chars().any(|character| character < marker),
    };
    let orders = [
        (dna, "--dna", Alphabet::dna(marker)),
        (below, "--by-code-point", Alphabet::by_code_point(marker)),
    ];
    orders
        .into_iter()
        .filter_map(|(differs, flag, alphabet)| differs.then_some((flag, alphabet)))
        .collect()
}

/// A text without its line breaks, and how many characters come before each of its lines.
fn unwrap(mut text: String) -> (String, Vec<usize>) {
    text.truncate(text.trim_end_matches(['\n', '\r']).len());
    if !text.contains('\n') && !text.contains('\r') {
        return (text, vec![0]);
    }
    let lengths = text::lines(&text).map(|line| line.chars().count());
    let starts =
        lengths.scan(0, |start, len| Some(std::mem::replace(start, *start + len))).collect();
    (text::lines(&text).collect(), starts)
}

fn read(input: Input) -> Result<String> {
    let mut text = String::new();
    // Only a hint: the text grows if it must.
    let _ = text.try_reserve_exact(input.len as usize);
    Text::new(input.bytes, Encodings::Unicode)?.read(text, |_| Ok(()))
}

/// The lines that are not blank, with their numbers.
fn filled_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(text::lines(text)).filter(|(_, line)| !line.trim().is_empty())
}

/// Where a character of one of those lines stands.
fn place(text: &str, line: usize, offset: usize) -> String {
    let number = filled_lines(text).nth(line).map_or(1, |(number, _)| number);
    format!("line {number}, column {}", offset + 1)
}

/// Restates a bad character's place in terms of the file.
fn placed(error: bwt::Error, place: impl Fn(usize, usize) -> String) -> Error {
    match error {
        bwt::Error::Character { string, offset, character, reason } => {
            anyhow!("{}: {character:?} {reason}", place(string, offset))
        }
        error => error.into(),
    }
}
