//! The Burrows–Wheeler transform and its inverse, for any alphabet.
//!
//! **Rule.** Sort the rotations of a text. Their last symbols, top to bottom, are its
//! *column*. A [`Form`] says how the column records where the text ends.
//!
//! **Invariant.** The j-th row to end with a symbol, rotated right by one, is the j-th row
//! to begin with it. Whatever the column, these *links* are a permutation of the rows, and
//! following them spells the text backwards. Each link is a cache miss, so the inverse cuts
//! the permutation at many rows, walks hundreds of pieces in lockstep, and joins them
//! (Kärkkäinen, Kempa and Puglisi, DCC 2012). The column is valid just if they cover it.
//!
//! **Cost.** For `n` symbols: O(n) time in both directions, plus sorting the distinct
//! symbols if their values exceed `n`. Memory follows `n`, never the size of the alphabet.
//!
//! ```
//! use rondel::bwt::{self, Form};
//!
//! assert_eq!(bwt::decode(b"annbaa", Form::Indexed(4))?, b"banana");
//! assert_eq!(bwt::decode(b"nnbaaa", Form::Cyclic(3))?, b"banana");
//! assert_eq!(bwt::decode(b"annb$aa", Form::Marked(b'$'))?, b"banana$");
//! assert_eq!(bwt::decode(b"GC$$GGAA", Form::Marked(b'$'))?, b"AGG$AGC$");
//! assert!(bwt::decode(b"annbaa", Form::Indexed(3)).is_err());
//! # Ok::<(), bwt::Error>(())
//! ```

mod alphabet;
mod column;
mod decoder;
#[cfg(feature = "encode")]
mod encode;
mod error;
pub mod file;
mod form;
mod format;
pub mod index;
mod kind;
mod numbering;
mod rows;
mod store;
mod symbol;
mod table;
#[cfg(test)]
mod tests;
mod threads;
mod tuning;
mod walk;

pub use alphabet::Alphabet;
pub use decoder::{Decoder, decode};
#[cfg(feature = "encode")]
pub use encode::{encode, encode_cyclic, encode_marked};
pub use error::{Error, ReadError};
pub use form::Form;
pub use index::Index;
pub use symbol::Symbol;
