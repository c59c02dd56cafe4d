//! Text in UTF-8 or UTF-16, with or without a byte-order mark.

use std::io::{self, Cursor, Read};

use anyhow::{Result, bail};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// What DOS editors put at the end of a file.
pub const CTRL_Z: u8 = 0x1a;

/// Converts UTF-16 to UTF-8 and drops a byte-order mark. Other bytes pass unchecked.
pub fn utf8<'a>(mut bytes: impl Read + Send + 'a) -> io::Result<impl Read + Send + 'a> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    let unmarked = match start[..] {
        [1..0x80, 0, 1..=0xff, 0] => Some(UTF_16LE),
        [0, 1..0x80, 0, 1..=0xff] => Some(UTF_16BE),
        _ => None,
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Ok(builder.build(Cursor::new(start).chain(bytes)))
}

/// All of a text, which may not be valid UTF-8. Stops at once at a NUL byte.
pub fn read_all(bytes: impl Read + Send) -> Result<Vec<u8>> {
    let (mut stream, mut text) = (utf8(bytes)?, Vec::new());
    loop {
        let start = text.len();
        if stream.by_ref().take(1 << 20).read_to_end(&mut text)? == 0 {
            text.pop_if(|last| *last == CTRL_Z);
            return Ok(text);
        }
        if text[start..].contains(&0) {
            let before = text.split(|&byte| byte == 0).next().unwrap_or_default();
            let place = place(&String::from_utf8_lossy(before));
            bail!(
                "{place}: found a NUL byte; expected plain text, not a binary or compressed file"
            );
        }
    }
}

/// Lines that end with LF, CRLF or CR. The last one may be empty.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// The line and column of whatever follows `before`.
pub fn place(before: &str) -> String {
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let number = lines(before).count() + usize::from(before.ends_with('\r'));
    format!("line {number}, column {}", line.chars().count() + 1)
}
