//! The Burrows–Wheeler transform and its inverse, for any alphabet.
//!
//! **Rule.** Sort the rotations of a text. Their last symbols, top to bottom, are its
//! *column*. A [`Form`] says how the column records where the text ends.
//!
//! **Invariant.** The j-th row to end with a symbol, rotated right by one, is the j-th row
//! to begin with it. Whatever the column, these *links* are a permutation of the rows, and
//! following them spells the text backwards. Each link is a cache miss, so the inverse cuts
//! the permutation at many rows, walks dozens of pieces in lockstep, and joins them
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
mod choice;
mod decoder;
#[cfg(feature = "encode")]
mod encode;
pub mod file;
mod format;
pub mod index;
mod rows;
mod symbol;
mod text;
mod threads;
mod walk;

use crate::memory;
pub use alphabet::Alphabet;
pub use decoder::Decoder;
#[cfg(feature = "encode")]
pub use encode::{encode, encode_cyclic, encode_marked};
pub use index::Index;
pub use symbol::Symbol;

/// How a column records where its text ends. In every form the two have one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form<S> {
    /// The text was given an end marker, which was then removed from this row of the
    /// column, as in libsais and libdivsufsort.
    Indexed(usize),
    /// There is no marker, and the text is the rotation in this row, as in bzip2.
    Cyclic(usize),
    /// The text is any number of strings, each ended by this marker, and the markers stay
    /// in the column. They sort before every other symbol, and among themselves in the
    /// order of their strings, as in ropebwt3. One string gives the textbook transform.
    Marked(S),
}

/// Why a transform cannot be made or undone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The index is not a row of the column.
    #[error("the index is {index}; expected at most {largest} for this column")]
    IndexOutOfRange {
        /// The index given.
        index: usize,
        /// The last row.
        largest: usize,
    },
    /// The links close into a cycle that is too short.
    #[error("the text ends after {reached} of {len} symbols, so no text has this transform")]
    ShortCycle {
        /// The symbols that were recovered.
        reached: usize,
        /// The column's length.
        len: usize,
    },
    /// A marked column has no marker, or a marked text does not end with one.
    #[error("there is no end marker; expected one for each string")]
    NoMarker,
    /// The space for the text is not as long as the column.
    #[error("there is room for {room} symbols, but the column has {len}")]
    Length {
        /// The length of that space.
        room: usize,
        /// The column's length.
        len: usize,
    },
    /// An [`Alphabet`] lists a character twice.
    #[error("{character:?} comes twice in the alphabet; expected each once")]
    RepeatedCharacter {
        /// That character.
        character: char,
    },
    /// A string holds the marker, or a character that its [`Alphabet`] does not list.
    #[error("character {offset} of string {string}, {character:?}, {reason}")]
    Character {
        /// The string's index. A column is string 0.
        string: usize,
        /// How many characters of the string come before it.
        offset: usize,
        /// That character.
        character: char,
        /// What is wrong with it, such as "is not in the alphabet".
        reason: &'static str,
    },
    /// There are 2³² or more different symbols.
    #[error("there are more than {} different symbols", u32::MAX)]
    TooManySymbols,
    /// Memory could not be allocated.
    #[error("out of memory: could not allocate {bytes} bytes")]
    OutOfMemory {
        /// The size of the request that failed.
        bytes: usize,
    },
}

/// Recovers the text of a column, on one thread. O(n). A [`Decoder`] can use more threads,
/// keep its memory between calls, and work in place.
///
/// Fails if no text has this transform, or if memory runs out.
pub fn decode<S: Symbol>(column: &[S], form: Form<S>) -> Result<Vec<S>, Error> {
    let mut text = memory::reserved(column.len())?;
    text.extend_from_slice(column);
    Decoder::new().decode_in_place(&mut text, form)?;
    Ok(text)
}

impl From<memory::Exhausted> for Error {
    fn from(memory::Exhausted { bytes }: memory::Exhausted) -> Self {
        Self::OutOfMemory { bytes }
    }
}
