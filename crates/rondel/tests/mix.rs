//! Mixes against the naive rule, their promised bounds, and the order that is frozen.

use proptest::collection::vec;
use proptest::prelude::*;
use rondel::mix::Error;
use rondel::mix::plan::{Limits, Options};
use rondel::{Mix, Plan, Turn, Weights, naive};

/// The item at a position of a source that has every turn.
fn shuffled(position: u64, size: u64, seed: u64, source: usize) -> Option<u64> {
    let mix = Mix::new(&weights(&[vec![0; source], vec![1]].concat()));
    let mut options = Options::default();
    (options.limits, options.seed) = (Limits::Repeat, Some(seed));
    Some(Plan::new(mix, vec![size; source + 1], options).ok()?.get(position)?.item)
}

fn weights(numbers: &[u64]) -> Weights {
    Weights::from_integers(numbers).unwrap()
}

fn batch(mix: &Mix, start: u64, len: usize) -> Vec<Turn> {
    let (mut sources, mut positions) = (vec![0; len], vec![0; len]);
    mix.fill(start, &mut sources, &mut positions).unwrap();
    let turn = |(source, position)| Turn { source: source as usize, position };
    sources.into_iter().zip(positions).map(turn).collect()
}

/// Seeking, stepping, batches and counts agree with each other and with the rule.
fn check_window(mix: &Mix, start: u64, len: usize) {
    let turns = batch(mix, start, len);
    assert!(mix.iter_from(start).take(len).eq(turns.iter().copied()));
    let mut counts = mix.counts(start);
    assert_eq!(counts.iter().sum::<u64>(), start);
    for (turn, n) in turns.into_iter().zip(start..=u64::MAX) {
        let (_, weights) = mix.phases().filter(|&(first, _)| first <= n).last().unwrap();
        assert_eq!(
            turn,
            Turn { source: naive::mix_source(weights, n), position: counts[turn.source] }
        );
        assert_eq!((mix.turn(n), &mix.counts(n)), (turn, &counts));
        counts[turn.source] = counts[turn.source].wrapping_add(1);
    }
}

/// Long batches take another path than short ones, and are too long for the naive rule.
fn check_batch(mix: &Mix, start: u64, len: usize) {
    let seeks = (start..=u64::MAX).take(len).map(|turn| mix.turn(turn));
    assert!(batch(mix, start, len).into_iter().eq(seeks), "{mix:?} from {start}");
}

/// The largest distance, in hundredths of a turn, between a count and its share since `start`.
fn drift(mix: &Mix, weights: &Weights, start: u64, turns: u64) -> u128 {
    let total: u128 = weights.as_slice().iter().map(|&weight| u128::from(weight)).sum();
    let (before, after) = (mix.counts(start), mix.counts(start + turns));
    let off = |(i, &weight)| {
        let taken: u64 = after[i] - before[i];
        (u128::from(taken) * total).abs_diff(u128::from(turns) * u128::from(weight)) * 100 / total
    };
    weights
        .as_slice()
        .iter()
        .enumerate()
        .map::<u128, _>(|pair: (usize, &u64)| off(pair))
        .max()
        .unwrap()
}

#[test]
fn every_tiny_mix() {
    for len in 1..=5 {
        for code in 1..4u64.pow(len) {
            let numbers: Vec<u64> = (0..len).map(|i| code >> (2 * i) & 3).collect();
            let (mix, sum) = (Mix::new(&weights(&numbers)), numbers.iter().sum());
            assert!(naive::mix(&[(0, &numbers)]).take(32).eq(batch(&mix, 0, 32)), "{numbers:?}");
            assert_eq!(mix.counts(sum), numbers);
            check_batch(&mix, code, 2000);
        }
    }
}

#[test]
fn the_limits() {
    let fibonacci = std::iter::successors(Some((1u64, 1u64)), |&(a, b)| Some((b, a + b))).take(91);
    let deepest: Vec<u64> = fibonacci.map(|(a, _)| a).collect();
    for numbers in
        [&[1][..], &[u64::MAX - 1, 1], &[1, u64::MAX - 1], &[1 << 63, (1 << 63) - 1], &deepest]
    {
        let mix = Mix::new(&weights(numbers));
        for start in [0, (1 << 63) - 20, u64::MAX - 39] {
            check_window(&mix, start, 40);
            check_batch(&mix, start.min(u64::MAX - 999), 1000);
        }
        assert_eq!(mix.iter_from(u64::MAX - 1024).count(), 1025);
        let error = Error::PastTheEnd { start: u64::MAX, len: 2 };
        assert_eq!(mix.fill(u64::MAX, &mut [0; 2], &mut [0; 2]), Err(error));
    }
}

