//! `rondel bwt`.

mod decode;
mod encode;
mod flags;
mod index;
mod info;
mod regions;
mod stored;

use std::io::Write;

use anyhow::Result;

/// Make or undo a Burrows–Wheeler transform
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  rondel bwt encode book.txt -o book.bwt
  echo 'annb$aa' | rondel bwt decode --text
  rondel bwt decode reads.fmd --forward --fasta")]
pub enum Bwt {
    Encode(encode::Encode),
    Decode(decode::Decode),
    Info(info::Info),
}

impl Bwt {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        match self {
            Self::Encode(encode) => encode.files.write(out, |sink| encode.run(sink)),
            Self::Decode(decode) => decode.files.write(out, |sink| decode.run(sink)),
            Self::Info(info) => info.run(out),
        }
    }
}
