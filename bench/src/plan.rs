//! What draining and ramps cost, and how even a drain is.

use fastrand::Rng;
use rondel::mix::plan::Options;
use rondel::{Mix, Plan, Weights};
use serde_json::json;

use crate::measure::{keep, race};
use crate::mix::zipf;
use crate::results::{alone, row, table, versus};

fn drain(weights: &Weights, sizes: &[u64]) -> Plan {
    let mut options = Options::default();
    options.drain = true;
    Plan::new(Mix::new(weights), sizes.to_vec(), options).unwrap()
}

pub fn run() {
    const SEEKS: usize = 1_000_000;
    let (mut rng, weights) = (Rng::with_seed(1), zipf(2419));
    let sizes: Vec<u64> = (0..2419).map(|_| 10f64.powf(3.0 + 6.0 * rng.f64()) as u64).collect();
    let plan = drain(&weights, &sizes);
    let length = plan.length() as u64;
    assert_eq!(plan.counts(length).unwrap(), sizes);
    let [built] = race(15, [&mut || keep(drain(&weights, &sizes))]);
    let saved = serde_json::to_string(&plan).unwrap().len().div_ceil(1000);
    alone(&format!("Build a drain of 2,419 sources, which saves in {saved} kB"), &built);

    // Each seek waits for the last, so this is its latency.
    let seeks = |source: &dyn Fn(u64) -> usize| {
        let mut rng = Rng::with_seed(1);
        keep((0..SEEKS).fold(0, |last, _| source(last + rng.u64(..length - 2419)) as u64));
    };
    let [plain, drained] = race(
        7,
        [&mut || seeks(&|turn| plan.mix().turn(turn).source), &mut || {
            seeks(&|turn| plan.get(turn).unwrap().source)
        }],
    )
    .map(|times| times.per(SEEKS));
    versus("One seek in that drain", "one in the plain mix", &plain, &drained, Some(0.2));

    let (mix, last) = (Mix::new(&zipf(22)), Weights::from_integers(&[1; 22]).unwrap());
    let ramp = || mix.ramp(1000..10u64.pow(9), &last, 50_000).unwrap();
    assert_eq!(ramp().phases().count(), 50_002);
    let [ramped] = race(7, [&mut || keep(ramp())]);
    alone("A ramp of 50,000 steps over 22 sources", &ramped);

    table("drain");
    for (sources, drains, largest) in
        [(3, 20_000, 100), (10, 10_000, 300), (100, 500, 1000), (2419, 10, 1000)]
    {
        let mut numbers =
            || (0..sources).map(|_| f64::from(largest).powf(rng.f64()) as u64).collect::<Vec<_>>();
        let worst = (0..drains).map(|_| worst_drift(&numbers(), &numbers())).fold(0.0, f64::max);
        row([json!({"Sources": sources, "Random drains": drains, "Worst drift, in turns": worst})]);
    }
}

/// The furthest that a source gets from its ideal count, which is `min(weight · clock, size)` on a
/// clock that makes the ideal counts add up to the turns so far.
fn worst_drift(weights: &[u64], sizes: &[u64]) -> f64 {
    let plan = drain(&Weights::from_integers(weights).unwrap(), sizes);
    let end = |source: usize| sizes[source] as f64 / weights[source] as f64;
    let mut live: Vec<usize> = (0..sizes.len()).collect();
    live.sort_by(|&a, &b| end(b).total_cmp(&end(a)));
    let (mut rate, mut ended) = (weights.iter().sum::<u64>(), 0);
    let mut clock_at = |turns: u64| {
        let clock = |ended, rate| (turns as f64 - ended as f64) / rate as f64;
        while let [_, .., next] = live[..]
            && end(next) < clock(ended, rate)
        {
            (rate, ended) = (rate - weights[next], ended + sizes[next]);
            live.pop();
        }
        clock(ended, rate)
    };
    // A source is furthest behind just before a turn of its own, and furthest ahead just after.
    (0..plan.length() as u64).fold(0.0, |worst: f64, turn| {
        let sample = plan.get(turn).unwrap();
        let ideal = |clock: f64| clock.min(end(sample.source)) * weights[sample.source] as f64;
        let behind = ideal(clock_at(turn)) - sample.item as f64;
        let ahead = (sample.item + 1) as f64 - ideal(clock_at(turn + 1));
        worst.max(behind).max(ahead)
    })
}
