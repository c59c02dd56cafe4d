//! One set of weights, in force from some turn on.

use super::tree::{Split, Tree};
use crate::Turn;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Phase {
    pub start: u64,
    pub weights: Vec<u64>,
    /// Read at the absolute turn, not from `start`.
    pub tree: Tree,
    /// What to add, wrapping, to a source's position in the tree to get its true one.
    pub shifts: Vec<u64>,
}

impl Phase {
    /// `counts` are the turns that each source has really taken before `start`.
    pub fn new(start: u64, weights: Vec<u64>, counts: Vec<u64>) -> Self {
        let (tree, mut shifts) = (Tree::new(&weights), counts);
        tree.counts(&tree, start, |source, count| {
            shifts[source] = shifts[source].wrapping_sub(count)
        });
        Self { start, weights, tree, shifts }
    }

    /// A turn that is in this phase.
    #[inline]
    pub fn turn(&self, turn: u64) -> Turn {
        self.shifted(self.tree.turn(&self.tree, turn))
    }

    /// A source and its position in the tree, with that made its true one.
    #[inline]
    pub fn shifted(&self, (source, position): (usize, u64)) -> Turn {
        Turn { source, position: position.wrapping_add(self.shifts[source]) }
    }

    /// The true count of each of `sources` after `turns` turns, which reach this phase.
    pub fn counts(&self, turns: u64, sources: usize) -> Vec<u64> {
        self.counts_by(&self.tree, turns, sources)
    }

    /// The same, if the tree is read by another rule.
    pub fn counts_by(&self, rule: &impl Split, turns: u64, sources: usize) -> Vec<u64> {
        let mut counts = self.shifts.clone();
        counts.resize(sources, 0);
        self.tree.counts(rule, turns, |source, count| {
            counts[source] = counts[source].wrapping_add(count)
        });
        counts
    }

    /// The first turn before `end` that would take more of a source than its limit.
    pub fn exhausted(&self, end: u128, limits: &[u64]) -> Option<u64> {
        let fits = |turns| {
            self.counts(turns, limits.len()).iter().zip(limits).all(|(count, limit)| count <= limit)
        };
        // Most phases of a ramp exhaust nothing, which one look at their end shows.
        let last = (end - 1) as u64;
        let turn = if fits(last) { last } else { last_where(self.start, last, fits) };
        let Turn { source, position } = self.turn(turn);
        (position >= limits[source]).then_some(turn)
    }
}

/// The last number from `low` to `high` that passes a test, which `low` passes and which, once
/// failed, fails for good.
pub(super) fn last_where(mut low: u64, mut high: u64, passes: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = high - (high - low) / 2;
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    low
}
