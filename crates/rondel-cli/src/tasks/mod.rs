//! The three programming tasks, as thin translations onto the library. They count from 1.
//!
//! Each has a folder with its solver, its picture and its test suite.

mod cipher;
mod conductors;
mod line;
mod picture;
mod spiders;
mod suite;
#[cfg(test)]
mod tests;

use std::io::Read;

use anyhow::Result;
use fastrand::Rng;

use crate::input::numbers::Numbers;
use line::Answer;
use picture::Picture;
use suite::Case;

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

    pub fn solve(self, input: impl Read + Send, strict: bool) -> Result<Answer> {
        let input = &mut Numbers::new(input, strict)?;
        Ok(match self {
            Self::Conductors => Answer::Wide(conductors::Train::read(input)?.solve()?),
            Self::Spiders => Answer::Wide(spiders::Spiders::read(input)?.solve()?),
            Self::Cipher => cipher::solve(input)?,
        })
    }

    /// The task's process, cut down to fit `width` characters.
    pub fn draw(self, input: impl Read + Send, width: usize) -> Result<Picture> {
        let (input, mut picture) = (&mut Numbers::new(input, false)?, Picture::new(width));
        match self {
            Self::Conductors => {
                conductors::picture::draw(&conductors::Train::read(input)?, &mut picture)?
            }
            Self::Spiders => spiders::picture::draw(spiders::Spiders::read(input)?, &mut picture)?,
            Self::Cipher => cipher::picture::draw(&cipher::column(input)?, &mut picture),
        }
        Ok(picture)
    }

    /// Its test cases, from small to large.
    pub fn suite(self, seed: u64) -> Result<Vec<Case>> {
        let rng = &mut Rng::with_seed(seed);
        match self {
            Self::Conductors => Ok(conductors::cases::suite(rng)),
            Self::Spiders => Ok(spiders::cases::suite(rng)),
            Self::Cipher => cipher::cases::suite(rng),
        }
    }
}
