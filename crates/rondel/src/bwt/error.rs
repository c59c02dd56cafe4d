//! The transform's error.

use std::io;
use std::sync::Arc;

use crate::memory;

/// An [`io::Error`] that can be given again and again. Two are equal if their kinds are.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct ReadError(pub Arc<io::Error>);

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl PartialEq for ReadError {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind() == other.0.kind()
    }
}

impl Eq for ReadError {}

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
    /// An [`Alphabet`](super::Alphabet) lists a character twice.
    #[error("{character:?} comes twice in the alphabet; expected each once")]
    RepeatedCharacter {
        /// That character.
        character: char,
    },
    /// A string holds the marker, or a character that its [`Alphabet`](super::Alphabet) does not list.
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
    /// A column could not be read from its file.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// Memory could not be allocated.
    #[error("out of memory: could not allocate {bytes} bytes")]
    OutOfMemory {
        /// The size of the request that failed.
        bytes: usize,
    },
}

impl From<memory::Exhausted> for Error {
    fn from(memory::Exhausted { bytes }: memory::Exhausted) -> Self {
        Self::OutOfMemory { bytes }
    }
}
