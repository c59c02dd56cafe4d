//! The ciphertext is a Burrows–Wheeler column with its marker, 0, in place.

pub mod cases;
#[cfg(test)]
mod mistakes;
pub mod picture;

use anyhow::Result;
use rondel::bwt::{self, Decoder, Form, Symbol};

use super::line::Answer;

use crate::input::numbers::{Numbers, Place};

pub const MAX_LEN: u64 = 200_000;
pub const MAX_SYMBOL: u64 = 200_000;

pub fn solve(input: &mut Numbers) -> Result<Answer> {
    let (len, largest) = sizes(input)?;
    if largest <= u32::MAX.into() {
        text(symbols(input, len, largest, |symbol| symbol as u32)?).map(Answer::Narrow)
    } else {
        text(symbols(input, len, largest, |symbol| symbol)?).map(Answer::Wide)
    }
}

/// The ciphertext. It holds exactly one 0, but need not be that of any text.
pub fn column(input: &mut Numbers) -> Result<Vec<u64>> {
    let (len, largest) = sizes(input)?;
    Ok(symbols(input, len, largest, |symbol| symbol)?.0)
}

fn sizes(input: &mut Numbers) -> Result<(u64, u64)> {
    let len = input
        .number("N, the length of the text", input.limit(1, 0)..=input.limit(MAX_LEN, u64::MAX))?;
    let largest = input
        .number("M, the largest symbol", input.limit(1, 0)..=input.limit(MAX_SYMBOL, u64::MAX))?;
    input.end_line()?;
    Ok((len, largest))
}

/// The symbols, and the place of the 0 among them.
fn symbols<S>(
    input: &mut Numbers,
    len: u64,
    largest: u64,
    narrow: impl Fn(u64) -> S,
) -> Result<(Vec<S>, Place)> {
    let mut marker = None;
    let column = input.line("symbol", u128::from(len) + 1, 0..=largest, |symbol, place| {
        if symbol == 0 && marker.replace(place).is_some() {
            return Err(place.error("found a second 0; expected exactly one end marker"));
        }
        Ok(narrow(symbol))
    })?;
    let missing = input.latest().error("the ciphertext has no 0; expected exactly one end marker");
    input.finish()?;
    Ok((column, marker.ok_or(missing)?))
}

fn text<S: Symbol + From<u8>>((mut column, marker): (Vec<S>, Place)) -> Result<Vec<S>> {
    match Decoder::new().decode_in_place(&mut column, Form::Marked(0.into())) {
        Err(bwt::Error::ShortCycle { reached, len }) => Err(marker.error(format_args!(
            "the links from this 0 return to it after {} of {} symbols; expected the ciphertext of some text",
            reached - 1,
            len - 1,
        ))),
        decoded => {
            decoded?;
            column.pop();
            Ok(column)
        }
    }
}
