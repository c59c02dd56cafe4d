//! Hands out turns among sources of different speeds or weights, starting anywhere.
//!
//! **Rule.** Source `i` takes its turn number `m` at time `(m + δ) · period[i]`, or
//! `(m + δ) / weight[i]`, where the [`Rule`] gives δ. Turns go in order of time, then
//! of index. A source of weight 0 never takes one.
//!
//! **Invariant.** The number of turns that a source takes before a given time has a
//! closed form. So any turn can be bracketed between two times with O(k) turns between
//! them, and one selection finds it. Every comparison is made in integers.
//!
//! **Cost.** For `k` sources: O(k) to build and to seek, O(log k) a step, O(k) memory.
//!
//! ```
//! use rondel::{Rule, Schedule, Turn, Weights};
//!
//! let workers = Schedule::from_periods(&[3, 5, 6])?;
//! assert_eq!(workers.turn(9), Turn { source: 0, position: 4 });
//! assert_eq!(workers.last_turns(10), [Some(9), Some(8), Some(6)]);
//!
//! let votes = Weights::from_integers(&[380_000, 300_000, 180_000])?;
//! assert_eq!(Schedule::from_weights(&votes).with_rule(Rule::DHondt).counts(6), [3, 2, 1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod event;
mod last;
mod rule;
mod tick;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::str::FromStr;

use crate::{Number, Turn, Weights, weights};
use event::{Event, Unit};
pub use rule::Rule;
use tick::Tick;

/// Why some numbers cannot serve as periods.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list is empty.
    #[error("there are no periods; expected at least one")]
    Empty,
    /// One source would take every turn in no time.
    #[error("the period of source {index} is 0; expected at least 1")]
    ZeroPeriod {
        /// Its place in the list.
        index: usize,
    },
    /// The list is longer than 2³² − 1.
    #[error("there are more than {} periods", u32::MAX)]
    TooMany,
    /// No unit of time makes every period a whole number below 2⁶⁴.
    #[error(
        "the periods have too many digits; expected the proportions of whole numbers below 2^64"
    )]
    TooPrecise,
    /// A text names no [`Rule`].
    #[error("the rule is {name:?}; expected adams, sainte-lague or dhondt")]
    UnknownRule {
        /// That text.
        name: String,
    },
}

/// Reads what `Display` writes.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut rules = [Self::Adams, Self::SainteLague, Self::DHondt].into_iter();
        rules.find(|rule| rule.to_string() == name).ok_or(Error::UnknownRule { name: name.into() })
    }
}

/// Whole periods for [`Schedule::from_periods`]. O(k).
///
/// Plain whole numbers stay as they are. Any others become the smallest whole numbers in the same
/// proportions, which give the same order. Fails if one is 0 or would not fit 64 bits.
pub fn whole_periods(periods: &[Number]) -> Result<Vec<u64>, Error> {
    if let Some(index) = periods.iter().position(Number::is_zero) {
        return Err(Error::ZeroPeriod { index });
    }
    let plain = |period: &Number| period.in_units(0).filter(|_| period.exponent() == 0);
    let plain: Option<Vec<u64>> = periods.iter().map(plain).collect();
    plain.or_else(|| weights::smallest_whole(periods)).ok_or(Error::TooPrecise)
}

/// An endless order of turns, of which the first 2⁶⁴ can be asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// Each source's period or weight.
    paces: Vec<u64>,
    unit: Unit,
    rule: Rule,
    /// The pace of the fastest source. One of its periods is a *tick*.
    fastest: u64,
    /// Turns per tick, times 2⁶⁴, too low by less than 1 for each source.
    rate: u128,
}

impl Schedule {
    /// Sources that need `periods[i]` time for each turn, under [`Rule::Adams`]. O(k).
    ///
    /// Fails if a period is 0, or if there are none or more than 2³² − 1.
    pub fn from_periods(periods: &[u64]) -> Result<Self, Error> {
        u32::try_from(periods.len()).map_err(|_| Error::TooMany)?;
        if let Some(index) = periods.iter().position(|&period| period == 0) {
            return Err(Error::ZeroPeriod { index });
        }
        let fastest = *periods.iter().min().ok_or(Error::Empty)?;
        Ok(Self::new(periods, Unit::Period, Rule::Adams, fastest))
    }

    /// Sources that take turns in proportion to `weights`, under [`Rule::SainteLague`]. O(k).
    pub fn from_weights(weights: &Weights) -> Self {
        let fastest = weights.as_slice().iter().copied().fold(0, u64::max);
        Self::new(weights.as_slice(), Unit::Weight, Rule::SainteLague, fastest)
    }

    fn new(paces: &[u64], unit: Unit, rule: Rule, fastest: u64) -> Self {
        let mut schedule = Self { paces: paces.to_vec(), unit, rule, fastest, rate: 0 };
        let rate = |(top, bottom): (u64, u64)| (u128::from(top) << 64) / u128::from(bottom);
        schedule.rate = match unit {
            Unit::Period => paces.iter().map(|&pace| rate(schedule.speed(pace))).sum(),
            // These speeds have one denominator, and weights add up to less than 2⁶⁴.
            Unit::Weight => rate(schedule.speed(paces.iter().sum())),
        };
        schedule
    }

