//! Each source's last turn.
//!
//! The counts say *when* each source last takes a turn. That turn's number is how many
//! turns of all sources come before it, and there are two ways to count them: `tally` where
//! the last turns lie close together on whole times, and `bisect` anywhere.

use std::cmp::Ordering;

use super::event::{Event, Unit};
use super::{Rule, Schedule};

/// Tallying wins while it needs at most this many slots, and turns, for each source.
/// The conductors' limits give 1 and 13 (`bench/run tasks`).
const TALLY_SLOTS: u64 = 16;
const TALLY_TURNS: u128 = 128;

/// Bisection stops at this many events if most of them differ (`bench/run schedule`).
const SWEEP: usize = 256;

impl Schedule {
    /// Each source's last turn among the first `turns`, or `None` if it takes none.
    ///
    /// O(k log k), plus for each distinct period or weight the lesser of O(k) and O(log k)
    /// for each of its turns within the longest period. That is O(k²) at worst, when many
    /// different fast sources meet many slow ones, and never grows with `turns`.
    pub fn last_turns(&self, turns: u64) -> Vec<Option<u64>> {
        let counts = self.counts(turns);
        self.tally(turns, &counts).unwrap_or_else(|| self.bisect(&counts))
    }

    /// Counts the turns at each whole time back from the end, if there are few of both.
    fn tally(&self, turns: u64, counts: &[u64]) -> Option<Vec<Option<u64>>> {
        let sources = counts.len() as u64;
        if (self.unit, self.rule) != (Unit::Period, Rule::Adams) || turns < sources {
            return None;
        }
        let times = || self.latest(counts).map(|event| event.times(event.pace).0);
        let end = times().max()?;
        let span = u32::try_from(end - times().min()?).ok()?;
        // About how many turns the span holds.
        let tallied = ((self.rate >> 32) * u128::from(span) / u128::from(self.fastest)) >> 32;
        if u64::from(span) > TALLY_SLOTS * sources || tallied > TALLY_TURNS * u128::from(sources) {
            return None;
        }

        // A slot counts the turns so many time units before the end. Sources are added from the
        // highest down, so when one arrives, its last slot holds just the turns that lose a tie to it.
        let mut slots = vec![0u32; span as usize + 1];
        let ago =
            |source, count| (end - u128::from(count - 1) * u128::from(self.paces[source])) as usize;
        let mut later = vec![0u32; counts.len()];
        for (source, &count) in counts.iter().enumerate().rev() {
            let period = usize::try_from(self.paces[source]).unwrap_or(usize::MAX);
            let slots: &mut [u32] = &mut slots[ago(source, count)..];
            later[source] = slots[0];
            slots.iter_mut().step_by(period).for_each(|slot| *slot += 1);
        }
        // Each slot now becomes the number of turns at later times.
        let mut total = 0u32;
        for slot in &mut slots {
            (*slot, total) = (total, total.checked_add(*slot)?);
        }
        let last = |source: usize| {
            Some(turns - 1 - u64::from(slots[ago(source, counts[source])] + later[source]))
        };
        Some((0..counts.len()).map(last).collect())
    }

    /// Sorts the last turns, and adds up how many turns each pace puts between neighbours.
    fn bisect(&self, counts: &[u64]) -> Vec<Option<u64>> {
        let mut events: Vec<Event> = self.latest(counts).collect();
        let mut by_pace = events.clone();
        by_pace.sort_unstable_by_key(|event| (event.pace, event.source));
        events.sort_unstable();
        let ticks: Vec<u128> = events.iter().map(|event| self.ticks_at(event)).collect();

        let mut gaps = vec![0; events.len()];
        for members in by_pace.chunk_by(|a, b| a.pace == b.pace) {
            let group = Group::new(self, members);
            let before = |at: usize| group.turns_before(&events[at], ticks[at]);
            add_steps(&before, 0, &mut gaps, 0, before(events.len() - 1));
        }

        let mut last = vec![None; counts.len()];
        let mut turn = 0;
        for (event, gap) in events.iter().zip(gaps) {
            turn += gap;
            last[event.source as usize] = Some(turn);
        }
        last
    }

    /// An event's time in ticks, rounded down to 64 binary places. Its whole part fits
    /// 64 bits too, because every tick holds a turn.
    fn ticks_at(&self, event: &Event) -> u128 {
        let (top, bottom) = wide(self.speed(event.pace));
        let (whole, half) = event.times(bottom as u64);
        ((whole / top) << 64) + (((whole % top) << 64) + (u128::from(half) << 63)) / top
    }
}

