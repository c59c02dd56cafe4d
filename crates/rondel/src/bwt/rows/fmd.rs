//! The rows of an `.fmd` file as it lies, with no table. A step decodes a block, so it is slow.
//!
//! Plainly, as for packed rows, a link is the start of a bucket plus a rank. The file has the counts
//! for that, and [its reader](crate::bwt::format::fmd) has their layout. A file may be far larger than
//! the part that is walked, so each step checks just what it relies on.
//!
//! **Safe on any file.** A checked rank is below the header's count, so a step stays among the rows.
//! Damage ends the walk as if at a marker, and is kept for `check`. But these counts come from the
//! file: the links are known to be a permutation only once all of it has been checked. So `check`
//! does that for a walk that goes on long.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Landing, Place, Rows, Step, Table};
use crate::bwt::format::fmd::{Blocks, Ranked};
use crate::bwt::format::{Fault, Format};
use crate::bwt::tuning;

/// What is known so far about the soundness of a file.
#[derive(Default)]
pub struct Checks {
    steps: AtomicU64,
    whole: AtomicBool,
    fault: OnceLock<Fault>,
}

#[derive(Clone, Copy)]
pub struct Fmd<'a> {
    blocks: Blocks<'a>,
    /// The first row of each code's bucket.
    starts: [u64; 6],
    checks: &'a Checks,
}

impl<'a> Fmd<'a> {
    pub fn new(blocks: Blocks<'a>, checks: &'a Checks) -> Self {
        Self {
            blocks,
            starts: std::array::from_fn(|code| blocks.counts[..code].iter().sum()),
            checks,
        }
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
    const LANES: usize = tuning::FMD_LANES;

    fn places(&self) -> Place {
        Place(self.blocks.rows)
    }

    fn prefetch(&self, row: Landing) {
        self.blocks.prefetch_entry(row.0);
    }

    fn prefetch_more(&self, row: Landing) {
        self.blocks.prefetch_zone(row.0);
    }

    #[inline(always)]
    fn step(&self, Place(row): Place) -> Step<u8> {
        match self.blocks.rank(row, self.checks.whole.load(Relaxed)) {
            Ok(Ranked { code, rank }) => {
                let code = usize::from(code);
                debug_assert!(rank < self.blocks.counts[code]);
                Step {
                    landing: Landing(self.starts[code] + rank),
                    symbol: Format::Fmd.letters()[code],
                }
            }
            Err(fault) => {
                self.checks.fault.get_or_init(|| fault);
                Step { landing: Landing(0), symbol: b'$' }
            }
        }
    }

    /// Once the steps have cost about as much as checking the whole file would, that is done.
    #[inline(always)]
    fn check(&self, steps: u64) -> Result<(), Fault> {
        let Self { blocks, checks, .. } = self;
        let limit = blocks.size() / tuning::CHECKED_BYTES_A_STEP;
        if !checks.whole.load(Relaxed) && checks.steps.fetch_add(steps, Relaxed) + steps > limit {
            blocks.check()?;
            checks.whole.store(true, Relaxed);
        }
        checks.fault.get().cloned().map_or(Ok(()), Err)
    }
}
