//! An index as it is stored, and the runs that come out of it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Error;
use super::bytes::Bytes;
use crate::bwt::format::{Counts, Fault, Format, fmd};
use crate::bwt::rows::runs::Census;
use crate::bwt::tuning;

pub(super) struct Stored {
    pub bytes: Bytes,
    pub format: Format,
    counts: Counts,
    pub progress: Progress,
}

impl Stored {
    /// Most of an `.fmd` is checked only when it is used. Any other is read through.
    pub fn new(bytes: Bytes) -> Result<Self, Error> {
        let (format, mut counts) = (Format::of(&bytes).ok_or(Error::Unknown)?, [0; 6]);
        let counted = match format {
            Format::Fmd => fmd::Blocks::open(&bytes).map(|file| counts = file.counts),
            _ => format.visit(&bytes, |code, len| counts[usize::from(code)] += len),
        };
        counted.map_err(|fault| Error::damaged(format, fault))?;
        if let (0, rows @ 1..) = (counts[0], counts.iter().sum()) {
            return Err(Error::Uncovered { reached: 0, rows });
        }
        Ok(Self { bytes, format, counts, progress: Progress::default() })
    }

    pub fn strings(&self) -> u64 {
        self.counts[0]
    }

    pub fn rows(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The average length of a string with its marker. It is never 0.
    pub fn average(&self) -> u64 {
        (self.rows() / self.strings().max(1)).max(1)
    }

    /// How often a base occurs.
    pub fn count(&self, letter: char) -> u64 {
        let mut bases = self.format.letters().iter().zip(self.counts).skip(1);
        bases.find(|&(&known, _)| char::from(known) == letter).map_or(0, |(_, count)| count)
    }

    pub fn check_number(&self, string: u64) -> Result<(), Error> {
        let strings = self.strings();
        if string < strings { Ok(()) } else { Err(Error::NoString { string, strings }) }
    }

    /// `None` if it has another format.
    pub fn fmd(&self) -> Result<Option<fmd::Blocks<'_>>, Error> {
        let opened = (self.format == Format::Fmd).then(|| fmd::Blocks::open(&self.bytes));
        opened.transpose().map_err(|fault| self.damaged(fault))
    }

    /// Shows each run's letter and length, and checks the whole file.
    pub fn visit_runs(&self, add: &mut dyn FnMut(u8, u64)) -> Result<(), Error> {
        let letters = self.format.letters();
        let add = &mut |code, len| add(letters[usize::from(code)], len);
        self.format.visit_whole(&self.bytes, add).map_err(|fault| self.damaged(fault))
    }

    /// Whether it is an `.fmd` with too many runs to be worth counting.
    pub fn is_dense(&self) -> bool {
        self.format == Format::Fmd && self.bytes.len() as u64 >= self.rows() / tuning::DENSE
    }

    pub fn census(&self, free_runs: u64) -> Result<Census, Error> {
        let mut census = Census::new(free_runs);
        self.visit_runs(&mut |letter, len| census.add(letter, len))?;
        Ok(census)
    }

    pub fn damaged(&self, fault: Fault) -> Error {
        Error::damaged(self.format, fault)
    }
}

/// Steps taken, and steps foreseen.
#[derive(Default)]
pub(super) struct Progress {
    pub done: AtomicU64,
    foreseen: AtomicU64,
}

impl Progress {
    pub fn foresee(&self, steps: u64) {
        let _ = self.foreseen.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(steps)));
    }

    pub fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }

    pub fn share(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / self.foreseen.load(Relaxed).max(1) as f64).min(1.0)
    }
}
