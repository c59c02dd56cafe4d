//! The flags that `encode` and `decode` share.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rondel::bwt::Alphabet;
use rondel::bwt::file::Width;

use crate::commands::Usage;
use crate::input::strings::Order;
use crate::input::{self, Input};
use crate::output::sink::Sink;
use crate::output::{self, progress};

#[derive(clap::Args)]
pub struct Files {
    /// The input [default: standard input]
    pub file: Option<PathBuf>,
    /// The output, which appears whole or not at all [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Files {
    pub fn write(
        &self,
        out: &mut impl Write,
        write: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<()> {
        let mut sink = Sink::new(self.file.as_deref(), self.output.as_deref(), out)?;
        write(&mut sink)?;
        sink.finish()
    }

    /// Runs the slow part of a command, showing progress unless a person is typing the input.
    /// Then tells the user what `work` has noted.
    pub fn work<T>(
        &self,
        doing: &str,
        work: impl FnOnce(Input, &mut Vec<String>) -> Result<T>,
    ) -> Result<T> {
        let (file, mut notes) = (self.file.as_deref(), Vec::new());
        let run = || input::read(file, |input| work(input, &mut notes));
        let typed = input::file(file).is_none() && io::stdin().is_terminal();
        let result = if typed { run() } else { progress::show(doing, None, run) };
        output::note_all(file, notes);
        result
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The readable form")]
pub struct Readable {
    /// Each line is a string, and the column is one line with a marker for each
    #[arg(long)]
    pub text: bool,
    /// The character that ends a string [default: $]
    #[arg(long, value_name = "CHAR", requires = "text", conflicts_with = "cyclic", value_parser = marker)]
    marker: Option<char>,
    /// The characters in the order that they sort [default: the marker, then by code point]
    #[arg(
        long,
        value_name = "CHARS",
        requires = "text",
        group = "order",
        allow_hyphen_values = true
    )]
    alphabet: Option<String>,
    /// Sort as ropebwt does, ACGTN; when encoding, raise lower case and make other letters N
    #[arg(long, requires = "text", group = "order")]
    dna: bool,
    /// Sort the marker as the character that it is, as a plain sort of the rotations does
    #[arg(long, requires = "text", group = "order")]
    by_code_point: bool,
    /// When decoding, keep the marker at the end of each line
    #[arg(long, requires = "text", conflicts_with = "cyclic")]
    pub keep_marker: bool,
    /// When encoding, read FASTA or FASTQ whatever the file is called
    #[arg(long, requires = "text", conflicts_with = "cyclic")]
    pub sequences: bool,
}

pub fn width() -> impl TypedValueParser<Value = Width> {
    PossibleValuesParser::new(["u8", "u16", "u32"]).map(|name| match &*name {
        "u8" => Width::U8,
        "u16" => Width::U16,
        _ => Width::U32,
    })
}

fn marker(text: &str) -> Result<char, &'static str> {
    text.parse()
        .ok()
        .filter(|marker| !matches!(marker, '\n' | '\r'))
        .ok_or("expected one character, and not a line break")
}

impl Readable {
    pub fn order(&self) -> Result<Order, Usage> {
        let marker = self.marker.unwrap_or('$');
        let alphabet = if self.dna {
            Alphabet::dna(marker)
        } else if self.by_code_point {
            Alphabet::by_code_point(marker)
        } else {
            let alphabet = Alphabet::new(marker, self.alphabet.as_deref());
            alphabet.map_err(|error| Usage(format!("--alphabet: {error}")))?
        };
        Ok(Order {
            alphabet,
            marker,
            given: self.dna || self.by_code_point || self.alphabet.is_some(),
        })
    }
}

pub fn refuse_terminal(sink: &Sink) -> Result<(), Usage> {
    let message =
        "binary output is not written to a terminal; pass -o OUT, or --text for the readable form";
    if sink.is_terminal() { Err(Usage(message.into())) } else { Ok(()) }
}
