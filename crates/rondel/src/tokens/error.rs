//! Why a file of tokens cannot be read.

use std::io;
use std::path::{Path, PathBuf};

use crate::memory::Exhausted;

/// What is wrong, and with which file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The file of tokens, or the companion that is at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It is cut short or of an unknown kind, or disagrees with a companion or an argument.
    #[error("{reason}")]
    Invalid {
        /// How.
        reason: String,
    },
    /// The caller must give the type.
    #[error("the file does not say what type its tokens have")]
    NoDtype,
    /// The caller must give a separator.
    #[error("the file has no index of its documents")]
    NoSeparator,
    /// It could not be opened.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// Memory could not be allocated.
    #[error("out of memory: could not allocate {bytes} bytes")]
    OutOfMemory {
        /// The size of the request that failed.
        bytes: usize,
    },
}

impl From<Exhausted> for Fault {
    fn from(Exhausted { bytes }: Exhausted) -> Self {
        Self::OutOfMemory { bytes }
    }
}

impl Fault {
    pub(super) fn at(self, path: &Path) -> Error {
        Error { path: path.into(), fault: self }
    }
}

pub(super) fn invalid<T>(reason: impl Into<String>) -> Result<T, Fault> {
    Err(Fault::Invalid { reason: reason.into() })
}
