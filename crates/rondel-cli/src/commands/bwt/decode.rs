//! `rondel bwt decode`.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use clap::ArgGroup;
use rondel::bwt::{Decoder, Form, Symbol};

use super::{Files, Readable, Usage, refuse_terminal};
use crate::input::container::{self, Header, Width, swap_little_endian};
use crate::input::{Input, packed, strings};
use crate::output::sink::Sink;

/// Recover the text from a column, and check that it is one
#[derive(clap::Args)]
#[command(groups = [ArgGroup::new("bare").args(["raw", "text"]), ArgGroup::new("ends")])]
#[command(after_help = "\
Examples:
  rondel bwt decode tokens.bwt -o tokens.bin
  rondel bwt decode column --raw --cyclic --index 461 -o block
  rondel bwt decode --text --dna reads.bwt")]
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
    #[arg(long, requires = "raw", conflicts_with = "text")]
    symbols: Option<Width>,
    /// With --raw or --text, the column has no end marker, as in bzip2
    #[arg(long, requires = "bare")]
    cyclic: bool,
    #[command(flatten)]
    readable: Readable,
}

impl Decode {
    pub fn run(&self, sink: &mut Sink) -> Result<()> {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let mut decoder = Decoder::new().threads(threads.unwrap_or(NonZeroUsize::MIN));
        if self.readable.text {
            return self.readable(&mut decoder, sink);
        }
        let text = self.files.work("decoding", |mut input, _| {
            let mut header = None;
            if !self.raw {
                input.bytes = packed::unpack(input.bytes)?.1;
                header = Some(Header::read(&mut input.bytes)?);
            }
            let width = header.map(|header| header.width).or(self.symbols).unwrap_or(Width::U8);
            with_width!(width, self.binary(input, header, &mut decoder))
        })?;
        let is_binary = |c: char| c.is_control() && !c.is_whitespace();
        if sink.is_terminal()
            && str::from_utf8(text.bytes()).map_or(true, |text| text.contains(is_binary))
        {
            refuse_terminal(sink)?;
        }
        sink.write(text.bytes())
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

    fn binary<S: Symbol + Pod + From<u8>>(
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
        let form = if cyclic { Form::Cyclic(index) } else { Form::Indexed(index) };
        decoder.decode_in_place(
            &mut data,
            self.marker_byte.map_or(form, |marker| Form::Marked(marker.into())),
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
