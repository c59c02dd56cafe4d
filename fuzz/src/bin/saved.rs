//! Saved mixes and plans. Whatever loads saves again as itself, and is whole at each phase's start.
#![no_main]

use rondel::{Mix, Plan};
use rondel_fuzz::input::saved::{self, Saved};

/// The turns around the start of each phase.
fn seams(mix: &Mix) -> impl Iterator<Item = u64> {
    mix.phases().flat_map(|(start, _)| start.saturating_sub(2)..=start.saturating_add(1))
}

fn check_mix(mix: &Mix) {
    assert_eq!(&serde_json::from_slice::<Mix>(&serde_json::to_vec(mix).unwrap()).unwrap(), mix);
    for number in seams(mix) {
        let (counts, turn) = (mix.counts(number), mix.turn(number));
        assert_eq!((counts.iter().sum(), counts[turn.source]), (number, turn.position));
    }
}

fn check_plan(plan: &Plan) {
    assert_eq!(&serde_json::from_slice::<Plan>(&serde_json::to_vec(plan).unwrap()).unwrap(), plan);
    for turn in seams(plan.mix()).chain([plan.length().saturating_sub(1) as u64]) {
        let Some(sample) = plan.get(turn) else { continue };
        let counts = plan.counts(turn).unwrap();
        let epoch = counts[sample.source] / plan.sizes()[sample.source];
        assert_eq!((counts.iter().sum(), epoch), (turn, sample.epoch));
        plan.check_resumes(plan, turn).unwrap();
        if epoch < 10 {
            let mut turns = plan.turns_of(sample.source, sample.item).unwrap();
            assert_eq!(turns.nth(epoch as usize), Some(turn));
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match saved::read(bytes) {
        Ok(Saved::Mix(mix)) => check_mix(&mix),
        Ok(Saved::Plan(plan)) => check_plan(&plan),
        Err(_) => {}
    }
});
