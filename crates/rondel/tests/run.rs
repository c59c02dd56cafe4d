//! Holdouts, skips, what is left unread, and recipes, against the rules acted out.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use rondel::mix::plan::{Limits, Options};
use rondel::pack::{Long, Method, Packing, Piece};
use rondel::run::{Holdout, Identity, Layout, Run, Selection, Skips, Source, State};
use rondel::{Mix, Plan, Weights, naive};

const METHODS: [Method; 3] =
    [Method::BestFit(Long::Split), Method::BestFit(Long::Truncate), Method::Concatenate];

fn rows(packing: &Packing) -> Vec<Vec<Piece>> {
    (0..).map_while(|row| packing.row(row)).collect()
}

/// Two epochs of one source.
fn run(packing: &Packing, skips: &[Range<u64>], excluded: &[u64]) -> Run {
    let mut options = Options::default();
    (options.limits, options.seed) = (Limits::Items(vec![2 * packing.len()]), Some(7));
    let plan =
        Plan::new(Mix::new(&Weights::from_integers(&[1]).unwrap()), vec![packing.len()], options);
    let source = Source { packing: packing.clone(), excluded: excluded.into() };
    Run::new(plan.unwrap(), Skips::new(skips.iter().cloned()).unwrap(), vec![Some(source)]).unwrap()
}

/// At every turn, and then again from rows of what was left.
fn check_unread(packing: &Packing, method: Method, excluded: &[u64], stages: u64) {
    if packing.is_empty() {
        return;
    }
    let (run, rows) = (run(packing, &[], excluded), rows(packing));
    for turn in 0..=2 * packing.len() {
        let read: Vec<_> =
            (0..turn).flat_map(|turn| run.plan().get(turn)).map(|it| (it.epoch, it.item)).collect();
        let parts = run.unread(0, turn).unwrap();
        assert_eq!(parts.pieces(), naive::unread(&rows, &read, excluded), "{rows:?} at {turn}");
        if stages > 1 && turn == packing.len() / 2 {
            check_unread(&Packing::of_parts(parts, 5, method).unwrap(), method, &[], stages - 1);
        }
    }
    for document in 0..packing.documents() {
        let reads =
            |&turn: &u64| run.pieces(turn).unwrap().1.iter().any(|it| it.document == document);
        assert_eq!(
            run.turns_of(0, document).unwrap(),
            Vec::from_iter((0..2 * packing.len()).filter(reads))
        );
    }
}

#[test]
fn what_is_unread_of_every_tiny_corpus() {
    for (code, length) in (0..6u64.pow(3)).flat_map(|code| (1..4).map(move |length| (code, length)))
    {
        for method in METHODS {
            let packing = Packing::new([code % 6, code / 6 % 6, code / 36], length, method);
            check_unread(&packing.unwrap(), method, &[], 2);
        }
    }
}

#[test]
fn a_share_is_rounded_up_and_the_choice_is_frozen() {
    let count = |text: &str| text.parse::<Holdout>().and_then(|holdout| holdout.of(1001)).ok();
    assert_eq!(
        ["1%", "0.5", "100%", "0%", "1", "1K"].map(count),
        [11, 501, 1001, 0, 1, 1000].map(Some)
    );
    assert_eq!(["1002", "101%", "1.5", "-1", "some"].map(count), [None; 5]);
    assert_eq!(naive::held_out(3, 1000), [792, 465, 619]);
}

#[test]
fn a_resume_refuses_changed_tokens_or_a_changed_past() {
    let packing = Packing::new([4; 10], 4, Method::Concatenate).unwrap();
    let known =
        |sample: &str| vec![Identity { sample: Some(sample.into()), ..Identity::default() }];
    let old = run(&packing, &[2..8], &[]);
    let state = State {
        plan: old.plan().clone(),
        turn: 5,
        skips: old.skips().clone(),
        identities: known("a"),
    };
    let resumes = |skips: &[Range<u64>], sample| {
        run(&packing, skips, &[3]).check_resumes(&known(sample), &state).is_ok()
    };
    assert!(resumes(&[2..8], "a") && resumes(&[2..5], "a") && resumes(&[2..6, 9..11], "a"));
    assert!(!resumes(&[2..8], "b") && !resumes(&[], "a") && !resumes(&[1..8], "a"));
}

#[cfg(feature = "recipe")]
#[test]
fn a_stored_state_opens_whole() {
    let json = include_str!("samples/state-v2.json").trim_end();
    assert_eq!(State::from_json(json).unwrap().to_json().unwrap(), json);
    let later = State::from_json(&json.replacen(":2,", ":3,", 1));
    assert!(later.unwrap_err().to_string().contains("version 3"));
}

proptest! {
    #[test]
    fn what_is_unread(lengths in vec(0..25u64, 3..12), length in 1..9u64, method in 0..3usize, excluded in vec(0..3u64, 0..2)) {
        check_unread(&Packing::new(lengths, length, METHODS[method])?, METHODS[method], &excluded, 3);
    }

    #[test]
    fn each_side_packs_the_other_as_empty(lengths in vec(0..20u64, 0..150), part in 0..=10u64, method in 0..3usize) {
        let (count, method) = (lengths.len() as u64 * part / 10, METHODS[method]);
        let held = naive::held_out(count, lengths.len() as u64);
        let bounds: Vec<u64> = (0..=lengths.len()).map(|end| lengths[..end].iter().sum()).collect();
        for (selection, side) in [(Selection::Training(count), false), (Selection::HeldOut(count), true)] {
            let own: Vec<u64> = (0..).zip(&lengths).map(|(at, &it)| if held.contains(&at) == side { it } else { 0 }).collect();
            let packing = Layout { length: 8, method, pad: 0, selection }.pack(&bounds)?;
            prop_assert_eq!(rows(&packing), naive::pack(&own, 8, method));
        }
    }

    #[test]
    fn skips_are_stepped_over(skips in vec((0..30u64, 1..6u64).prop_map(|(at, len)| at..at + len), 0..6)) {
        let (fast, kept) = (Skips::new(skips.clone())?, Vec::from_iter(naive::kept_turns(&skips).take(41)));
        let run = run(&Packing::new([80], 4, Method::Concatenate)?, &skips, &[]);
        for turn in 0..=40 {
            let before = kept.partition_point(|&it| it < turn) as u64;
            prop_assert_eq!(fast.nth_kept(turn), Some(kept[turn as usize]));
            prop_assert_eq!((fast.contains(turn), fast.kept_before(turn)), (!kept.contains(&turn), before));
            prop_assert_eq!(run.counts(turn)?, [before]);
        }
    }

    #[cfg(feature = "recipe")]
    #[test]
    fn a_recipe_weighs_real_tokens(weights in vec(1..9u64, 2), lengths in vec(vec(1..9u64, 1..6), 2)) {
        let [a, b] = weights[..] else { unreachable!() };
        let text = format!("{{length: 8, tokens: 403, epochs: 99, sources: {{a: {{weight: {a}}}, b: {{weight: {b}}}}}}}");
        let packings: Vec<_> = lengths.iter().flat_map(|it| Packing::new(it.clone(), 8, METHODS[0])).collect();
        let scaled = [0, 1].map(|at| weights[at] * packings[at].len() * packings[1 - at].tokens());
        let run = rondel::recipe::Recipe::parse(&text)?.run(packings)?;
        let turns = (0..).map_while(|turn| run.plan().get(turn)).map(|it| it.source);
        prop_assert!(turns.eq((0..50).map(|turn| naive::mix_source(&scaled, turn))));
    }
}
