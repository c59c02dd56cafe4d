//! `rondel bwt decode`.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow};
use clap::ArgGroup;
use rondel::bwt::file::{self, File, Symbols, Text, Width};
use rondel::bwt::{Decoder, Form};

use super::flags::{Files, Readable, refuse_terminal, width};
use super::index::Choice;
use super::regions::RegionFlags;
use super::stored::{self, Stored};
use crate::commands::Usage;
use crate::input::{self, Input, strings};
use crate::output::progress;
use crate::output::sink::Sink;

/// Recover the text from a column, or the sequences from an index of ropebwt, msbwt or SGA
#[derive(clap::Args)]
#[command(groups = [ArgGroup::new("bare").args(["raw", "text"]), ArgGroup::new("ends")])]
#[command(after_help = "\
Examples:
  rondel bwt decode tokens.bwt -o tokens.bin
  rondel bwt decode column --raw --cyclic --index 461 -o block
  rondel bwt decode --text --dna reads.bwt
  rondel bwt decode genomes.fmd --forward --fasta -o genomes.fa
  rondel bwt decode genomes.fmd --region chr1:1,001-2,000")]
pub struct Decode {
    #[command(flatten)]
    pub(super) files: Files,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Read a bare column, as other tools write it
    #[arg(long, requires = "ends")]
    raw: bool,
    /// With --raw or --cyclic, the index that came with the column
    #[arg(long, value_name = "I", group = "ends", requires = "bare")]
    index: Option<u64>,
    /// With --raw, the column has its markers in place, as this byte; they stay in the output
    #[arg(long, value_name = "N", group = "ends", requires = "raw", conflicts_with_all = ["cyclic", "text"])]
    marker_byte: Option<u8>,
    /// With --raw, the type of a symbol [default: u8]
    #[arg(long, requires = "raw", conflicts_with = "text", value_parser = width())]
    symbols: Option<Width>,
    /// With --raw or --text, the column has no end marker, as in bzip2
    #[arg(long, requires = "bare")]
    cyclic: bool,
    #[command(flatten)]
    readable: Readable,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    regions: RegionFlags,
}

impl Decode {
    pub fn run(&self, sink: &mut Sink) -> Result<()> {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let threads = threads.unwrap_or(NonZeroUsize::MIN);
        let decoder = &mut Decoder::new().threads(threads);
        if self.readable.text {
            return self.readable(decoder, sink);
        }
        if self.raw {
            return write(&self.files.work("decoding", |input, _| self.raw(input, decoder))?, sink);
        }
        match self.files.work("reading", |input, _| stored::open(input))? {
            Stored::Index(index) => self.choice.write(index.threads(threads), self.files.file.as_deref(), &self.regions, sink),
            Stored::Other(_) if self.choice.is_made() || self.regions.are_given() => {
                Err(Usage("--strings, --region, --forward, --fasta and --names are for an index of DNA, and this is none".into()).into())
            }
            Stored::Other(input) => {
                let decode = || match &input.file {
                    Some(file) => Text::of_file(file, decoder),
                    None => File::read(input.bytes, input.len)?.into_text(decoder),
                };
                let text = progress::show("decoding", None, decode).map_err(hinted);
                write(&text.with_context(|| input::name(self.files.file.as_deref()))?, sink)
            }
        }
    }

    fn raw(&self, input: Input, decoder: &mut Decoder) -> Result<Text> {
        let (width, index) = (self.symbols.unwrap_or(Width::U8), self.index().unwrap_or_default());
        let form = if self.cyclic { Form::Cyclic(index) } else { Form::Indexed(index) };
        let form = self.marker_byte.map_or(form, Form::Marked);
        // Some files, such as those in /proc, do not know their own length.
        Ok(match input.file.filter(|_| input.len > 0) {
            Some(file) => Text::of_bare_file(&file, width, form, decoder)?,
            None => Text::of_column(Symbols::read(input.bytes, width, input.len)?, form, decoder)?,
        })
    }

    fn index(&self) -> Option<usize> {
        self.index.map(|index| usize::try_from(index).unwrap_or(usize::MAX))
    }

    fn readable(&self, decoder: &mut Decoder, sink: &mut Sink) -> Result<()> {
        let order = self.readable.order()?;
        if self.cyclic {
            let decode =
                |input, _: &mut _| strings::decode_cyclic(input, &order, self.index(), decoder);
            return sink.write_text((self.files.work("decoding", decode)? + "\n").as_bytes());
        }
        if self.index.is_some() {
            Err(Usage("a column with markers has no index; pass --cyclic if it has none".into()))?;
        }
        let text = self
            .files
            .work("decoding", |input, notes| strings::decode(input, &order, decoder, notes))?;
        let lines = match u8::try_from(order.marker) {
            _ if self.readable.keep_marker => {
                text.replace(order.marker, &format!("{}\n", order.marker)).into_bytes()
            }
            Ok(marker @ ..0x80) => text
                .into_bytes()
                .into_iter()
                .map(|byte| if byte == marker { b'\n' } else { byte })
                .collect(),
            _ => text.replace(order.marker, "\n").into_bytes(),
        };
        sink.write_text(&lines)
    }
}

pub fn hinted(error: file::Error) -> anyhow::Error {
    match error {
        file::Error::NoHeader => anyhow!(
            "this is neither a rondel file nor an index; pass --text for a readable column, or --raw and --index for a bare one"
        ),
        error => error.into(),
    }
}

fn write(text: &Text, sink: &mut Sink) -> Result<()> {
    if sink.is_terminal() {
        let (mut bytes, is_binary) = (Vec::new(), |c: char| c.is_control() && !c.is_whitespace());
        text.write(&mut bytes)?;
        if str::from_utf8(&bytes).map_or(true, |text| text.contains(is_binary)) {
            refuse_terminal(sink)?;
        }
    }
    Ok(text.write(sink)?)
}