    /// The same sources under another rule. O(1).
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Who takes the given turn. O(k).
    pub fn turn(&self, turn: u64) -> Turn {
        self.seek(turn).1.turn()
    }

    /// How many of the first `turns` turns each source takes. O(k).
    pub fn counts(&self, turns: u64) -> Vec<u64> {
        self.seek(turns).0
    }

    /// Every turn from `start` to 2⁶⁴ − 1. O(k) to begin, then O(log k) a turn.
    pub fn iter_from(&self, start: u64) -> impl Iterator<Item = Turn> + Send + use<> {
        let mut due: BinaryHeap<_> = self.events(&self.counts(start)).map(Reverse).collect();
        (start..=u64::MAX).map(move |_| {
            let mut first = due.peek_mut().expect("some source has a positive pace");
            let turn = first.0.turn();
            // Only the very last turn can have the largest position.
            first.0.position = turn.position.saturating_add(1);
            turn
        })
    }

    /// The sources that tie for the last of `turns` turns, in index order. O(k).
    ///
    /// The list is empty unless the tie decides a count: all these sources are due at
    /// the same time, and only those up to `self.turn(turns - 1).source` get their turn.
    pub fn ties(&self, turns: u64) -> Vec<usize> {
        let (counts, next) = self.seek(turns);
        let tied = |event: &Event| event.cmp_time(&next).is_eq();
        let winners: Vec<Event> = self.latest(&counts).filter(tied).collect();
        if winners.is_empty() {
            return Vec::new();
        }
        let losers = self.events(&counts).filter(tied);
        winners.into_iter().chain(losers).map(|event| event.turn().source).collect()
    }

    /// A source's turns per tick, as a fraction of at most 1 with 64-bit terms.
    fn speed(&self, pace: u64) -> (u64, u64) {
        match self.unit {
            Unit::Period => (self.fastest, pace),
            Unit::Weight => (pace, self.fastest),
        }
    }

    fn event(&self, source: usize, position: u64) -> Event {
        let (pace, unit, rule) = (self.paces[source], self.unit, self.rule);
        Event { position, pace, source: source as u32, unit, rule }
    }

    /// The next turn of every source that has one.
    fn events(&self, counts: &[u64]) -> impl Iterator<Item = Event> {
        let events = counts.iter().enumerate().map(|(source, &count)| self.event(source, count));
        events.filter(|event| event.pace > 0)
    }

    /// The latest turn of every source that has had one.
    fn latest(&self, counts: &[u64]) -> impl Iterator<Item = Event> {
        let started = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        started.map(|(source, &count)| self.event(source, count - 1))
    }

    /// The counts before `turn`, and that turn itself.
    fn seek(&self, turn: u64) -> (Vec<u64>, Event) {
        // Each count strays from its trend by at most ½. These errors mostly cancel, and √k is over
        // three standard deviations of their sum. At worst, a slack of 2k covers them and `rate`'s too.
        let sources = self.paces.iter().filter(|&&pace| pace > 0).count() as u128;
        let trend =
            (u128::from(turn) + sources * self.rule.halves() / 2).saturating_sub(sources / 2);
        let mut slack = sources.isqrt() + 1;
        loop {
            let from = self.ticks_for(trend.saturating_sub(slack));
            if let Some(found) = self.select(turn, from, self.ticks_for(trend + slack) + 1) {
                return found;
            }
            slack = (2 * slack).max(sources / 2 + 2);
        }
    }

    /// `turns · 2⁶⁴ / rate`, in two steps because `turns` may have 65 bits, and at most 2⁶⁴.
    fn ticks_for(&self, turns: u128) -> u128 {
        let half = turns << 63;
        (half / self.rate * 2 + half % self.rate * 2 / self.rate).min(1 << 64)
    }

    /// Like `seek`, if the turn falls between the ticks `from` and `to`.
    fn select(&self, turn: u64, from: u128, to: u128) -> Option<(Vec<u64>, Event)> {
        let (mut counts, mut between) = (vec![0; self.paces.len()], Vec::new());
        let (mut left, start, ticks) = (turn, Tick::new(from), (to - from) as u64);
        for (source, (&pace, count)) in self.paces.iter().zip(&mut counts).enumerate() {
            let mut next = start.next_turn(self.speed(pace), self.rule);
            *count = u64::try_from(next.position).ok()?;
            left = left.checked_sub(*count)?;
            while next.is_within(ticks)
                && let Ok(position) = next.position.try_into()
            {
                between.push(self.event(source, position));
                next.advance();
            }
        }
        let left = usize::try_from(left).ok().filter(|&left| left < between.len())?;
        let (earlier, &mut event, _) = between.select_nth_unstable(left);
        earlier.iter().for_each(|event| counts[event.source as usize] += 1);
        Some((counts, event))
    }
}
