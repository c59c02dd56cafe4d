//! Gzip is read, and other containers are named, with the way out of them.

use std::io::{self, Cursor, Read};

use anyhow::{Result, bail};
use flate2::read::MultiGzDecoder;

/// A stream of any kind.
pub type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// Enough of a file to tell its kind.
const HEAD: u64 = 4096;

/// The first bytes of a stream, and the whole stream again.
pub fn peek<'a>(mut bytes: impl Read + Send + 'a) -> io::Result<(Vec<u8>, Bytes<'a>)> {
    let mut head = Vec::new();
    let ended = bytes.by_ref().take(HEAD).read_to_end(&mut head)? < HEAD as usize;
    let again = Cursor::new(head.clone());
    // A terminal that has ended would wait for more if it were asked again.
    Ok((head, if ended { Box::new(again) } else { Box::new(again.chain(bytes)) }))
}

/// The first bytes of what a stream holds, and all of that.
pub fn unpack<'a>(bytes: impl Read + Send + 'a) -> Result<(Vec<u8>, Bytes<'a>)> {
    let (mut head, mut bytes) = peek(bytes)?;
    if infer::archive::is_gz(&head) {
        (head, bytes) = peek(MultiGzDecoder::new(bytes))?;
    }
    // A text may happen to begin like a container, as "BZh" does.
    let is_text = !head.contains(&0) && str::from_utf8(&head).is_ok();
    match infer::get(&head).filter(|_| !is_text).map(|kind| kind.extension()) {
        Some("xlsx" | "xls" | "ods") => bail!("this is a workbook; save the sheet as CSV"),
        Some("zip" | "doc" | "msi") => {
            bail!("this is an archive or a workbook; unpack it, or save the sheet as CSV")
        }
        Some("xz") => bail!("this is an xz file; unpack it with xz -d"),
        Some("zst") => bail!("this is a zstd file; unpack it with zstd -d"),
        Some("bz2") => bail!("this is a bzip2 file; unpack it with bzip2 -d"),
        Some("gz") => bail!("this file is gzipped twice; unpack it once with gzip -d"),
        _ => Ok((head, bytes)),
    }
}
