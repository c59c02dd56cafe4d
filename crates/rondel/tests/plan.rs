//! Plans against the naive rules, at the limits, and in the orders that are frozen.

use proptest::collection::vec;
use proptest::prelude::*;
use rondel::mix::plan::{Error, Limits, Options, Sample};
use rondel::{Mix, Plan, Turn, Weights, naive};

fn weights(numbers: &[u64]) -> Weights {
    Weights::from_integers(numbers).unwrap()
}

fn mix(phases: &[(u64, &[u64])]) -> Mix {
    let first = Mix::new(&weights(phases[0].1));
    phases[1..]
        .iter()
        .fold(first, |mix, &(start, numbers)| mix.then(start, &weights(numbers)).unwrap())
}

fn plan(mix: &Mix, sizes: &[u64], choose: impl FnOnce(&mut Options)) -> Result<Plan, Error> {
    let mut options = Options::default();
    choose(&mut options);
    Plan::new(mix.clone(), sizes.to_vec(), options)
}

fn draining(mix: &Mix, sizes: &[u64]) -> Plan {
    plan(mix, sizes, |options| options.drain = true).unwrap()
}

/// Some turns, after checking that batches, seeks, counts and the inverse all agree on them.
fn window(plan: &Plan, start: u64, len: usize) -> Vec<Sample> {
    let (mut sources, mut epochs, mut items) = (vec![0; len], vec![0; len], vec![0; len]);
    plan.fill(start, &mut sources, &mut epochs, &mut items).unwrap();
    let mut counts = plan.counts(start).unwrap();
    let check = |at: usize| {
        let (turn, source) = (start + at as u64, sources[at] as usize);
        let sample = Sample { source, epoch: epochs[at], item: items[at] };
        assert_eq!((plan.get(turn), &plan.counts(turn).unwrap()), (Some(sample), &counts));
        assert_eq!(sample.epoch, counts[source] / plan.sizes()[source]);
        if sample.epoch < 9 {
            assert_eq!(
                plan.turns_of(source, sample.item).unwrap().nth(sample.epoch as usize),
                Some(turn)
            );
        }
        counts[source] = counts[source].wrapping_add(1);
        sample
    };
    (0..len).map(check).collect()
}

fn check_drain(mix: &Mix, sizes: &[u64]) {
    let plan = draining(mix, sizes);
    let turns = window(&plan, 0, plan.length() as usize)
        .into_iter()
        .map(|it| Turn { source: it.source, position: it.item });
    let expected: Vec<Turn> = naive::drain(&mix.phases().collect::<Vec<_>>(), sizes).collect();
    assert_eq!(turns.collect::<Vec<_>>(), expected, "{mix:?}, {sizes:?}");

    let plain = mix.until_exhausted(sizes).unwrap().unwrap() as usize;
    if !sizes.contains(&0) && mix.phases().len() == 1 {
        assert!(mix.iter_from(0).take(plain).eq(expected[..plain].iter().copied()));
    }
    for (source, end) in
        plan.ends().into_iter().enumerate().filter(|&(source, _)| sizes[source] > 0)
    {
        let last =
            expected.iter().position(|&turn| turn == Turn { source, position: sizes[source] - 1 });
        assert_eq!(end, last.map(|turn| turn as u64 + 1));
    }
}

#[test]
fn every_tiny_drain_reads_every_item_once() {
    let digits = |number: u64| [number % 4, number / 4 % 4, number / 16];
    for (numbers, sizes) in (1..64).flat_map(|a| (0..64).map(move |b| (digits(a), digits(b)))) {
        let mix = Mix::new(&weights(&numbers));
        check_drain(&mix, &sizes);
        let (plan, read) =
            (draining(&mix, &sizes), |source: usize| sizes[source] * numbers[source].min(1));
        assert_eq!(plan.counts(plan.length() as u64).unwrap(), [0, 1, 2].map(read));
    }
}

#[test]
fn plans_reach_the_last_turn() {
    let (half, mix) =
        (1 << 63, mix(&[(0, &[u64::MAX - 9, 5, 4]), (1 << 62, &[1, 1, u64::MAX - 2])]));
    let whole = draining(&mix, &[half, u64::MAX, half]);
    assert_eq!(whole.length(), 1 << 64);
    assert_eq!(whole.counts(u64::MAX).unwrap()[2], half);
    for start in [0, (1 << 62) - 9, whole.ends()[2].unwrap() - 9, u64::MAX - 19] {
        window(&whole, start, 20);
    }
    let shuffled = plan(&mix, &[u64::MAX, 3, u64::MAX - 1], |options| {
        (options.limits, options.seed, options.block) =
            (Limits::Repeat, Some(1), ((1 << 62) + 1).try_into().ok());
    });
    window(&shuffled.unwrap(), u64::MAX - 19, 20);
}

