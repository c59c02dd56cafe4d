//! The kinds of index, and how to tell them apart.

use std::fmt;

/// The kind of file that an [`Index`](crate::bwt::Index) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// ropebwt's `.fmd`.
    Fmd,
    /// ropebwt's `.fmr`.
    Fmr,
    /// What `ropebwt3 build -e` writes.
    Bre,
    /// The `.npy` of msbwt and fmlrc.
    Msbwt,
    /// SGA's `.bwt` and `.rbwt`.
    Sga,
}

/// Writes `fmd`, `fmr`, `bre`, `msbwt` or `sga`.
impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Fmd => "fmd",
            Self::Fmr => "fmr",
            Self::Bre => "bre",
            Self::Msbwt => "msbwt",
            Self::Sga => "sga",
        })
    }
}

impl Format {
    /// The format of a file that starts with these bytes, of which 8 are enough.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [b'R', b'L', b'D', 3, ..] => Some(Self::Fmd),
            [b'R', b'B', 2, ..] => Some(Self::Fmr),
            [b'B', b'R', b'E', 1, ..] => Some(Self::Bre),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Self::Msbwt),
            [0xca, 0xca, ..] => Some(Self::Sga),
            _ => None,
        }
    }

    /// The letter of each code.
    pub(in crate::bwt) fn letters(self) -> &'static [u8; 6] {
        if self == Self::Msbwt { b"$ACGNT" } else { b"$ACGTN" }
    }
}
