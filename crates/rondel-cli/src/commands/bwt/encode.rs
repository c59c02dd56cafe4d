//! `rondel bwt encode`.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use rondel::bwt::{self, Symbol};

use super::{Files, Readable, Usage, refuse_terminal};
use crate::input::container::{self, Header, Width, swap_little_endian};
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
    #[arg(long, conflicts_with = "text")]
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
        let width = self.symbols.unwrap_or(Width::U8);
        with_width!(width, self.binary(width, sink))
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
        sink.write(b"\n")?;
        index.map_or(Ok(()), |index| sink.print_index(index as u64))
    }

    fn binary<S: Symbol + Pod>(&self, width: Width, sink: &mut Sink) -> Result<()> {
        let (header, mut column) = self.files.work("encoding", |input, _| {
            let mut text = container::symbols::<S>(input.bytes, input.len)?;
            let (column, index) =
                if self.cyclic { bwt::encode_cyclic(&text) } else { bwt::encode(&text) }?;
            let (len, crc) = (text.len() as u64, crc32fast::hash(swap_little_endian(&mut text)));
            Ok((Header { cyclic: self.cyclic, width, crc, len, index: index as u64 }, column))
        })?;
        if self.raw {
            sink.write(swap_little_endian(&mut column))?;
            return sink.print_index(header.index);
        }
        sink.write(&header.bytes())?;
        sink.write(swap_little_endian(&mut column))
    }
}