/// The values come from `python/tests/reference.py`, which follows `docs/order.md`.
#[test]
fn the_orders_are_frozen() {
    let sources = |plan: &Plan| {
        window(plan, 0, plan.length() as usize)
            .iter()
            .map(|it| it.source.to_string())
            .collect::<String>()
    };
    assert_eq!(
        sources(&draining(&mix(&[(0, &[5, 3, 2]), (17, &[1, 4, 2])]), &[4, 20, 9])),
        "010201021121211211121121121121111"
    );
    let blocks = plan(&mix(&[(0, &[1])]), &[23], |options| {
        (options.seed, options.block) = (Some(7), 2.try_into().ok())
    });
    assert_eq!(
        window(&blocks.unwrap(), 0, 23).iter().map(|it| it.item).collect::<Vec<_>>(),
        [18, 22, 14, 2, 7, 4, 11, 15, 16, 10, 3, 5, 6, 0, 17, 19, 1, 9, 8, 12, 20, 13, 21]
    );
    let ramp = mix(&[(0, &[3, 1])]).ramp(10..20, &weights(&[0, 2, 1]), 3).unwrap();
    assert!(ramp.phases().eq([
        (0, &[3, 1][..]),
        (10, &[45, 23, 4]),
        (13, &[9, 11, 4]),
        (16, &[9, 43, 20]),
        (20, &[0, 2, 1])
    ]));
    assert_eq!(
        [0, 8, 16, 24].map(|first| rondel::mix::block_of(1, 4, first).unwrap()),
        [2, 2, 1, 3]
    );
}

#[test]
fn a_change_may_keep_later_phases() {
    let planned = mix(&[(0, &[1, 1]), (100, &[0, 1])]);
    let changed = planned.then(50, &weights(&[1, 1, 2])).unwrap().keep_later(&planned).unwrap();
    assert!(changed.phases().eq([(0, &[1, 1][..]), (50, &[1, 1, 2]), (100, &[0, 1, 0])]));
    assert_eq!(planned.keep_later(&changed), Err(rondel::mix::Error::OtherSources));
    assert_eq!(
        [planned.until_covered(&[50, 60]), planned.until_covered(&[51, 0])],
        [Ok(Some(110)), Ok(None)]
    );
}

#[test]
fn limits_end_a_plan_and_errors_name_the_cause() {
    let (mix, epochs) = (mix(&[(0, &[1, 1])]), ["2.5", "9"].map(|epochs| epochs.parse().unwrap()));
    let limits = Limits::epochs(&epochs, &[3, 1]).unwrap();
    assert_eq!(
        plan(&mix, &[3, 1], |options| options.limits = limits.clone()).unwrap().length(),
        14
    );
    let longer =
        plan(&mix, &[3, 1], |options| (options.limits, options.length) = (limits, Some(15)));
    assert_eq!(longer, Err(Error::RunsOut { length: 15, name: "0".into(), turns: 14 }));
    assert_eq!(plan(&mix, &[3, 0], |_| {}), Err(Error::Empty { name: "1".into() }));
    assert_eq!(draining(&mix, &[3, 0]).counts(4), Err(Error::PastTheEnd { needed: 4, length: 3 }));
    assert!(
        plan(&mix, &[3, 1], |options| (options.limits, options.drain) = (Limits::Repeat, true))
            .is_err()
    );
    assert!(plan(&mix, &[3, 1], |options| options.block = 2.try_into().ok()).is_err());
}

