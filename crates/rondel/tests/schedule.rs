//! Schedules against the naive rule: every tiny input, random ones, and the 64-bit limits.

use num_bigint::BigUint;
use proptest::collection::vec;
use proptest::prelude::*;
use rondel::schedule::Error;
use rondel::{Rule, Schedule, Turn, Weights, naive};

const RULES: [Rule; 3] = [Rule::Adams, Rule::SainteLague, Rule::DHondt];

/// A schedule with each source's period as a fraction, to check it in big integers.
struct Case {
    schedule: Schedule,
    periods: Vec<(u64, u64)>,
    twice_delta: usize,
    naive: Box<dyn Iterator<Item = Turn>>,
}

/// The numbers as periods and as weights, under every rule.
fn cases(numbers: &[u64]) -> Vec<Case> {
    let mut cases = Vec::new();
    for (twice_delta, rule) in RULES.into_iter().enumerate() {
        if let Ok(schedule) = Schedule::from_periods(numbers) {
            let periods = numbers.iter().map(|&period| (period, 1)).collect();
            let naive = Box::new(naive::periods(numbers, rule));
            cases.push(Case { schedule: schedule.with_rule(rule), periods, twice_delta, naive });
        }
        if let Ok(weights) = Weights::from_integers(numbers) {
            let periods = weights.as_slice().iter().map(|&weight| (1, weight)).collect();
            let naive = Box::new(naive::weights(weights.as_slice(), rule));
            let schedule = Schedule::from_weights(&weights).with_rule(rule);
            cases.push(Case { schedule, periods, twice_delta, naive });
        }
    }
    cases
}

impl Case {
    /// The number of a turn, by counting each source's turns that come before it.
    fn number(&self, turn: Turn) -> BigUint {
        let (top, bottom) = self.periods[turn.source];
        let time = (BigUint::from(turn.position) * 2u8 + self.twice_delta) * top;
        let before = |(source, &(other_top, other_bottom)): (usize, &(u64, u64))| {
            // Count the m with (2m + 2δ) · unit < limit.
            let unit = BigUint::from(other_top) * bottom;
            let limit = &time * other_bottom + u8::from(source < turn.source && other_bottom > 0);
            let limit = limit.max(&unit * self.twice_delta) - &unit * self.twice_delta;
            (limit + &unit * 2u8 - 1u8) / (unit * 2u8)
        };
        self.periods.iter().enumerate().map(before).sum()
    }

    fn check_from_the_start(mut self, turns: usize) {
        let sources = self.periods.len();
        let order: Vec<Turn> = self.naive.by_ref().take(turns + sources).collect();
        let time = |turn: &Turn, other: &Turn| {
            let halves = BigUint::from(turn.position) * 2u8 + self.twice_delta;
            halves * self.periods[turn.source].0 * self.periods[other.source].1
        };
        let (mut counts, mut last) = (vec![0; sources], vec![None; sources]);
        for (n, &turn) in (0..).zip(&order[..turns]) {
            assert_eq!(self.schedule.turn(n), turn, "{:?}", self.schedule);
            assert_eq!(self.schedule.counts(n), counts, "{:?}", self.schedule);
            assert_eq!(self.schedule.last_turns(n), last, "{:?}", self.schedule);
            assert!(
                self.schedule.iter_from(n).zip(&order[n as usize..]).take(5).all(|(a, &b)| a == b)
            );
            let tied = |other: &&Turn| time(other, &turn) == time(&turn, other);
            let decisive = order[..n as usize].last().is_some_and(|previous| tied(&previous));
            let ties = order.iter().filter(tied).filter(|_| decisive).map(|turn| turn.source);
            assert_eq!(self.schedule.ties(n), ties.collect::<Vec<_>>());
            (counts[turn.source], last[turn.source]) = (turn.position + 1, Some(n));
        }
    }

    fn check_at(&self, n: u64) {
        let counts = self.schedule.counts(n);
        assert_eq!(counts.iter().sum::<u64>(), n);
        assert_eq!(self.number(self.schedule.turn(n)), n.into(), "{:?}", self.schedule);
        for (turn, n) in self.schedule.iter_from(n).zip(n..=u64::MAX).take(4) {
            assert_eq!(self.number(turn), n.into());
        }
        for (source, last) in self.schedule.last_turns(n).into_iter().enumerate() {
            let turn = counts[source].checked_sub(1).map(|position| Turn { source, position });
            assert_eq!(
                last.map(BigUint::from),
                turn.map(|turn| self.number(turn)),
                "{:?}",
                self.schedule
            );
            assert!(last < Some(n));
        }
    }
}

#[test]
fn every_tiny_schedule() {
    for len in 1..=4 {
        for code in 0..5u64.pow(len) {
            let numbers: Vec<u64> = (0..len).map(|i| code / 5u64.pow(i) % 5).collect();
            cases(&numbers).into_iter().for_each(|case| case.check_from_the_start(24));
        }
    }
}

#[test]
fn every_extreme() {
    let edges = [1, 2, 3, 1 << 32, (1 << 63) - 1, 1 << 63, u64::MAX - 1, u64::MAX];
    for (len, code) in (1..=3).flat_map(|len| (0..8usize.pow(len)).map(move |code| (len, code))) {
        let numbers: Vec<u64> = (0..len).map(|i| edges[code >> (3 * i) & 7]).collect();
        for case in cases(&numbers) {
            edges.into_iter().for_each(|n| case.check_at(n));
            assert_eq!(case.schedule.iter_from(u64::MAX - 2).count(), 3);
        }
    }
}

#[test]
fn fast_sources_are_not_replayed() {
    let periods = [vec![1; 99_999], vec![1_000_000_000_000_000_000]].concat();
    let last = Schedule::from_periods(&periods).unwrap().last_turns(u64::MAX);
    assert_eq!(last[99_999], Some(99_999));
    assert_eq!(last[..99_999].iter().min(), Some(&Some(u64::MAX - 99_999)));
}

#[test]
fn bad_periods_are_refused() {
    assert_eq!(Schedule::from_periods(&[]), Err(Error::Empty));
    assert_eq!(Schedule::from_periods(&[3, 0]), Err(Error::ZeroPeriod { index: 1 }));
}

fn any_size() -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..64u32).prop_map(|(bits, shift)| (bits >> shift).max(1))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn seeking_matches_stepping(numbers in vec(prop_oneof![1..8u64, 1..200u64, any_size()], 1..24)) {
        cases(&numbers).into_iter().for_each(|case| case.check_from_the_start(60));
    }

    #[test]
    fn far_turns_have_the_right_numbers(numbers in vec(prop_oneof![1..8u64, any_size()], 1..40), n in any_size()) {
        cases(&numbers).iter().for_each(|case| case.check_at(n));
    }
}

#[test]
fn many_sources_of_every_speed() {
    let numbers: Vec<u64> = (0..300).map(|i| 1.12f64.powi(i * 7 % 300) as u64).collect();
    for case in cases(&numbers) {
        [299, 1 << 40, u64::MAX].into_iter().for_each(|n| case.check_at(n));
    }
}
