//! The one choice among the kinds of rows. `bench/run bwt-rows` shows what each gains.

use crate::bwt::kind::Kind;
use crate::bwt::tuning::Tuning;
use crate::cpu;

/// What the choice needs to know of a column.
pub struct Profile {
    pub rows: u64,
    /// The memory that its runs would take, if they seemed long enough to be worth counting.
    pub run_bytes: Option<u64>,
    /// Whether four symbols make up nearly all of it, as in DNA.
    pub is_mostly_four: bool,
    /// Whether lines would spill few of its rows.
    pub spills_little: bool,
}

impl Profile {
    /// The kinds that suit it, best first. The caller takes the first that proves possible.
    pub fn kinds(&self, tuning: &Tuning) -> impl Iterator<Item = Kind> {
        let suits = |kind: &Kind| match kind {
            // Where the two take the same memory, packed rows are the faster.
            Kind::Runs => self.run_bytes.is_some_and(|bytes| bytes <= self.rows / 2),
            Kind::Packed => self.is_mostly_four,
            Kind::Lines => self.spills_little && cpu::has_avx2(),
            Kind::Links | Kind::Fmd => true,
        };
        tuning.forced.into_iter().chain(Kind::ALL.into_iter().filter(suits))
    }
}