#[test]
fn resuming_allows_only_changes_to_the_future() {
    let named = |names: &[&str], numbers: &[u64]| {
        Mix::named(names.iter().copied(), &weights(numbers)).unwrap()
    };
    let mix = named(&["a", "b", "idle"], &[3, 1, 0]);
    let old = plan(&mix, &[90, 90, 90], |_| {}).unwrap();
    let why = |new: Result<Plan, Error>| {
        new.unwrap().check_resumes(&old, 40).err().map(|error| error.to_string())
    };
    for allowed in [
        plan(&mix.then(40, &weights(&[1, 1, 1, 1])).unwrap(), &[90, 90, 7, 7], |_| {}),
        plan(&mix.then(9, &weights(&[6, 2, 0])).unwrap(), &[90, 90, 90], |options| {
            options.length = Some(40)
        }),
        plan(&named(&["a", "b"], &[3, 1]), &[90, 90], |options| options.drain = true),
    ] {
        assert_eq!(why(allowed), None);
    }
    for (refused, cause) in [
        (plan(&mix, &[90, 91, 90], |_| {}), "size of 'b' was 90"),
        (plan(&mix, &[90, 90, 90], |options| options.seed = Some(0)), "seed was none"),
        (plan(&named(&["b", "a", "idle"], &[1, 3, 0]), &[90, 90, 90], |_| {}), "reordered"),
        (plan(&named(&["a", "c"], &[3, 1]), &[90, 90], |_| {}), "'b' is gone"),
        (plan(&mix.then(39, &weights(&[1, 1, 0])).unwrap(), &[90, 90, 90], |_| {}), "from turn 39"),
        (plan(&mix, &[90, 90, 90], |options| options.length = Some(39)), "only 39 turns"),
        (
            plan(&mix, &[90, 90, 90], |options| {
                (options.drain, options.limits) = (true, Limits::Items(vec![5, 90, 0]))
            }),
            "had given 30",
        ),
    ] {
        assert!(why(refused).unwrap().contains(cause), "{cause}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_plan_opens_whole() {
    let text = include_str!("samples/plan-v1.json").trim();
    let expected = plan(&mix(&[(0, &[3, 1]), (8, &[1, 1, 1])]), &[10, 4, 0], |options| {
        (options.limits, options.drain, options.length) =
            (Limits::Items(vec![25, 4, 0]), true, Some(28));
        (options.seed, options.block) = (Some(u64::MAX), 2.try_into().ok());
    });
    assert_eq!(serde_json::from_str::<Plan>(text).unwrap(), *expected.as_ref().unwrap());
    assert_eq!(serde_json::to_string(&expected.unwrap()).unwrap(), text);
    for (good, bad) in [
        ("{\"version\":1,\"mix", "{\"version\":2,\"mix"),
        ("\"block\":\"2\",", ""),
        ("\"28\"", "\"30\""),
        ("\"10\",", ""),
    ] {
        assert!(serde_json::from_str::<Plan>(&text.replace(good, bad)).is_err(), "{bad}");
    }
}

fn phases(sources: usize) -> impl Strategy<Value = Mix> {
    let weight = prop_oneof![4 => 0..6u64, 1 => 0..1000u64, 1 => any::<u64>()];
    let numbers = vec(weight, sources).prop_filter("all 0", |all| all.iter().any(|&it| it > 0));
    (numbers.clone(), vec((1..80u64, numbers), 0..4)).prop_map(|(first, later)| {
        later.iter().fold(Mix::new(&weights(&first)), |mix, (start, numbers)| {
            mix.then(*start, &weights(numbers)).unwrap()
        })
    })
}

proptest! {
    #[test]
    fn drains_follow_the_rule(mix in phases(6), sizes in vec(0..30u64, 6)) {
        check_drain(&mix, &sizes);
    }

    #[test]
    fn a_change_leaves_a_drain_s_past_alone(mix in phases(4), sizes in vec(0..30u64, 4), at: prop::sample::Index) {
        let old = draining(&mix, &sizes);
        let turn = at.index(old.length() as usize + 1);
        let new = draining(&mix.then(turn as u64, &weights(&[1; 5])).unwrap(), &[&sizes[..], &[9]].concat());
        prop_assert_eq!(window(&new, 0, turn), window(&old, 0, turn));
        new.check_resumes(&old, turn as u64)?;
        prop_assert_eq!(new.length(), u128::from(sizes.iter().sum::<u64>() + 9));
    }

    #[test]
    fn huge_drains_end_on_their_limits(mix in phases(5), sizes in vec((any::<u64>(), 3..64u32), 5)) {
        let sizes: Vec<u64> = sizes.iter().map(|(size, shift)| size >> shift).collect();
        let plan = draining(&mix, &sizes);
        let (length, (_, last)) = (plan.length() as u64, mix.phases().filter(|phase| u128::from(phase.0) <= plan.length()).last().unwrap());
        let counts = plan.counts(length)?;
        prop_assert!((0..5).all(|source| counts[source] == sizes[source] || last[source] == 0 && counts[source] < sizes[source]));
        for end in plan.ends().into_iter().flatten() {
            window(&plan, end.saturating_sub(4), (length.min(end + 4) - end.saturating_sub(4)) as usize);
        }
    }

    #[test]
    fn shuffles_follow_the_rule(size in 1..700u64, seed: u64, block in proptest::option::of(prop_oneof![1..40u64, Just(u64::MAX)])) {
        let plan = plan(&mix(&[(0, &[0, 1])]), &[0, size], |options| {
            (options.limits, options.seed, options.block) = (Limits::Repeat, Some(seed), block.and_then(|it| it.try_into().ok()));
        })?;
        let items: Vec<u64> = window(&plan, size, size as usize).iter().map(|sample| sample.item).collect();
        prop_assert_eq!(items, naive::epoch(size, seed, 1, 1, block));
    }

    #[test]
    fn covering_matches_stepping(numbers in vec(1..6u64, 1..5), sizes in vec(0..20u64, 4)) {
        let (mix, sizes) = (Mix::new(&weights(&numbers)), &sizes[..numbers.len()]);
        let covers = |turns: &u64| mix.counts(*turns).iter().zip(sizes).all(|(count, size)| count >= size);
        prop_assert_eq!(mix.until_covered(sizes)?, (0..).find(covers));
    }
}
