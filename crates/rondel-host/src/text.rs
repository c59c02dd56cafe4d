//! The one place where bytes become text.

use std::io::Read;

use anyhow::{Context, Error, Result, anyhow};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, UTF_8};

use super::packed::{self, Bytes};

/// What DOS editors put at the end of a file.
pub const CTRL_Z: char = '\x1a';

const BLOCK: usize = 1 << 15;

/// What some bytes may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encodings {
    /// UTF-8 and nothing else: no byte-order mark, and no gzip.
    Bare,
    /// UTF-8 or UTF-16, for text in which every character counts.
    Unicode,
    /// Those, or the code page that a spreadsheet or an old editor used.
    Any,
}

/// A text that arrives in blocks.
pub struct Text<'a> {
    bytes: Bytes<'a>,
    encodings: Encodings,
    decoder: Option<Decoder>,
    block: Vec<u8>,
    /// What comes after the text so far, once that is known: its end, or a fault.
    end: Option<Result<(), Error>>,
}

impl<'a> Text<'a> {
    /// Fails if the bytes are in a container that cannot be read.
    pub fn new(bytes: impl Read + Send + 'a, encodings: Encodings) -> Result<Self> {
        let bare = encodings == Encodings::Bare;
        Ok(Self {
            bytes: if bare { Box::new(bytes) } else { packed::unpack(bytes)?.1 },
            encodings,
            decoder: bare.then(|| UTF_8.new_decoder_without_bom_handling()),
            block: Vec::with_capacity(BLOCK),
            end: None,
        })
    }

    /// Appends a block, or returns `false` at the end. A fault is reported only after all the
    /// text before it has been given, so the caller knows its place.
    pub fn append(&mut self, text: &mut String) -> Result<bool> {
        if let Some(end) = &mut self.end {
            return std::mem::replace(end, Ok(())).map(|()| false);
        }
        let (block, start) = (&mut self.block, text.len());
        block.clear();
        let last = self.bytes.by_ref().take(BLOCK as u64).read_to_end(block)? < BLOCK;
        self.end = last.then_some(Ok(()));

        text.try_reserve(block.len()).map_err(|_| anyhow!("out of memory"))?;
        // Plain ASCII says nothing about a code page, so it leaves the choice open.
        let open = self.decoder.is_none() && self.encodings == Encodings::Any;
        if let Some(plain) = str::from_utf8(block)
            .ok()
            .filter(|_| open && block.iter().fold(true, |all, byte| all & (1..0x80).contains(byte)))
        {
            *text += plain;
            return Ok(true);
        }
        let decoder = self.decoder.get_or_insert_with(|| decoder(block, last, self.encodings));
        // The decoder touches all the room that it is given, so it gets only what it needs.
        let room = decoder.max_utf8_buffer_length_without_replacement(block.len());
        let mut decoded = String::with_capacity(room.expect("a block is small"));
        let (result, _) = decoder.decode_to_string_without_replacement(block, &mut decoded, last);
        text.try_reserve(decoded.len()).map_err(|_| anyhow!("out of memory"))?;
        *text += &decoded;
        if result != DecoderResult::InputEmpty {
            let name = decoder.encoding().name();
            self.end =
                Some(Err(anyhow!("found bytes that are not {name}; save the file as UTF-8")));
        }
        if let Some(at) = decoded.find('\0') {
            text.truncate(start + at);
            self.end = Some(Err(anyhow!(
                "found a NUL byte; expected plain text, or UTF-16 with a byte-order mark"
            )));
        }
        Ok(true)
    }

    /// Appends all the rest to `text`. `check` sees each block, and may refuse to go on.
    pub fn read(
        &mut self,
        mut text: String,
        mut check: impl FnMut(&str) -> Result<()>,
    ) -> Result<String> {
        let mut seen = text.len();
        while self.append(&mut text).with_context(|| place(&text))? {
            check(&text[seen..])?;
            seen = text.len();
        }
        text.truncate(text.strip_suffix(CTRL_Z).unwrap_or(&text).len());
        Ok(text)
    }

