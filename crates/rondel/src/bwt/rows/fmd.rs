//! The rows of an `.fmd` file as it lies, with no table. A step decodes a block, so it is slow.
//!
//! Plainly, as for packed rows, a link is the start of a bucket plus a rank. The file has the counts
//! for that, and [its reader](crate::bwt::format::fmd) has their layout. The one trick is that a file
//! may be far larger than the part that is walked, so each zone is checked when it is first entered.
//!
//! **Safe on any file.** A checked zone's ranks are below the header's counts, so a step stays among
//! the rows. Damage ends the walk as if at a marker, and is kept for [`Fmd::report`]. But these
//! counts come from the file: the links are known to be a permutation only once all of it has been
//! checked. So a caller must report now and then, and a long walk then leads to that check.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Landing, Place, Row, Rows, Step, Table};
use crate::bwt::format::fmd::{File, Ranked};
use crate::bwt::format::{Fault, Format};

/// How many checked zones are remembered.
const RECENT: usize = 1 << 14;

/// A step costs about as much as checking this many bytes.
const BYTES_A_STEP: u64 = 256;

/// What is known so far about the soundness of a file.
pub struct Checks {
    /// The zones that were checked lately, by their numbers' low bits.
    recent: Vec<AtomicU64>,
    whole: AtomicBool,
    fault: OnceLock<Fault>,
}

impl Default for Checks {
    fn default() -> Self {
        let recent = std::iter::repeat_with(|| u64::MAX.into()).take(RECENT).collect();
        Self { recent, whole: false.into(), fault: OnceLock::new() }
    }
}

#[derive(Clone, Copy)]
pub struct Fmd<'a> {
    file: File<'a>,
    /// The first row of each code's bucket.
    starts: [Row; 6],
    checks: &'a Checks,
}

impl<'a> Fmd<'a> {
    pub fn new(file: File<'a>, checks: &'a Checks) -> Self {
        Self { file, starts: std::array::from_fn(|code| file.counts[..code].iter().sum()), checks }
    }

    /// Fails if a walk has met damage. Once `steps` have cost as much as checking the whole file
    /// would, that is done too, because damage elsewhere could keep a walk from ever ending.
    pub fn report(&self, steps: u64) -> Result<(), Fault> {
        let Self { file, checks, .. } = self;
        if steps > file.size() / BYTES_A_STEP && !checks.whole.load(Relaxed) {
            file.visit(0..file.rows, |_, _| {})?;
            checks.whole.store(true, Relaxed);
        }
        checks.fault.get().cloned().map_or(Ok(()), Err)
    }

    #[inline(always)]
    fn link(&self, row: Row) -> Result<Step<u8>, Fault> {
        let zone = row >> self.file.shift;
        let recent = &self.checks.recent[zone as usize % RECENT];
        if !self.checks.whole.load(Relaxed) && recent.load(Relaxed) != zone {
            self.check_zone(zone)?;
            recent.store(zone, Relaxed);
        }
        let Ranked { code, rank } = self.file.rank(row)?;
        let landing = self.starts[usize::from(code)] + rank;
        debug_assert!(landing < self.file.rows);
        Ok(Step { landing, read: Format::Fmd.letters()[usize::from(code)] })
    }

    #[inline(never)]
    fn check_zone(&self, zone: u64) -> Result<(), Fault> {
        let [start, end] = [zone, zone + 1].map(|zone| self.file.rows.min(zone << self.file.shift));
        self.file.visit(start..end, |_, _| {})
    }
}

impl Table for Fmd<'_> {
    type Symbol = u8;

    fn rows(&self) -> impl Rows<Symbol = u8> {
        *self
    }
}

impl Rows for Fmd<'_> {
    type Symbol = u8;
    type Read = u8;
    const LANES: usize = 8;

    fn places(&self) -> Place {
        self.file.rows
    }

    fn prefetch(&self, row: Landing) {
        self.file.prefetch(row);
    }

    #[inline(always)]
    fn step(&self, row: Place) -> Step<u8> {
        self.link(row).unwrap_or_else(|fault| {
            self.checks.fault.get_or_init(|| fault);
            Step { landing: 0, read: b'$' }
        })
    }
}