#[test]
fn long_batches_match_seeks() {
    let zipf: Vec<f64> = (1..=3000).map(|rank| 1.0 / f64::from(rank)).collect();
    let mix =
        Mix::new(&Weights::from_f64(&zipf).unwrap()).then(1 << 50, &weights(&[1; 3001])).unwrap();
    check_batch(&mix, (1 << 50) - 70_000, 150_000);
}

#[test]
fn phases_roll_back_and_match_by_name() {
    let mix = Mix::named(["web", "code"], &weights(&[3, 1])).unwrap();
    let later = mix.then_named(8, ["math", "web"], &weights(&[2, 1])).unwrap();
    assert_eq!(later.names(), ["web", "code", "math"]);
    assert_eq!(later.counts(11), [7, 2, 2]);
    let back = later.then(8, &weights(&[0, 1, 0])).unwrap();
    assert_eq!((back.phases().len(), back.counts(11)), (2, vec![6, 5, 0]));
    assert_eq!(later.then(0, &weights(&[1, 1, 2])).unwrap().counts(4), [1, 1, 2]);

    let short = Error::Length { what: "weights", given: 2, sources: 3 };
    assert_eq!(later.then(4, &weights(&[1, 1])), Err(short));
    let twice = |name: &str| Err(Error::RepeatedName { name: name.into() });
    assert_eq!(mix.then_named(4, ["web", "web"], &weights(&[1, 1])), twice("web"));
    assert_eq!(mix.then_named(4, ["new", "new"], &weights(&[1, 1])), twice("new"));
    assert_eq!(
        Mix::named(["a", "a"], &weights(&[1, 1])).unwrap().then_named(4, ["a"], &weights(&[1])),
        twice("a")
    );
}

#[test]
fn a_source_may_never_run_out() {
    let single = Mix::new(&weights(&[1]));
    assert_eq!(single.until_exhausted(&[u64::MAX]), Ok(Some(u64::MAX)));
    assert_eq!(Mix::new(&weights(&[1, 1, 0])).until_exhausted(&[1 << 63, 1 << 63, 0]), Ok(None));
    assert!(single.until_exhausted(&[]).is_err());
}

/// Users resume jobs from these orders. They must never change.
#[test]
fn the_order_is_frozen() {
    let order = |mix: &Mix, start| {
        batch(mix, start, 30).iter().map(|turn| turn.source.to_string()).collect::<String>()
    };
    assert_eq!(order(&Mix::new(&weights(&[5, 3, 2])), 0), "010201020101020102010102010201");
    assert_eq!(
        order(&Mix::new(&weights(&[1, 1, 2, 2, 0, 1, 4])), 0),
        "602635162366026351623660263516"
    );
    let computed = Mix::new(&Weights::from_f64(&[1.0 / 3.0, 1.0 / 7.0, 0.5, 1e-9 / 3.0]).unwrap());
    assert_eq!(order(&computed, 1 << 60), "202120202021202021202202120202");
    assert_eq!(
        computed.counts(u64::MAX),
        [
            6_298_888_218_140_226_157,
            2_699_523_522_060_097_060,
            9_448_332_327_210_340_179,
            6_298_888_219
        ]
    );
    let epochs: Vec<u64> = (0..20).flat_map(|position| shuffled(position, 10, 42, 1)).collect();
    assert_eq!(epochs, [1, 8, 7, 5, 4, 2, 6, 0, 9, 3, 3, 0, 8, 5, 4, 6, 7, 2, 1, 9]);
    assert_eq!(shuffled(5, u64::MAX, 0, 0), Some(8_392_876_373_021_777_974));
}

#[test]
fn shuffles_are_even() {
    let mut seen = std::collections::HashMap::new();
    for epoch in 0..24_000 {
        *seen.entry([0, 1, 2, 3].map(|i| shuffled(4 * epoch + i, 4, 1, 0))).or_insert(0) += 1;
    }
    assert_eq!(seen.len(), 24);
    assert!(seen.values().all(|count| (850..1150).contains(count)), "{seen:?}");
    assert_eq!(shuffled(0, 0, 0, 0), None);
}

