//! Cases for the spiders.

use fastrand::Rng;

use super::MAX_ROUNDS;
use crate::tasks::suite::{Case, random, shuffled};

pub fn suite(rng: &mut Rng) -> Vec<Case> {
    let case = |name, rounds, powers: Vec<u64>| Case {
        name,
        header: [powers.len() as u64, rounds],
        numbers: powers,
    };
    let (x, most) = (MAX_ROUNDS, MAX_ROUNDS.pow(2));
    vec![
        case("sample", 5, vec![1, 2, 2, 3, 4, 5]),
        case("one-spider", 1, vec![1]),
        case("two-spiders", 2, vec![1, 2]),
        case("tie-goes-to-the-front", 2, vec![2, 2]),
        case("strongest-is-just-outside", 2, vec![1, 1, 2]),
        case("tie-follows-the-queue-not-the-position", 2, vec![2, 2, 1]),
        case("fewer-than-x-remain", 4, vec![1, 2, 3, 4]),
        case("power-stops-at-zero", 5, vec![1, 2, 5, 5, 5]),
        case("only-the-inspected-lose-power", 3, vec![3, 3, 3, 1, 2, 1, 1, 3, 2]),
        case("rejoin-in-order", 4, vec![1, 1, 4, 1, 1]),
        case("window-wraps-around", 3, vec![3, 3, 2, 2]),
        case("random-tiny", 4, random(rng, 7, 1..=4)),
        case("random-small", 8, random(rng, 12, 1..=8)),
        case("random-small-many-ties", 10, random(rng, 25, 1..=3)),
        case("random-small-square", 10, random(rng, 100, 1..=10)),
        case("random-medium", 50, random(rng, 170, 1..=50)),
        case("most-rounds-ascending", x, (1..=x).collect()),
        case("most-rounds-descending", x, (1..=x).rev().collect()),
        case("most-rounds-shuffled", x, shuffled(rng, 1..=x)),
        case("most-rounds-one-spider-more", x, random(rng, x + 1, 1..=x)),
        case("many-laps", x, random(rng, 1000, 1..=x)),
        case("many-laps-weak-spiders", x, random(rng, 2000, 1..=20)),
        case("few-laps", x, random(rng, 30_000, 1..=x)),
        case("limits-one-short-of-square", x, random(rng, most - 1, 1..=x)),
        case("limits-all-equal", x, vec![x; most as usize]),
        case("limits-strongest-last", x, (0..most).map(|index| index % x + 1).collect()),
        case("limits-random", x, random(rng, most, 1..=x)),
    ]
}
