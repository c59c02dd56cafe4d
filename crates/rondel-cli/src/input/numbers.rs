//! A task's input: whole numbers, read as a stream, each with its line and column.

use std::fmt::Display;
use std::io::Read;
use std::ops::RangeInclusive;

use anyhow::{Error, Result, anyhow};

use super::{pages, quote};
use rondel_host::text::{CTRL_Z, Encodings, Text};

/// The longest word that is read to its end, leading zeros and all.
const MAX_WORD: usize = 1000;

pub struct Numbers<'a> {
    text: Text<'a>,
    /// Demands single spaces, LF at each line's end, and no signs or leading zeros.
    strict: bool,
    buffer: String,
    at: usize,
    /// The place of `buffer[at]`, and that of the latest number.
    place: Place,
    latest: Place,
    word: String,
}

#[derive(Clone, Copy)]
pub struct Place {
    line: u64,
    column: u64,
}

impl Place {
    pub fn error(self, message: impl Display) -> Error {
        anyhow!("line {}, column {}: {message}", self.line, self.column)
    }
}

impl<'a> Numbers<'a> {
    pub fn new(bytes: impl Read + Send + 'a, strict: bool) -> Result<Self> {
        let text = Text::new(bytes, if strict { Encodings::Bare } else { Encodings::Any })?;
        let (place, (buffer, word)) = (Place { line: 1, column: 1 }, Default::default());
        Ok(Self { text, strict, buffer, at: 0, place, latest: place, word })
    }

    /// The task's limit if the reader is strict, and otherwise the widest that has a meaning.
    pub fn limit(&self, strict: u64, lenient: u64) -> u64 {
        if self.strict { strict } else { lenient }
    }

    /// Where the latest number began.
    pub fn latest(&self) -> Place {
        self.latest
    }

    /// Reads a number in `range`. `what` names it in an error.
    pub fn number(&mut self, what: impl Display, range: RangeInclusive<u64>) -> Result<u64> {
        let expected =
            || format!("{what}, a whole number from {} to {}", range.start(), range.end());
        if !self.strict {
            self.skip_space()?;
        } else if self.place.column > 1 {
            self.exactly(' ', || format!("one space and then {}", expected()))?;
        }
        self.read_word()?;
        let plain = !self.word.starts_with(['+', '0']) || self.word == "0";
        match self.word.parse() {
            Ok(number) if range.contains(&number) && (plain || !self.strict) => Ok(number),
            Ok(_) if self.strict && !plain => {
                Err(self.unexpected("a number with no sign or leading zero"))
            }
            _ => Err(self.unexpected(expected())),
        }
    }

