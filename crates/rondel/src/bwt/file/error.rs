//! Why a file cannot be read.

use std::io;

/// The version of the format that this release writes.
pub(super) const VERSION: u8 = 1;

/// Why a file, or some bare symbols, cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The first bytes are not those of this format.
    #[error("there is no rondel header")]
    NoHeader,
    /// A later release wrote the file.
    #[error("the file has format version {version}, but this release reads version {VERSION}")]
    Version {
        /// The file's version.
        version: u8,
    },
    /// The bytes disagree with the header, or with the width.
    #[error("{reason}")]
    Damaged {
        /// How they do.
        reason: String,
    },
    /// The column is that of no text, or memory ran out.
    #[error(transparent)]
    Transform(#[from] crate::bwt::Error),
    /// The reader failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<crate::memory::Exhausted> for Error {
    fn from(exhausted: crate::memory::Exhausted) -> Self {
        Self::Transform(exhausted.into())
    }
}

pub(super) fn damaged<T>(reason: String) -> Result<T, Error> {
    Err(Error::Damaged { reason })
}
