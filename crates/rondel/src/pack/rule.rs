//! The choices that decide a packing, and what it gives.

use std::ops::Range;

/// How documents become rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The longest piece first, into the row with the least room that holds it.
    BestFit(Long),
    /// The documents end to end, cut wherever a row is full.
    Concatenate,
}

/// What best fit does with a document that is longer than a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Long {
    /// Cuts it, from its start, into whole rows and a rest.
    Split,
    /// Keeps its first whole row.
    Truncate,
    /// Leaves it out.
    Drop,
}

/// Some tokens of one document, which lie together in a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The document's number.
    pub document: u64,
    /// Counted from the document's start. Never empty.
    pub tokens: Range<u64>,
}

impl Piece {
    /// How many tokens it has.
    pub fn size(&self) -> u64 {
        self.tokens.end - self.tokens.start
    }
}

impl Method {
    /// The method with these names. `long` is for best fit alone, which splits without it.
    pub fn named(method: &str, long: Option<&str>) -> Result<Self, Error> {
        let refuse = |reason: String| Err(Error::Method { reason });
        let long = match long {
            None | Some("split") => Long::Split,
            Some("truncate") => Long::Truncate,
            Some("drop") => Long::Drop,
            Some(long) => {
                return refuse(format!("long is {long:?}; expected 'split', 'truncate' or 'drop'"));
            }
        };
        match (method, long) {
            ("best-fit", _) => Ok(Self::BestFit(long)),
            ("concatenate", Long::Split) => Ok(Self::Concatenate),
            ("concatenate", _) => {
                refuse("concatenation keeps every token; long is for best fit".into())
            }
            _ => refuse(format!("method is {method:?}; expected 'best-fit' or 'concatenate'")),
        }
    }

    /// Its name, and that of what it does with a long document.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::BestFit(Long::Split) => ("best-fit", "split"),
            Self::BestFit(Long::Truncate) => ("best-fit", "truncate"),
            Self::BestFit(Long::Drop) => ("best-fit", "drop"),
            Self::Concatenate => ("concatenate", "split"),
        }
    }
}

/// The most documents in one packing.
pub const MAX_DOCUMENTS: u64 = u32::MAX as u64;

/// The most tokens in all documents together, and the longest row.
pub const MAX_TOKENS: u64 = i64::MAX as u64;

/// Why documents cannot be packed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No token fits a row, or a row is too long to count.
    #[error("the row length is {length}; expected 1 to {MAX_TOKENS}")]
    Length {
        /// The length given.
        length: u64,
    },
    /// A name is that of no method, or two do not go together.
    #[error("{reason}")]
    Method {
        /// Which.
        reason: String,
    },
    /// There are more than [`MAX_DOCUMENTS`].
    #[error("there are more than {MAX_DOCUMENTS} documents; pack them as several sources")]
    TooManyDocuments,
    /// There are more than [`MAX_TOKENS`].
    #[error("there are more than {MAX_TOKENS} tokens")]
    TooManyTokens,
    /// Memory could not be allocated.
    #[error("out of memory: could not allocate {bytes} bytes")]
    OutOfMemory {
        /// The size of the request that failed.
        bytes: usize,
    },
}

impl From<crate::memory::Exhausted> for Error {
    fn from(crate::memory::Exhausted { bytes }: crate::memory::Exhausted) -> Self {
        Self::OutOfMemory { bytes }
    }
}
