//! The one choice among the kinds of rows. `bench/run bwt-rows` shows what each gains.

use crate::bwt::rows::Kind;
use crate::bwt::tuning::Tuning;

/// With more different bytes, as in machine code, the counters of their pairs outgrow the cache.
const FEW_BYTES: usize = 160;

/// What the choice needs to know of a column.
pub struct Profile {
    pub rows: u64,
    /// The memory that its runs would take, if they seemed long enough to be worth counting.
    pub run_bytes: Option<u64>,
    /// Whether four symbols make up nearly all of it, as in DNA.
    pub is_mostly_four: bool,
    pub distinct: usize,
}

impl Profile {
    /// The first kind that suits it, of those that the caller finds possible.
    pub fn choose(&self, tuning: &Tuning, is_possible: impl Fn(Kind) -> bool) -> Kind {
        let suits = |kind| match kind {
            // Where the two take the same memory, packed rows are the faster.
            Kind::Runs => self.run_bytes.is_some_and(|bytes| bytes <= self.rows / 2),
            Kind::Packed => self.is_mostly_four,
            Kind::Pairs => self.rows >= tuning.pair_rows && self.distinct <= FEW_BYTES,
            Kind::Links | Kind::Fmd => true,
        };
        let suitable = Kind::ALL.into_iter().filter(|&kind| suits(kind));
        let chosen = tuning.forced.into_iter().chain(suitable).find(|&kind| is_possible(kind));
        chosen.expect("links are possible for any column, and packed rows or none for any index")
    }
}
