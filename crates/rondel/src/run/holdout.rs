//! Which documents are kept for validation.

use std::str::FromStr;

use num_integer::Integer;

use super::Error;
use crate::number::{Number, Ratio};
use crate::shuffle::{Permutation, hash};

/// How many of a source's documents to hold out: a number such as `500`, or a share such as `1%`.
#[derive(Clone, Debug)]
pub struct Holdout(Number);

impl FromStr for Holdout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_valid = |holdout: &Self| {
            let Ratio { top, bottom } = holdout.0.ratio();
            holdout.count().is_some() || top <= bottom
        };
        let holdout = text.parse().map(Self).ok();
        holdout.filter(is_valid).ok_or_else(|| Error::Holdout { text: text.into() })
    }
}

impl Holdout {
    /// How many of so many documents that is. A share is rounded up. Fails if there are too few.
    pub fn of(&self, documents: u64) -> Result<u64, Error> {
        let Ratio { top, bottom } = self.0.ratio();
        let share = || Integer::div_ceil(&(top * documents), &bottom).try_into().ok();
        match self.count().or_else(share).expect("a share is at most 1") {
            wanted if wanted > documents => Err(Error::TooFewDocuments { wanted, documents }),
            wanted => Ok(wanted),
        }
    }

    fn count(&self) -> Option<u64> {
        self.0.to_u64().filter(|_| !self.0.is_percent())
    }
}

/// The `count` documents that are held out. They depend on no seed, and more only add to them.
pub fn chosen(count: u64, documents: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |place| Permutation::new(hash(0), documents).apply(place))
}
