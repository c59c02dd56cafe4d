//! The mix against the greedy scan that Megatron-Core uses, for speed and for drift.

use std::hint::black_box;

use fastrand::Rng;
use rondel::{Mix, Rule, Schedule, Weights};
use serde_json::json;

use crate::measure::{keep, race};
use crate::results::{row, versus};

const BATCH: usize = 10_000_000;

pub fn zipf(sources: usize) -> Weights {
    Weights::from_f64(&(1..=sources).map(|rank| 1.0 / rank as f64).collect::<Vec<_>>()).unwrap()
}

fn shares(weights: &Weights) -> Vec<f64> {
    let total = weights.as_slice().iter().sum::<u64>() as f64;
    weights.as_slice().iter().map(|&weight| weight as f64 / total).collect()
}

/// Gives each turn to the source that is furthest behind its share.
fn scan(shares: &[f64], sources: &mut [u32], positions: &mut [u64]) {
    let mut counts = vec![0i64; shares.len()];
    for (turn, (source, position)) in sources.iter_mut().zip(positions).enumerate() {
        let (turn, mut largest, mut best) = ((turn as f64).max(1.0), f64::MIN, 0);
        for (index, (share, &count)) in shares.iter().zip(&counts).enumerate() {
            let deficit = share * turn - count as f64;
            if deficit > largest {
                (largest, best) = (deficit, index);
            }
        }
        (*source, *position) = (best as u32, counts[best] as u64);
        counts[best] += 1;
    }
}

/// The furthest that any source gets from its share, after any number of these turns.
fn worst_drift(shares: &[f64], order: impl Iterator<Item = usize>) -> f64 {
    let (mut counts, mut worst, mut turns) = (vec![0.0; shares.len()], 0f64, 0.0);
    for source in order {
        worst = worst.max(turns * shares[source] - counts[source]);
        (counts[source], turns) = (counts[source] + 1.0, turns + 1.0);
        worst = worst.max(counts[source] - turns * shares[source]);
    }
    shares.iter().zip(counts).map(|(share, count)| turns * share - count).fold(worst, f64::max)
}

pub fn run() {
    for (count, goal) in [(10, 3.0), (1000, 100.0)] {
        let (mix, shares) = (Mix::new(&zipf(count)), shares(&zipf(count)));
        let (mut sources, mut positions) = (vec![0; BATCH], vec![0; BATCH]);
        mix.fill(0, &mut sources, &mut positions).unwrap();
        assert!(worst_drift(&shares, sources.iter().map(|&source| source as usize)) < 1.68);
        assert!((0..BATCH).all(|turn| mix.turn(turn as u64)
            == rondel::Turn { source: sources[turn] as usize, position: positions[turn] }));

        const SEEKS: usize = 1_000_000;
        let mut rng = Rng::with_seed(1);
        let (mut scanned, mut scanned_positions) = (sources.clone(), positions.clone());
        let [theirs, batch, seeks] = race(
            if count > 10 { 3 } else { 15 },
            [
                &mut || {
                    scan(
                        black_box(&shares),
                        black_box(&mut scanned),
                        black_box(&mut scanned_positions),
                    )
                },
                &mut || mix.fill(0, black_box(&mut sources), black_box(&mut positions)).unwrap(),
                // Each seek waits for the last, so this is its latency.
                &mut || {
                    keep((0..SEEKS).fold(0, |last, _| {
                        mix.turn(10u64.pow(15) + last + rng.u64(..1 << 30)).source as u64
                    }))
                },
            ],
        );
        let theirs = theirs.per(BATCH);
        versus(
            &format!("Batch of 10⁷ turns, {count} sources, a turn"),
            "greedy scan",
            &theirs,
            &batch.per(BATCH),
            Some(goal),
        );
        versus(
            &format!("One seek near turn 10¹⁵, {count} sources"),
            "one step of the scan",
            &theirs,
            &seeks.per(SEEKS),
            (count > 10).then_some(10.0),
        );
    }
    let build = |sources| keep(Mix::new(&zipf(sources)).turn(10u64.pow(15)));
    let [fewer, more] = race(5, [&mut || build(100_000), &mut || build(1_000_000)]);
    versus(
        "Read 10⁶ floats, build and seek, a source",
        "with 10⁵",
        &fewer.per(100_000),
        &more.per(1_000_000),
        None,
    );
}

pub fn drift() {
    const TURNS: usize = 1_000_000;
    let heavy = Weights::from_integers(&[vec![500], vec![1; 500]].concat()).unwrap();
    for (name, weights) in [
        ("10 Zipf weights", zipf(10)),
        ("1,000 Zipf weights", zipf(1000)),
        ("One of 500, and 500 of 1", heavy),
    ] {
        let shares = shares(&weights);
        let drift =
            |order: &mut dyn Iterator<Item = usize>| worst_drift(&shares, order.take(TURNS));
        let mix = drift(&mut Mix::new(&weights).iter_from(0).map(|turn| turn.source));
        let [adams, sainte_lague, dhondt] =
            [Rule::Adams, Rule::SainteLague, Rule::DHondt].map(|rule| {
                drift(
                    &mut Schedule::from_weights(&weights)
                        .with_rule(rule)
                        .iter_from(0)
                        .map(|turn| turn.source),
                )
            });
        let mut sources = vec![0; TURNS];
        scan(&shares, &mut sources, &mut vec![0; TURNS]);
        let greedy = drift(&mut sources.iter().map(|&source| source as usize));
        let ends: Vec<f64> = shares
            .iter()
            .scan(0.0, |sum, share| Some(std::mem::replace(sum, *sum + share)))
            .collect();
        let mut rng = Rng::with_seed(1);
        let draws = std::iter::repeat_with(|| rng.f64());
        let random = drift(&mut draws.map(|draw| ends.partition_point(|&end| end <= draw) - 1));
        row([json!({
            "Weights": name,
            "`mix`": mix,
            "Adams": adams,
            "Sainte-Laguë": sainte_lague,
            "D'Hondt": dhondt,
            "Greedy scan": greedy,
            "Random draws": random,
        })]);
    }
}
