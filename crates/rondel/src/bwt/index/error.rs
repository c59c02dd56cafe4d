//! An index's error.

use crate::bwt::ReadError;
use crate::bwt::format::{Fault, Format};

/// Why an index cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The first bytes are those of no [`Format`].
    #[error("this is not an index; expected one of ropebwt (fmd, fmr, bre), msbwt or SGA")]
    Unknown,
    /// The file is cut short, or disagrees with itself.
    #[error("the {format} file is damaged at byte {at}: {reason}")]
    Damaged {
        /// Its format.
        format: Format,
        /// Where the fault shows, after any gzip has been unpacked.
        at: u64,
        /// What is wrong there.
        reason: String,
    },
    /// Some rows belong to no string.
    #[error("the strings cover {reached} of {rows} rows, so the index is damaged")]
    Uncovered {
        /// The symbols and markers that were found.
        reached: u64,
        /// The column's length.
        rows: u64,
    },
    /// A string was asked for that is not there.
    #[error("there is no string {string}; the index has {strings}, numbered from 0")]
    NoString {
        /// Its number.
        string: u64,
        /// How many there are.
        strings: u64,
    },
    /// The strings are not each followed by their reverse complement.
    #[error("the index does not hold both strands in turn: {reason}")]
    Unpaired {
        /// What shows that.
        reason: String,
    },
    /// A region ends before it starts.
    #[error("a region is from {start} to {end}, so it ends before it starts")]
    Reversed {
        /// Its place among those that were asked for.
        region: usize,
        /// Its first position, from 0.
        start: u64,
        /// The position after its last.
        end: u64,
    },
    /// A region starts past the end of its string.
    #[error("a region starts at {start}, but its string has only {len} bases")]
    Outside {
        /// Its place among those that were asked for.
        region: usize,
        /// Its first position, from 0.
        start: u64,
        /// The string's length.
        len: u64,
    },
    /// The samples cannot be read, are damaged, or belong to another index.
    #[error("the samples do not fit the index: {reason}")]
    Samples {
        /// What shows that.
        reason: String,
    },
    /// The bytes could not be read, or their gzip is damaged.
    #[error(transparent)]
    Io(ReadError),
    /// A list of names is malformed, or is not that of this index.
    #[error("{reason}")]
    Names {
        /// What shows that.
        reason: String,
    },
    /// Memory could not be allocated.
    #[error(transparent)]
    Memory(#[from] crate::bwt::Error),
}

impl From<crate::memory::Exhausted> for Error {
    fn from(exhausted: crate::memory::Exhausted) -> Self {
        Self::Memory(exhausted.into())
    }
}

impl From<Fault> for Error {
    /// A walk can meet damage only in an `.fmd` that has no table.
    fn from(fault: Fault) -> Self {
        Self::damaged(Format::Fmd, fault)
    }
}

impl Error {
    pub(super) fn damaged(format: Format, Fault { at, reason }: Fault) -> Self {
        Self::Damaged { format, at: at as u64, reason }
    }
}