#[cfg(feature = "serde")]
#[test]
fn saved_mixes_open_and_damaged_ones_do_not() {
    let saved = include_str!("samples/mix-v1.json").trim_end();
    let mix = Mix::named(["web", "code"], &weights(&[3, 1])).unwrap();
    let mix = mix.then_named(1 << 60, ["math", "web"], &weights(&[u64::MAX - 1, 1])).unwrap();
    assert_eq!(serde_json::from_str::<Mix>(saved).unwrap(), mix);
    assert_eq!(serde_json::to_string(&mix).unwrap(), saved);
    for (from, to, cause) in [
        (r#""version":1"#, r#""version":2,"new":0"#, "version 2"),
        (r#""start":"0""#, r#""start":"1""#, "out of order"),
        ("1152921504606846976", "0", "out of order"),
        (r#"["3","1"]"#, r#"["0","0"]"#, "sum is 0"),
        (r#"["3","1"]"#, r#"["1","1","1","1"]"#, "more weights"),
        (r#"["1","0","#, r#"["2","0","#, "does not fit"),
        (r#""3""#, r#""-3""#, "not a whole"),
        (r#","math""#, "", "2 sources but 3 weights"),
    ] {
        let error = serde_json::from_str::<Mix>(&saved.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

fn any_weights(len: std::ops::Range<usize>) -> impl Strategy<Value = Weights> {
    let weight =
        prop_oneof![0..4u64, (any::<u64>(), 0..64u32).prop_map(|(bits, shift)| bits >> shift)];
    vec(weight, len).prop_filter_map("all zero", |numbers| Weights::from_integers(&numbers).ok())
}

proptest! {
    #[test]
    fn phases_agree_across_their_boundaries(
        base in prop_oneof![Just(0), 0..u64::MAX - 59, Just(u64::MAX - 59)],
        first in any_weights(1..6),
        changes in vec((0..60u64, any_weights(6..7)), 0..4),
    ) {
        let change = |mix: Mix, (offset, weights): &(u64, Weights)| mix.then(base + offset, weights);
        let mix = changes.iter().try_fold(Mix::new(&first), change)?;
        check_window(&mix, base, 60);
        prop_assert!(naive::mix(&mix.phases().collect::<Vec<_>>()).take(60).eq(batch(&mix, 0, 60)));
    }

    #[test]
    fn batches_match_seeks(weights in any_weights(2..12), start in 0..u64::MAX - 3000) {
        check_batch(&Mix::new(&weights), start, 3000);
    }

    #[test]
    fn batches_match_seeks_at_near_ties(
        parts in vec((1..6u64, 0..3u64), 2..4), shift in 30..60u32, start in 0..1000u64,
    ) {
        let numbers: Vec<u64> = parts.iter().map(|&(part, off)| (part << shift) + off - 1).collect();
        check_batch(&Mix::new(&weights(&numbers)), start, 1000);
    }

    #[test]
    fn drift_is_bounded(first in any_weights(1..30), second in any_weights(30..40), start in 0..1u64 << 63, turns in 0..1u64 << 63) {
        let mix = Mix::new(&first).then(start, &second)?;
        for shift in 0..63 {
            prop_assert!(drift(&mix, &first, 0, start >> shift) < 168);
            prop_assert!(drift(&mix, &second, start, turns >> shift) < 336);
        }
    }

    #[test]
    fn a_full_period_is_exact_and_the_same_weights_change_nothing(weights in any_weights(1..30), turn: u64) {
        let (mix, period) = (Mix::new(&weights), weights.as_slice().iter().sum());
        prop_assert_eq!(mix.counts(period), weights.as_slice());
        prop_assert_eq!(mix.then(turn / 2, &weights)?.turn(turn), mix.turn(turn));
    }

    #[test]
    fn exhaustion_is_the_first_turn_that_lacks_an_item(first in any_weights(3..4), second in any_weights(4..5), turn in 0..40u64, sizes in vec(0..30u64, 4)) {
        let mix = Mix::new(&first).then(turn, &second)?;
        let lacking = naive::mix(&mix.phases().collect::<Vec<_>>()).position(|turn| turn.position >= sizes[turn.source]);
        prop_assert_eq!(mix.until_exhausted(&sizes)?, lacking.map(|turn| turn as u64));
    }

    #[test]
    fn each_epoch_is_a_permutation(size in 1..600u64, epoch in 0..1u64 << 50, seed: u64) {
        let mut items: Vec<u64> = (0..size).flat_map(|i| shuffled(epoch * size + i, size, seed, 3)).collect();
        items.sort_unstable();
        prop_assert!(items.into_iter().eq(0..size));
    }
}

#[test]
fn an_added_source_never_takes_a_name_in_use() {
    let mix = Mix::named(["2", "2_"], &weights(&[1, 1])).unwrap();
    assert_eq!(mix.then(4, &weights(&[1; 4])).unwrap().names(), ["2", "2_", "2__", "3"]);
}
