//! Seeking in a schedule, against a bisection.

use std::cmp::Ordering;

use fastrand::Rng;
use rondel::Schedule;

use crate::measure::{keep, race};
use crate::mix::zipf;
use crate::results::{alone, versus};

/// Sainte-Laguë as election software computes it, in floating point: it bisects for a factor at
/// which the rounded shares add up. It knows no ties, and is exact only for small numbers.
fn bisection(weights: &[f64], turns: u64) -> Vec<u64> {
    let counts = |factor: f64| weights.iter().map(move |weight| (weight * factor + 0.5) as u32);
    // Rounding moves each count by half a turn at most, which brackets the factor.
    let (total, slack) = (weights.iter().sum::<f64>(), weights.len() as f64 / 2.0);
    let (mut low, mut high) = ((turns as f64 - slack) / total, (turns as f64 + slack) / total);
    loop {
        let factor = (low + high) / 2.0;
        assert!(low < factor && factor < high, "a tie");
        match u64::from(counts(factor).sum::<u32>()).cmp(&turns) {
            Ordering::Less => low = factor,
            Ordering::Greater => high = factor,
            Ordering::Equal => return counts(factor).map(u64::from).collect(),
        }
    }
}

pub fn run() {
    const REPEATS: usize = 100;
    // Zipf's own weights would tie, which the bisection cannot settle.
    let floats: Vec<f64> = (1..=1000).map(|rank| f64::from(rank).powf(-1.01)).collect();
    let weights = rondel::Weights::from_f64(&floats).unwrap();
    let counts = |turns| Schedule::from_weights(&weights).counts(turns);
    let around = |turns: u64| (0..REPEATS as u64).map(move |more| turns + 997 * more);
    assert!(around(1_000_000).all(|turns| counts(turns) == bisection(&floats, turns)));
    assert_eq!(counts(10u64.pow(18)).iter().sum::<u64>(), 10u64.pow(18));
    let [bisected, near, far] = race(
        15,
        [
            &mut || around(1_000_000).for_each(|turns| keep(bisection(&floats, turns))),
            &mut || around(1_000_000).for_each(|turns| keep(counts(turns))),
            &mut || around(10u64.pow(18)).for_each(|turns| keep(counts(turns))),
        ],
    )
    .map(|times| times.per(REPEATS));
    versus(
        "Build, and counts after 10⁶ turns",
        "bisection in floating point",
        &bisected,
        &near,
        Some(1.0),
    );
    versus("Build, and counts after 10¹⁸ turns", "the same after 10⁶", &near, &far, None);

    let [fewer, more] = [100_000, 1_000_000].map(zipf);
    let seek = |weights| keep(Schedule::from_weights(weights).turn(10u64.pow(15)));
    let [fewer, more] = race(7, [&mut || seek(&fewer), &mut || seek(&more)]);
    versus(
        "Build and seek with 10⁶ sources, a source",
        "with 10⁵",
        &fewer.per(100_000),
        &more.per(1_000_000),
        None,
    );

    let mut rng = Rng::with_seed(1);
    let spread = (0..100_000).map(|_| 1e18f64.powf(rng.f64()) as u64).collect();
    let split = (0..100_000)
        .map(|index| if index % 2 == 0 { 100_000 + index } else { rng.u64(1 << 40..1 << 50) })
        .collect();
    for (name, periods) in [
        ("all equal", vec![7; 100_000]),
        ("log-uniform up to 10¹⁸", spread),
        ("half fast and half slow", split),
    ] {
        let schedule = Schedule::from_periods(&periods).unwrap();
        let last = schedule.last_turns(u64::MAX);
        let counts = schedule.counts(u64::MAX);
        for source in (0..periods.len()).step_by(997) {
            assert_eq!(
                schedule.turn(last[source].unwrap()),
                rondel::Turn { source, position: counts[source] - 1 }
            );
        }
        let [ours] = race(3, [&mut || keep(schedule.last_turns(u64::MAX))]);
        alone(&format!("Last turns of 10⁵ periods, {name}"), &ours);
    }
}
