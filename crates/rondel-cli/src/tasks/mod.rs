//! The three programming tasks, as thin translations onto the library. They count from 1.

pub mod cipher;
pub mod conductors;
pub mod spiders;

use std::io::Read;

use anyhow::Result;

use crate::input::numbers::Numbers;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Task {
    /// The last compartment that each conductor checks
    Conductors,
    /// The spiders selected from a rotating queue
    Spiders,
    /// The text behind a column of sorted rotations
    Cipher,
}

impl Task {
    /// The input in the task's statement.
    pub fn sample(self) -> &'static str {
        match self {
            Self::Conductors => "10 3\n3 5 6\n",
            Self::Spiders => "6 5\n1 2 2 3 4 5\n",
            Self::Cipher => "6 3\n1 1 1 3 0 1 2\n",
        }
    }

    pub fn solve(self, input: impl Read + Send, strict: bool) -> Result<Vec<u64>> {
        let input = &mut Numbers::new(input, strict)?;
        match self {
            Self::Conductors => conductors::Train::read(input)?.solve(),
            Self::Spiders => spiders::Spiders::read(input)?.solve(),
            Self::Cipher => cipher::Ciphertext::read(input)?.solve(),
        }
    }
}
