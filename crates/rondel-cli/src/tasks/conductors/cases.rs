//! Cases for the conductors.

use fastrand::Rng;

use super::{MAX_COMPARTMENTS, MAX_CONDUCTORS, MAX_TIME};
use crate::tasks::suite::{Case, shuffled};

pub fn suite(rng: &mut Rng) -> Vec<Case> {
    let case = |name, compartments, times: Vec<u64>| Case {
        name,
        header: [compartments, times.len() as u64],
        numbers: times,
    };
    let random = |rng: &mut Rng, name, most: u64, conductors: u64, longest| {
        let times = shuffled(rng, 1..=longest)[..conductors as usize].to_vec();
        case(name, rng.u64(conductors.max(most / 2)..=most), times)
    };
    // At time 720,720 these conductors are all free at once.
    let divisors: Vec<u64> =
        shuffled(rng, 1..=MAX_TIME).into_iter().filter(|time| 720_720 % time == 0).collect();
    let before_the_tie: u64 = divisors.iter().map(|time| 720_720 / time).sum();
    let (ties, long) = (divisors.len() as u64, MAX_COMPARTMENTS);
    let late_tie = (long / before_the_tie - 1) * before_the_tie;
    vec![
        case("sample", 10, vec![3, 5, 6]),
        case("one-compartment", 1, vec![1]),
        case("one-conductor", 7, vec![4]),
        case("one-compartment-each", 4, vec![9, 2, 7, 4]),
        case("one-compartment-more", 5, vec![9, 2, 7, 4]),
        case("tie-goes-to-the-slower-first", 4, vec![2, 1]),
        case("tie-goes-to-the-faster-first", 4, vec![1, 2]),
        case("tie-before-the-end", 16, vec![6, 2, 3, 1]),
        case("slow-conductor-keeps-the-first", 50, vec![MAX_TIME, 1]),
        random(rng, "random-tiny", 20, 4, 6),
        random(rng, "random-small", 100, 8, 12),
        random(rng, "random-small-sparse", 1000, 10, 1000),
        random(rng, "random-medium", 100_000, 100, 200),
        case("big-tie-ends-just-before", before_the_tie, divisors.clone()),
        case("big-tie-is-split", before_the_tie + ties / 2, divisors.clone()),
        case("big-tie-ends-just-after", before_the_tie + ties, divisors.clone()),
        // The last compartments begin on either side of time 2³².
        case("time-beyond-32-bits", 85_905, vec![99_991, MAX_TIME]),
        case("compartments-beyond-32-bits", (1 << 32) + 5, vec![3, 1, 2]),
        case("longest-time", long, vec![MAX_TIME]),
        case("time-beyond-53-bits", long, vec![MAX_TIME - 1, MAX_TIME]),
        case(
            "time-beyond-53-bits-near-tie",
            199_999 * 99_999_999 + 3,
            vec![MAX_TIME, MAX_TIME - 1],
        ),
        case("fastest-and-slowest", long, vec![1, MAX_TIME]),
        case("late-tie-is-split", late_tie + ties / 2, divisors),
        random(rng, "random-long-train", long, 1000, MAX_TIME),
        case("sum-beyond-64-bits", long, shuffled(rng, 1..=20_000)),
        case(
            "most-conductors-one-compartment-each",
            MAX_CONDUCTORS,
            shuffled(rng, 1..=MAX_CONDUCTORS),
        ),
        case("limits-slow-conductors", long, shuffled(rng, MAX_TIME / 2..=MAX_TIME)),
        case("limits-descending", long, (1..=MAX_CONDUCTORS).rev().collect()),
        case("limits-random", long, shuffled(rng, 1..=MAX_CONDUCTORS)),
    ]
}
