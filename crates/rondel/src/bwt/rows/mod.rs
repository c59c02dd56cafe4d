//! Several ways to answer one question: which row comes before this one, and with which symbol?
//!
//! Each is a [`Table`], whose [`Rows`] take a [`Step`]. Some must know where walks end, so the
//! [`Stops`] are here too. Nothing here knows of files, forms or whole texts.

pub mod buckets;
pub mod fmd;
#[cfg(target_arch = "x86_64")]
mod four;
pub mod links;
pub mod packed;
mod pages;
pub mod pairs;
mod place;
pub mod runs;
mod step;
mod stops;

pub use place::{Landing, Place, Row};
pub use step::{Front, Rows, Step, Table};
pub use stops::{Cut, Ending, Stops};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// 8 bytes for each run of equal symbols.
    Runs,
    /// ½ byte a row, for a column that is nearly all four symbols.
    Packed,
    /// 4 bytes a row, of which each read gives two bytes of text.
    Pairs,
    /// 4 bytes a row, for any column.
    Links,
    /// An `.fmd` as it lies, with no table.
    Fmd,
}

impl Kind {
    /// From the fastest, where each suits, to the slowest.
    pub const ALL: [Self; 5] = [Self::Runs, Self::Packed, Self::Pairs, Self::Links, Self::Fmd];

    /// The kind with this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| format!("{kind:?}").eq_ignore_ascii_case(name))
    }
}