    /// Reads a line of `count` numbers in `range`, and lets `accept` convert or refuse each.
    /// Memory follows what is really there, not `count`.
    pub fn line<T>(
        &mut self,
        what: &str,
        count: u128,
        range: RangeInclusive<u64>,
        mut accept: impl FnMut(u64, Place) -> Result<T>,
    ) -> Result<Vec<T>> {
        let wanted = usize::try_from(count).unwrap_or(usize::MAX);
        let mut items = pages::list_for(wanted.min(1 << 18));
        while items.len() < wanted {
            let number =
                self.number(format_args!("{what} {} of {count}", items.len() + 1), range.clone())?;
            // There is room for this, and for all the numbers in the buffer.
            items
                .try_reserve((wanted - items.len()).min(self.buffer.len() + 1))
                .map_err(|_| anyhow!("out of memory"))?;
            items.push(accept(number, self.latest)?);

            // The usual case: short numbers with single spaces between them. Finding 64 bytes' spaces
            // at once frees each number from waiting for the length of the one before.
            let (rest, mut at) = (&self.buffer.as_bytes()[self.at..], 0);
            'usual: while let Some(window @ [b' ', ..]) = rest[at..].first_chunk::<{ 64 + 9 }>() {
                let (mut later, mut space) = (spaces(window) & !1, 0);
                while later != 0 {
                    let next = later.trailing_zeros() as usize;
                    let number = window[space + 1..]
                        .first_chunk()
                        .and_then(|word| short_number(word, next - space - 1));
                    let Some(number) =
                        number.filter(|number| range.contains(number) && items.len() < wanted)
                    else {
                        at += space;
                        break 'usual;
                    };
                    let column = self.place.column + (at + space + 1) as u64;
                    items.push(accept(number, Place { column, ..self.place })?);
                    (space, later) = (next, later & (later - 1));
                }
                if space == 0 {
                    break;
                }
                at += space;
            }
            (self.at, self.place.column) = (self.at + at, self.place.column + at as u64);
        }
        self.end_line()?;
        Ok(items)
    }

    pub fn end_line(&mut self) -> Result<()> {
        if self.strict { self.exactly('\n', || "the line to end with LF".into()) } else { Ok(()) }
    }

    /// Checks that nothing follows.
    pub fn finish(&mut self) -> Result<()> {
        if !self.strict {
            self.skip_space()?;
        }
        if self.peek()?.is_none() {
            return Ok(());
        }
        self.read_word()?;
        Err(self.unexpected("the end of the input, after as many numbers as the first line says"))
    }

    fn exactly(&mut self, wanted: char, expected: impl Fn() -> String) -> Result<()> {
        if self.peek()? == Some(wanted) {
            return self.advance(wanted);
        }
        self.read_word()?;
        Err(self.unexpected(expected()))
    }

    /// The error for the word just read, or if that is empty for what stands in its place.
    fn unexpected(&mut self, expected: impl Display) -> Error {
        let found = match self.peek() {
            _ if !self.word.is_empty() => quote(&self.word),
            Ok(Some(character)) => format!("{character:?}"),
            Ok(None) => "the end of the input".into(),
            Err(error) => return error,
        };
        self.latest.error(format_args!("found {found}; expected {expected}"))
    }

    fn skip_space(&mut self) -> Result<()> {
        while let Some(character) = self.peek()?.filter(|&character| is_space(character)) {
            self.advance(character)?;
        }
        Ok(())
    }

    fn read_word(&mut self) -> Result<()> {
        self.latest = self.place;
        self.word.clear();
        while let Some(character) = self.peek()?.filter(|&character| !is_space(character)) {
            if self.word.len() >= MAX_WORD {
                self.word.push('…');
                break;
            }
            self.word.push(character);
            self.advance(character)?;
        }
        Ok(())
    }

    fn advance(&mut self, character: char) -> Result<()> {
        self.at += character.len_utf8();
        self.place.column += 1;
        if character == '\n' || character == '\r' && self.peek()? != Some('\n') {
            self.place = Place { line: self.place.line + 1, column: 1 };
        }
        Ok(())
    }

    #[inline]
    fn peek(&mut self) -> Result<Option<char>> {
        match self.buffer[self.at..].chars().next() {
            None | Some(CTRL_Z) => self.peek_slowly(),
            next => Ok(next),
        }
    }

    /// Reads on, far enough to tell whether a Ctrl-Z ends the file.
    #[cold]
    fn peek_slowly(&mut self) -> Result<Option<char>> {
        let at_end = |rest: &str| matches!(rest, "" | "\x1a" | "\x1a\r" | "\x1a\n" | "\x1a\r\n");
        self.buffer.drain(..std::mem::take(&mut self.at));
        while at_end(&self.buffer) {
            if !self.text.append(&mut self.buffer).map_err(|error| self.place.error(error))? {
                return Ok(self.buffer.chars().next().filter(|_| self.strict));
            }
        }
        Ok(self.buffer.chars().next())
    }
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

const ONES: u64 = 0x0101_0101_0101_0101;

/// Sets bit `i` if `bytes[i]` is a space, for the first 64.
#[inline]
fn spaces(bytes: &[u8]) -> u64 {
    bytes[..64].as_chunks::<8>().0.iter().rev().fold(0, |all, &eight| {
        // A byte of `differ` is 0 just if neither its top bit nor a carry from its others is set.
        let differ = u64::from_le_bytes(eight) ^ (ONES * 0x20);
        let equal = !(((differ & (ONES * 0x7f)) + ONES * 0x7f) | differ) >> 7 & ONES;
        // The product gathers the eight low bits in its top byte.
        all << 8 | equal.wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

/// The value of the first `len` bytes, if they are one to eight digits that do not begin with 0.
#[inline]
fn short_number(bytes: &[u8; 8], len: usize) -> Option<u64> {
    if !(1..=8).contains(&len) || bytes[0] == b'0' {
        return None;
    }
    let digits = (u64::from_le_bytes(*bytes) ^ (ONES * 0x30)) << (64 - 8 * len);
    // A byte's top bit marks a value above 9.
    if (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) != 0 {
        return None;
    }
    // Join digits into pairs, pairs into fours, and the two fours.
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn short_numbers_match_the_standard_parser(word in "[0-9]{0,8}[ -~]", tail: [u8; 8]) {
            let bytes = [word.as_bytes(), &tail].concat();
            let expected = word.parse().ok().filter(|_| word.len() <= 8 && !word.starts_with(['0', '+']));
            prop_assert_eq!(short_number(bytes.first_chunk().unwrap(), word.len()), expected);
        }

        #[test]
        fn numbers_survive_any_spacing_and_any_split_of_the_stream(
            parts in proptest::collection::vec((prop_oneof![0..2000u64, any::<u64>()], "( |  | | |\t|\r\n|\u{a0}|\u{2003})"), 1..200),
            split: prop::sample::Index,
        ) {
            let text: String = parts.iter().map(|(number, space)| format!("{number}{space}")).collect();
            let (first, second) = text.as_bytes().split_at(split.index(text.len()));
            let mut numbers = Numbers::new(first.chain(second), false).unwrap();
            let read = numbers.line("number", parts.len() as u128, 0..=u64::MAX, |number, _| Ok(number)).unwrap();
            prop_assert!(read.iter().eq(parts.iter().map(|(number, _)| number)));
            prop_assert!(numbers.finish().is_ok());
        }
    }
}
