//! The ciphertext is a Burrows–Wheeler column with its marker, 0, in place.

use anyhow::Result;
use rondel::bwt::{self, Decoder, Form};

use crate::input::numbers::{Numbers, Place};

pub const MAX_LEN: u64 = 200_000;
pub const MAX_SYMBOL: u64 = 200_000;

pub struct Ciphertext {
    /// Holds exactly one 0.
    pub column: Vec<u64>,
    marker: Place,
}

impl Ciphertext {
    pub fn read(input: &mut Numbers) -> Result<Self> {
        let len = input.number(
            "N, the length of the text",
            input.limit(1, 0)..=input.limit(MAX_LEN, u64::MAX),
        )?;
        let largest = input.number(
            "M, the largest symbol",
            input.limit(1, 0)..=input.limit(MAX_SYMBOL, u64::MAX),
        )?;
        input.end_line()?;

        let mut marker = None;
        let column = input.line("symbol", u128::from(len) + 1, 0..=largest, |symbol, place| {
            if symbol == 0 && marker.replace(place).is_some() {
                return Err(place.error("found a second 0; expected exactly one end marker"));
            }
            Ok(symbol)
        })?;
        let missing =
            input.latest().error("the ciphertext has no 0; expected exactly one end marker");
        input.finish()?;
        Ok(Self { column, marker: marker.ok_or(missing)? })
    }

    pub fn solve(mut self) -> Result<Vec<u64>> {
        match Decoder::new().decode_in_place(&mut self.column, Form::Marked(0)) {
            Err(bwt::Error::ShortCycle { reached, len }) => Err(self.marker.error(format_args!(
                "the links from this 0 return to it after {} of {} symbols; expected the ciphertext of some text",
                reached - 1,
                len - 1,
            ))),
            decoded => {
                decoded?;
                self.column.pop();
                Ok(self.column)
            }
        }
    }
}