    /// A note that names the code page, if one has been guessed.
    pub fn guess(&self) -> Option<String> {
        let encoding = self.decoder.as_ref()?.encoding();
        let note = || {
            format!(
                "read it as {}, which is a guess; if a name is wrong, save it as UTF-8",
                encoding.name()
            )
        };
        (encoding.output_encoding() != UTF_8).then(note)
    }

    /// The rest, line by line.
    pub fn lines(self) -> Lines<'a> {
        Lines { text: self, buffer: String::new(), at: 0, number: 0 }
    }
}

/// A text line by line, holding little more than one.
pub struct Lines<'a> {
    text: Text<'a>,
    buffer: String,
    /// Where the next line starts, and the number of the one before.
    at: usize,
    number: u64,
}

impl Lines<'_> {
    /// As [`Text::guess`].
    pub fn guess(&self) -> Option<String> {
        self.text.guess()
    }

    /// The next line and its number.
    #[expect(clippy::should_implement_trait, reason = "each line borrows from the reader")]
    pub fn next(&mut self) -> Result<Option<(u64, &str)>> {
        let (mut end, mut more) = (self.at, true);
        self.number += 1;
        loop {
            let rest = &self.buffer.as_bytes()[end..];
            end += rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
            // A final CR may be half of a CRLF, so its line waits for the next block.
            let rest = &self.buffer[end..];
            if !more || !matches!(rest, "" | "\r") {
                let start = std::mem::replace(
                    &mut self.at,
                    end + if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) },
                );
                let line = if rest.is_empty() {
                    self.buffer[start..].trim_end_matches(CTRL_Z)
                } else {
                    &self.buffer[start..end]
                };
                return Ok((!line.is_empty() || !rest.is_empty()).then_some((self.number, line)));
            }
            self.buffer.drain(..self.at);
            (end, self.at) = (end - self.at, 0);
            more = self
                .text
                .append(&mut self.buffer)
                .with_context(|| format!("line {}", self.number))?;
        }
    }
}

/// The decoder for a text that begins with `block`. A byte-order mark overrules it.
fn decoder(block: &[u8], last: bool, encodings: Encodings) -> Decoder {
    if encodings == Encodings::Unicode {
        return UTF_8.new_decoder();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(block, last);
    detector.guess(None, Utf8Detection::Allow).new_decoder()
}

/// Lines that end with LF, CRLF or CR. The last one may be empty.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let after_last = (text.is_empty() || text.ends_with('\n')).then_some("");
    text.lines().flat_map(|line| line.split('\r')).chain(after_last)
}

/// The line and column of whatever follows `before`.
pub fn place(before: &str) -> String {
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    format!("line {}, column {}", lines(before).count(), line.chars().count() + 1)
}

/// A value for a message: quoted, escaped and cut short.
pub fn quote(value: &str) -> String {
    match value.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &value[..end]),
        None => format!("{value:?}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_code_page_is_noticed_however_late_it_shows() {
        let start = "a,1\n".repeat(BLOCK);
        let bytes = [start.as_bytes(), b"caf\xe9,3\n"].concat();
        let text = Text::new(&bytes[..], Encodings::Any).unwrap().read(String::new(), |_| Ok(()));
        assert_eq!(text.unwrap(), start + "café,3\n");
    }

    proptest! {
        #[test]
        fn lines_survive_the_end_of_a_block(tail in "[aé\r\n]{0,8}z", before in 0..9usize) {
            let text = "x".repeat(BLOCK - before) + &tail;
            let mut seen = Vec::new();
            let mut lines = Text::new(text.as_bytes(), Encodings::Unicode).unwrap().lines();
            while let Some((number, line)) = lines.next().unwrap() {
                seen.push((number, line.to_owned()));
            }
            let plain = text.replace("\r\n", "\n");
            prop_assert!(seen.into_iter().eq((1..).zip(plain.split(['\r', '\n']).map(String::from))));
        }
    }
}
