//! Seeking in a schedule, against stepping with a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use rondel::Schedule;

use crate::measure::{alone, keep, race, versus, versus_table};
use crate::mix::zipf;

/// Sainte-Laguë as it is usually written, in floating point, replacing the heap's top in place.
fn heap(weights: &[u64], turns: u64) -> Vec<u64> {
    let mut counts = vec![0; weights.len()];
    let due = |source: usize, count: u64| {
        Reverse((((count as f64 + 0.5) / weights[source] as f64).to_bits(), source))
    };
    let mut heap: BinaryHeap<_> = (0..weights.len()).map(|source| due(source, 0)).collect();
    for _ in 0..turns {
        let mut top = heap.peek_mut().unwrap();
        let source = top.0.1;
        counts[source] += 1;
        *top = due(source, counts[source]);
    }
    counts
}

pub fn run() {
    const REPEATS: usize = 100;
    let weights = zipf(1000);
    let counts = |turns| Schedule::from_weights(&weights).counts(turns);
    assert_eq!(counts(1_000_000), heap(weights.as_slice(), 1_000_000));
    assert_eq!(counts(10u64.pow(18)).iter().sum::<u64>(), 10u64.pow(18));
    let repeated = |turns| (0..REPEATS as u64).for_each(|more| keep(counts(turns + 997 * more)));
    let [stepped, near, far] = race(
        15,
        [
            &mut || keep(heap(weights.as_slice(), 1_000_000)),
            &mut || repeated(1_000_000),
            &mut || repeated(10u64.pow(18)),
        ],
    );
    let (near, far) = (near.per(REPEATS), far.per(REPEATS));
    versus_table();
    versus("Build, and counts after 10⁶ turns", "binary heap", &stepped, &near, Some(300.0));
    versus("Build, and counts after 10¹⁸ turns", "the same after 10⁶", &near, &far, Some(0.5));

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
