//! Lists of weights, and the first turns that they give, against the naive rules.
#![no_main]

use rondel::{Mix, Rule, Schedule, Weights, naive};
use rondel_fuzz::input::sources::{Meaning, list};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(sources) = list::parse(text, Meaning::Weight) else { return };
    if let Ok(periods) = sources.periods() {
        let schedule = Schedule::from_periods(&periods).unwrap();
        assert_eq!(naive::periods(&periods, Rule::Adams).nth(20), Some(schedule.turn(20)));
        assert_eq!(schedule.last_turns(u64::MAX).into_iter().max(), Some(Some(u64::MAX - 1)));
    }
    let Ok(weights) = sources.weights() else { return };
    let whole = weights.as_slice();
    assert_eq!(Weights::from_integers(whole).unwrap().as_slice(), whole);
    let turn = Schedule::from_weights(&weights).turn(20);
    assert_eq!(naive::weights(whole, Rule::SainteLague).nth(20), Some(turn));

    let mix = Mix::new(&weights);
    assert_eq!(mix.counts(whole.iter().sum()), whole);
    assert_eq!(naive::mix_source(whole, u64::MAX), mix.turn(u64::MAX).source);
    assert!(mix.iter_from(0).take(1024).eq((0..1024).map(|turn| mix.turn(turn))));
});