/// Adds `f(at) − f(at − 1)` to the gap of each `at` from `first` on, skipping the
/// stretches where the rising function `f` is flat. `f` goes from `low` to `high`.
fn add_steps(f: &impl Fn(usize) -> u64, first: usize, gaps: &mut [u64], low: u64, high: u64) {
    match gaps.len() {
        _ if low == high => {}
        1 => gaps[0] += high - low,
        len if len <= SWEEP && (high - low) >= len as u64 / 8 => {
            let mut previous = low;
            for (gap, value) in gaps.iter_mut().zip((first..).map(f)) {
                *gap += value - previous;
                previous = value;
            }
        }
        len => {
            let (left, right) = gaps.split_at_mut(len / 2);
            let middle = f(first + len / 2 - 1);
            add_steps(f, first, left, low, middle);
            add_steps(f, first + len / 2, right, middle, high);
        }
    }
}

/// The sources of one pace, in index order. They take their turns together, in *rounds*.
///
/// Round `m` is at `m + δ` rounds of time. So plainly, `⌊x + 1 − δ⌋` rounds come before the time
/// `x = ticks · speed`, unless that is whole and the last of them ties. Working it out exactly takes
/// a wide division, so it is estimated in fixed point, and worked out only near a whole number.
struct Group<'a> {
    members: &'a [Event],
    /// Rounds per tick, which is at most 1, times 2¹²⁸. Too low by at most 1.
    speed: u128,
    /// `1 − δ`, times 2⁶⁴, plus `MARGIN`.
    lead: u128,
}

impl<'a> Group<'a> {
    /// In units of 2⁻⁶⁴ rounds, the estimate of `x` is never high, and each of these makes it low by
    /// at most 1:
    ///
    /// 1. `ticks` is cut to 64 places, and multiplied by a speed of at most 1.
    /// 2. `speed` is cut to 128 places, and multiplied by fewer than 2⁶⁴ ticks.
    /// 3. The product of `whole` and `low` is cut.
    /// 4. So is the product of `fraction` and `high`.
    /// 5. The product of `fraction` and `low` is left out.
    ///
    /// With this added it is therefore too high, by 3 to 8.
    const MARGIN: u64 = 8;

    fn new(schedule: &Schedule, members: &'a [Event]) -> Self {
        // Long division, 64 places at a time.
        let (top, bottom) = wide(schedule.speed(members[0].pace));
        let (high, rest) = ((top << 64) / bottom, (top << 64) % bottom);
        let speed = if top == bottom { u128::MAX } else { (high << 64) + (rest << 64) / bottom };
        let lead = ((2 - schedule.rule.halves()) << 63) + u128::from(Self::MARGIN);
        Self { members, speed, lead }
    }

    /// How many of this group's turns come before `event`, whose time is `ticks`.
    #[inline]
    fn turns_before(&self, event: &Event, ticks: u128) -> u64 {
        let halves = |wide: u128| (wide >> 64, wide & u128::from(u64::MAX));
        let ((whole, fraction), (high, low)) = (halves(ticks), halves(self.speed));
        let x = whole * high + ((whole * low) >> 64) + ((fraction * high) >> 64);
        let estimate = x + self.lead;
        let (rounds, beyond) = ((estimate >> 64) as u64, estimate as u64);
        // More than the margin beyond a whole number, the true value is beyond it too.
        if beyond > Self::MARGIN || rounds == 0 {
            rounds * self.members.len() as u64
        } else {
            self.turns_around(event, rounds - 1)
        }
    }

    /// The same, when round number `position` is too close to `event` for the estimate.
    #[cold]
    fn turns_around(&self, event: &Event, position: u64) -> u64 {
        let ahead = match (Event { position, ..self.members[0] }).cmp_time(event) {
            Ordering::Less => self.members.len(),
            Ordering::Equal => self.members.partition_point(|member| member.source < event.source),
            Ordering::Greater => 0,
        };
        position * self.members.len() as u64 + ahead as u64
    }
}

fn wide((top, bottom): (u64, u64)) -> (u128, u128) {
    (top.into(), bottom.into())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn tallying_matches_bisecting(periods in vec(1..16u64, 1..600), turns in 600..=u64::MAX, shift in 0..64u32) {
            let (schedule, turns) = (Schedule::from_periods(&periods)?, (turns >> shift).max(600));
            let counts = schedule.counts(turns);
            prop_assert_eq!(schedule.tally(turns, &counts), Some(schedule.bisect(&counts)));
        }
    }
}
