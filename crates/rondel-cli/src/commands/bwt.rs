//! `rondel bwt encode` and `rondel bwt decode`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bytemuck::Pod;
use rondel::bwt::{self, Alphabet, Decoder, Form, Symbol};

use super::Usage;
use crate::input::container::{self, Header, Width, swap_little_endian};
use crate::input::{self, Input, strings};
use crate::output::file::{self, Draft};
use crate::output::progress;

/// Make or undo a Burrows–Wheeler transform
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  rondel bwt encode book.txt -o book.bwt
  echo 'annb$aa' | rondel bwt decode --text")]
pub enum Bwt {
    Encode(Encode),
    Decode(Decode),
}

/// Turn a text into its column, by default in a checksummed file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel bwt encode tokens.bin --symbols u32 -o tokens.bwt
  rondel bwt encode block --raw --cyclic -o column
  rondel bwt encode --text reads.fq.gz --alphabet ACGTN")]
pub struct Encode {
    #[command(flatten)]
    files: Files,
    /// The type of a symbol; wide ones are little-endian [default: u8]
    #[arg(long, conflicts_with = "text")]
    symbols: Option<Width>,
    /// Sort the text's own rotations, with no end marker, as bzip2 does
    #[arg(long, conflicts_with = "text")]
    cyclic: bool,
    /// Write the bare column to OUT, and print its index
    #[arg(long, conflicts_with = "text", requires = "output")]
    raw: bool,
    #[command(flatten)]
    readable: Readable,
}

/// Recover the text from a column, and check that it is one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel bwt decode tokens.bwt -o tokens.bin
  rondel bwt decode column --raw --cyclic --index 461 -o block
  rondel bwt decode --text reads.bwt --alphabet ACGTN")]
pub struct Decode {
    #[command(flatten)]
    files: Files,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Read a bare column, as other tools write it
    #[arg(long, conflicts_with = "text", requires = "index")]
    raw: bool,
    /// With --raw, the index that came with the column
    #[arg(long, value_name = "I", requires = "raw", conflicts_with = "text")]
    index: Option<u64>,
    /// With --raw, the type of a symbol [default: u8]
    #[arg(long, requires = "raw", conflicts_with = "text")]
    symbols: Option<Width>,
    /// With --raw, the column has no end marker, as in bzip2
    #[arg(long, requires = "raw", conflicts_with = "text")]
    cyclic: bool,
    #[command(flatten)]
    readable: Readable,
}

#[derive(clap::Args)]
struct Files {
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// The output, which appears whole or not at all [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The readable form")]
struct Readable {
    /// Each line is a string, and the column is one line with a marker for each
    #[arg(long)]
    text: bool,
    /// The character that ends a string [default: $]
    #[arg(long, value_name = "CHAR", requires = "text", value_parser = marker)]
    marker: Option<char>,
    /// The characters in the order that they sort, such as ACGTN [default: by code point]
    #[arg(long, value_name = "CHARS", requires = "text", allow_hyphen_values = true)]
    alphabet: Option<String>,
    /// When encoding, read FASTA or FASTQ whatever the file is called
    #[arg(long, requires = "text")]
    sequences: bool,
}

fn marker(text: &str) -> Result<char, &'static str> {
    text.parse()
        .ok()
        .filter(|marker| !matches!(marker, '\n' | '\r'))
        .ok_or("expected one character, and not a line break")
}

impl Readable {
    fn alphabet(&self) -> Result<(Alphabet, char), Usage> {
        let marker = self.marker.unwrap_or('$');
        let alphabet = Alphabet::new(marker, self.alphabet.as_deref());
        Ok((alphabet.map_err(|error| Usage(format!("--alphabet: {error}")))?, marker))
    }
}

/// Calls a generic method with the symbol type that a `Width` names.
macro_rules! with_width {
    ($width:expr, $self:ident.$method:ident($($argument:expr),*)) => {
        match $width {
            Width::U8 => $self.$method::<u8>($($argument),*),
            Width::U16 => $self.$method::<u16>($($argument),*),
            Width::U32 => $self.$method::<u32>($($argument),*),
        }
    };
}

impl Bwt {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let (Self::Encode(Encode { files, .. }) | Self::Decode(Decode { files, .. })) = &self;
        let mut sink = Sink::new(files, out)?;
        match &self {
            Self::Encode(encode) => encode.run(&mut sink)?,
            Self::Decode(decode) => decode.run(&mut sink)?,
        }
        // If the index cannot be printed, the bare column must not appear without it.
        sink.out.flush()?;
        sink.draft.map_or(Ok(()), Draft::publish)
    }
}

impl Files {
    /// Runs the slow part of a command, showing progress unless a person is typing the input.
    fn work<T>(&self, doing: &str, work: impl FnOnce(Input) -> Result<T>) -> Result<T> {
        let (file, run) = (self.file.as_deref(), || input::read(self.file.as_deref(), work));
        if input::file(file).is_none() && io::stdin().is_terminal() {
            run()
        } else {
            progress::show(doing, run)
        }
    }
}

