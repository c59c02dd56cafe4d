//! Why data cannot be opened or read.

use std::io;
use std::path::{Path, PathBuf};

use rondel::{run, tokens};

/// A result with this crate's error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data cannot be opened or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file of tokens is at fault.
    #[error(transparent)]
    Tokens(#[from] tokens::Error),
    /// A rule of runs refuses.
    #[error(transparent)]
    Run(#[from] run::Error),
    /// A file or folder cannot be read.
    #[error("{}: {cause}", path.display())]
    Io {
        /// Its path.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Anything else that the user can mend.
    #[error("{0}")]
    Invalid(String),
    /// The caller's own [`Source`](crate::Source) failed.
    #[error("{0}")]
    Foreign(Box<dyn std::error::Error + Send + Sync>),
    /// Any of these, where a recipe led to it.
    #[error("{place}: {cause}{}", cause.key_to_add())]
    InRecipe {
        /// The recipe, and perhaps its line.
        place: String,
        /// What went wrong.
        cause: Box<Error>,
    },
}

impl Error {
    /// What went wrong, without the recipes that led to it.
    pub fn root(&self) -> &Self {
        match self {
            Self::InRecipe { cause, .. } => cause.root(),
            _ => self,
        }
    }

    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }

    fn key_to_add(&self) -> &'static str {
        let Self::Tokens(error) = self else { return "" };
        match error.fault {
            tokens::Fault::NoDtype => "; give the source a dtype",
            tokens::Fault::NoSeparator => "; give the source an eos or a bos",
            _ => "",
        }
    }
}

pub(crate) fn invalid<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(reason.into()))
}
