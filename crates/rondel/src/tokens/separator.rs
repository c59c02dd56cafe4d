//! What parts documents in a file that has no index.

use std::fmt;

/// The token that parts documents. It stays in its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Separator {
    /// It ends a document.
    Eos(u64),
    /// It starts one.
    Bos(u64),
}

/// Writes `eos 50256` or `bos 1`.
impl fmt::Display for Separator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Eos(token) => write!(formatter, "eos {token}"),
            Self::Bos(token) => write!(formatter, "bos {token}"),
        }
    }
}