impl Encode {
    fn run(&self, sink: &mut Sink<impl Write>) -> Result<()> {
        if self.readable.text {
            let (alphabet, marker) = self.readable.alphabet()?;
            let sequences = self.readable.sequences
                || self.files.file.as_deref().is_some_and(strings::names_sequences);
            let column = self.files.work("encoding", |input| match sequences {
                true => strings::encode_sequences(input.bytes, &alphabet),
                false => strings::encode_lines(input.bytes, &alphabet, marker),
            })?;
            return sink.write_text(&column).and_then(|()| sink.write(b"\n"));
        }
        if self.raw && sink.draft.is_none() {
            Err(Usage("--raw prints the index, so the column needs a file; pass -o OUT".into()))?;
        }
        sink.refuse_terminal()?;
        let width = self.symbols.unwrap_or(Width::U8);
        with_width!(width, self.binary(width, sink))
    }

    fn binary<S: Symbol + Pod>(&self, width: Width, sink: &mut Sink<impl Write>) -> Result<()> {
        let (header, mut column) = self.files.work("encoding", |input| {
            let mut text = container::symbols::<S>(input.bytes, input.len)?;
            let (column, index) =
                if self.cyclic { bwt::encode_cyclic(&text) } else { bwt::encode(&text) }?;
            let (len, crc) = (text.len() as u64, crc32fast::hash(swap_little_endian(&mut text)));
            Ok((Header { cyclic: self.cyclic, width, crc, len, index: index as u64 }, column))
        })?;
        if self.raw {
            sink.write(swap_little_endian(&mut column))?;
            return Ok(writeln!(sink.out, "{}", header.index)?);
        }
        sink.write(&header.bytes())?;
        sink.write(swap_little_endian(&mut column))
    }
}

impl Decode {
    fn run(&self, sink: &mut Sink<impl Write>) -> Result<()> {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let mut decoder = Decoder::new().threads(threads.unwrap_or(NonZeroUsize::MIN));
        if self.readable.text {
            let (alphabet, marker) = self.readable.alphabet()?;
            let lines = self.files.work("decoding", |input| {
                strings::decode(input.bytes, &alphabet, marker, &mut decoder)
            })?;
            return sink.write_text(&lines);
        }
        let text = self.files.work("decoding", |mut input| {
            let header =
                self.index.is_none().then(|| Header::read(&mut input.bytes)).transpose()?;
            let width = header.map(|header| header.width).or(self.symbols).unwrap_or(Width::U8);
            with_width!(width, self.binary(input, header, &mut decoder))
        })?;
        let is_binary = |c: char| c.is_control() && !c.is_whitespace();
        if sink.is_terminal()
            && str::from_utf8(text.bytes()).map_or(true, |text| text.contains(is_binary))
        {
            sink.refuse_terminal()?;
        }
        sink.write(text.bytes())
    }

    fn binary<S: Symbol + Pod>(
        &self,
        input: Input,
        header: Option<Header>,
        decoder: &mut Decoder,
    ) -> Result<Box<dyn Bytes>> {
        let (mut data, cyclic, index) = match header {
            Some(header) => {
                (header.column::<S>(input.bytes, input.len)?, header.cyclic, header.index)
            }
            None => (
                container::symbols(input.bytes, input.len)?,
                self.cyclic,
                self.index.unwrap_or_default(),
            ),
        };
        let index = usize::try_from(index).unwrap_or(usize::MAX);
        decoder.decode_in_place(
            &mut data,
            if cyclic { Form::Cyclic(index) } else { Form::Indexed(index) },
        )?;
        let bytes = swap_little_endian(&mut data);
        if let Some(Header { crc: stored, .. }) = header {
            let crc = crc32fast::hash(bytes);
            ensure!(
                crc == stored,
                "the file is damaged: the text's checksum is {crc:08x}, but the header gives {stored:08x}"
            );
        }
        Ok(Box::new(data))
    }
}

/// Symbols of any width, seen as bytes without a copy.
trait Bytes {
    fn bytes(&self) -> &[u8];
}

impl<S: Pod> Bytes for Vec<S> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

/// Where the result goes: the draft of `-o` if there is one, or else standard output.
struct Sink<'a, W> {
    draft: Option<Draft>,
    out: &'a mut W,
}

impl<'a, W: Write> Sink<'a, W> {
    fn new(files: &Files, out: &'a mut W) -> Result<Self> {
        let draft = |path: &Path| {
            file::protect(files.file.as_deref(), path).and_then(|()| Draft::new(path))
        };
        Ok(Self { draft: input::file(files.output.as_deref()).map(draft).transpose()?, out })
    }

    fn is_terminal(&self) -> bool {
        self.draft.is_none() && io::stdout().is_terminal()
    }

    fn refuse_terminal(&self) -> Result<(), Usage> {
        let message = "binary output is not written to a terminal; pass -o OUT, or --text for the readable form";
        if self.is_terminal() { Err(Usage(message.into())) } else { Ok(()) }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.draft {
            Some(draft) => draft.write(bytes),
            None => Ok(self.out.write_all(bytes)?),
        }
    }

    /// A reader drops one U+FEFF as a byte-order mark, so a text that begins with it gets two.
    fn write_text(&mut self, text: &str) -> Result<()> {
        if text.starts_with('\u{feff}') {
            self.write("\u{feff}".as_bytes())?;
        }
        self.write(text.as_bytes())
    }
}
