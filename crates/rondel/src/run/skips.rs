//! Turns that are stepped over, while all others keep their numbers.

use std::ops::Range;

use super::Error;

/// A set of turns to skip. The others are *kept*.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skips {
    /// In order, with a kept turn between any two.
    ranges: Vec<Range<u64>>,
    /// For each range, the skipped turns up to its end.
    totals: Vec<u64>,
}

impl Skips {
    /// The ranges may come in any order, and overlap. Fails if one has no turn.
    pub fn new(given: impl IntoIterator<Item = Range<u64>>) -> Result<Self, Error> {
        let (mut given, mut ranges) = (Vec::from_iter(given), Vec::<Range<u64>>::new());
        given.sort_by_key(|turns| turns.start);
        for turns in given {
            match ranges.last_mut() {
                _ if turns.is_empty() => return Err(Error::EmptySkip { turns }),
                Some(last) if turns.start <= last.end => last.end = last.end.max(turns.end),
                _ => ranges.push(turns),
            }
        }
        let total = |sum: &mut u64, turns: &Range<u64>| {
            *sum += turns.end - turns.start;
            Some(*sum)
        };
        Ok(Self { totals: ranges.iter().scan(0, total).collect(), ranges })
    }

    /// The skipped turns, in order, in as few ranges as can be.
    pub fn ranges(&self) -> &[Range<u64>] {
        &self.ranges
    }

    /// Those of them that come before a turn.
    pub fn before(&self, turn: u64) -> impl Iterator<Item = Range<u64>> {
        let begun = self.ranges.iter().take_while(move |turns| turns.start < turn);
        begun.map(move |turns| turns.start..turns.end.min(turn))
    }

    /// Whether a turn is skipped.
    pub fn contains(&self, turn: u64) -> bool {
        self.ranges.get(self.ended_by(turn)).is_some_and(|turns| turns.start <= turn)
    }

    /// How many turns before this one are kept.
    pub fn kept_before(&self, turn: u64) -> u64 {
        let ended = self.ended_by(turn);
        self.ranges.get(ended).map_or(turn, |next| turn.min(next.start)) - self.total(ended)
    }

    /// The kept turn that has `kept` such turns before it, if there is one below 2⁶⁴.
    pub fn nth_kept(&self, kept: u64) -> Option<u64> {
        let passed = self.ranges.partition_point(|turns| self.kept_before(turns.start) <= kept);
        kept.checked_add(self.total(passed))
    }

    /// How many ranges lie wholly before a turn.
    fn ended_by(&self, turn: u64) -> usize {
        self.ranges.partition_point(|turns| turns.end <= turn)
    }

    /// The turns in the first few ranges.
    fn total(&self, ranges: usize) -> u64 {
        ranges.checked_sub(1).map_or(0, |last| self.totals[last])
    }
}
