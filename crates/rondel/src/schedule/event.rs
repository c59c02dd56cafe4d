//! One turn of one source, ordered exactly against any other.

use std::cmp::Ordering;

use super::Rule;
use crate::Turn;

/// What a source's pace measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Period,
    Weight,
}

/// Turn number `position` of a source. Events of one schedule sort in the order of turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Event {
    pub position: u64,
    pub pace: u64,
    pub source: u32,
    // These two fill what would be padding, and let an event sort without its schedule.
    pub unit: Unit,
    pub rule: Rule,
}

impl Event {
    pub fn turn(&self) -> Turn {
        Turn { source: self.source as usize, position: self.position }
    }

    /// `(position + δ) · factor`: a whole part of at most `2⁶⁴ · factor`, and perhaps a half.
    pub fn times(&self, factor: u64) -> (u128, bool) {
        let halves = self.rule.halves() * u128::from(factor);
        (u128::from(self.position) * u128::from(factor) + halves / 2, halves % 2 == 1)
    }

    pub fn cmp_time(&self, other: &Self) -> Ordering {
        match self.unit {
            Unit::Period => self.times(self.pace).cmp(&other.times(other.pace)),
            Unit::Weight => self.times(other.pace).cmp(&other.times(self.pace)),
        }
    }
}

impl Ord for Event {
    fn cmp(&self, other: &Self) -> Ordering {
        self.cmp_time(other).then(self.source.cmp(&other.source))
    }
}

impl PartialOrd for Event {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
