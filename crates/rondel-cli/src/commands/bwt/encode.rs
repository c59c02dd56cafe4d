//! `rondel bwt encode`.

use std::io::Write;

use anyhow::{Result, ensure};
use rondel::bwt::file::{File, Symbols, Width};

use super::flags::{Files, Readable, refuse_terminal, width};
use crate::commands::Usage;
use crate::input::{self, sequences, strings};
use crate::output::sink::Sink;

/// Turn a text into its column, by default in a checksummed file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel bwt encode tokens.bin --symbols u32 -o tokens.bwt
  rondel bwt encode block --raw --cyclic -o column
  rondel bwt encode --text --dna reads.fq.gz")]
pub struct Encode {
    #[command(flatten)]
    pub(super) files: Files,
    /// The type of a symbol; wide ones are little-endian [default: u8]
    #[arg(long, conflicts_with = "text", value_parser = width())]
    symbols: Option<Width>,
    /// Sort the text's own rotations, with no end marker, as bzip2 does
    #[arg(long)]
    cyclic: bool,
    /// Write the bare column to OUT, and print its index
    #[arg(long, conflicts_with = "text", requires = "output")]
    raw: bool,
    #[command(flatten)]
    readable: Readable,
}

impl Encode {
    pub fn run(&self, sink: &mut Sink) -> Result<()> {
        if self.readable.text {
            return self.readable(sink);
        }
        if self.raw && !sink.is_file() {
            Err(Usage("--raw prints the index, so the column needs a file; pass -o OUT".into()))?;
        }
        refuse_terminal(sink)?;
        let file = self.files.work("encoding", |input, _| {
            let text = Symbols::read(input.bytes, self.symbols.unwrap_or(Width::U8), input.len)?;
            Ok(File::encode(text, self.cyclic)?)
        })?;
        if !self.raw {
            return Ok(file.write(sink)?);
        }
        let (column, index) = file.column();
        sink.write_all(column.bytes())?;
        sink.print_index(index)
    }

    fn readable(&self, sink: &mut Sink) -> Result<()> {
        let (order, extension) =
            (self.readable.order()?, input::extension(self.files.file.as_deref()));
        let sequences = self.readable.sequences || sequences::EXTENSIONS.contains(&&*extension);
        let (column, index) = self.files.work("encoding", |input, notes| {
            if self.cyclic {
                ensure!(!sequences, "--cyclic takes one line of text, not FASTA or FASTQ");
                strings::encode_cyclic(input, &order).map(|(column, index)| (column, Some(index)))
            } else if sequences {
                Ok((strings::encode_sequences(input, &order)?, None))
            } else {
                Ok((strings::encode_lines(input, &order, notes)?, None))
            }
        })?;
        sink.write_text(column.as_bytes())?;
        sink.write_all(b"\n")?;
        index.map_or(Ok(()), |index| sink.print_index(index as u64))
    }
}
