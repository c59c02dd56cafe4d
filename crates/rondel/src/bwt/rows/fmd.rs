//! The rows of an `.fmd` file as it lies, with no table. A step decodes a block, so it is slow.
//!
//! A file may be far larger than the part that is walked, so each region is checked when it is
//! first entered. Damage ends the walk, and is reported by [`Rows::check`].

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::Rows;
use crate::bwt::format::fmd::File;
use crate::bwt::format::{Fault, Format};

/// What is known so far about the soundness of a file.
pub struct Checks {
    /// The regions that were checked lately, by their numbers' low bits.
    recent: Vec<AtomicU64>,
    whole: AtomicBool,
    fault: OnceLock<Fault>,
}

impl Checks {
    pub fn new() -> Self {
        let recent = std::iter::repeat_with(|| u64::MAX.into()).take(1 << 14).collect();
        Self { recent, whole: false.into(), fault: OnceLock::new() }
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    file: File<'a>,
    /// The first row of each code's bucket.
    starts: [u64; 6],
    checks: &'a Checks,
}

impl<'a> View<'a> {
    pub fn new(file: File<'a>, checks: &'a Checks) -> Self {
        Self { file, starts: std::array::from_fn(|code| file.counts[..code].iter().sum()), checks }
    }

    #[inline(always)]
    fn link(&self, row: u64) -> Result<(u64, u8), Fault> {
        let region = row >> self.file.shift;
        let recent = &self.checks.recent[region as usize % self.checks.recent.len()];
        if !self.checks.whole.load(Relaxed) && recent.load(Relaxed) != region {
            self.check_region(region)?;
            recent.store(region, Relaxed);
        }
        let (code, above) = self.file.rank(row)?;
        Ok((self.starts[usize::from(code)] + above, Format::Fmd.letters()[usize::from(code)]))
    }

    #[inline(never)]
    fn check_region(&self, region: u64) -> Result<(), Fault> {
        let [start, end] =
            [region, region + 1].map(|region| self.file.rows.min(region << self.file.shift));
        self.file.visit(start..end, |_, _| {})
    }
}

impl Rows for View<'_> {
    type Symbol = u8;
    type Step = u8;
    const LANES: usize = 8;

    fn places(&self) -> u64 {
        self.file.rows
    }

    fn prefetch(&self, row: u64) {
        self.file.prefetch(row);
    }

    fn check(&self, whole: bool) -> Result<(), Fault> {
        if whole && !self.checks.whole.load(Relaxed) {
            self.file.visit(0..self.file.rows, |_, _| {})?;
            self.checks.whole.store(true, Relaxed);
        }
        self.checks.fault.get().cloned().map_or(Ok(()), Err)
    }

    #[inline(always)]
    fn step(&self, row: u64) -> (u64, u8) {
        match self.link(row) {
            Ok(step) => step,
            Err(fault) => {
                self.checks.fault.get_or_init(|| fault);
                (0, b'$')
            }
        }
    }
}
