//! Drains with phases, against the naive rule. Each byte is a weight, a size or a phase's length.
#![no_main]

use rondel::mix::plan::Options;
use rondel::{Mix, Plan, Weights, naive};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&sources, bytes)) = bytes.split_first() else { return };
    let numbers: Vec<u64> = bytes.iter().map(|&byte| u64::from(byte % 64)).collect();
    let mut rows = numbers.chunks_exact(usize::from(sources % 8) + 2).take(5);
    let Some([_, sizes @ ..]) = rows.next() else { return };

    let (mut mix, mut start) = (None::<Mix>, 0);
    for row in rows {
        let Ok(weights) = Weights::from_integers(&row[1..]) else { return };
        mix = Some(mix.map_or_else(|| Mix::new(&weights), |it| it.then(start, &weights).unwrap()));
        start += row[0] + 1;
    }
    let Some(mix) = mix else { return };
    let phases: Vec<_> = mix.phases().collect();

    let mut options = Options::default();
    options.drain = true;
    let Ok(plan) = Plan::new(mix.clone(), sizes.to_vec(), options) else { return };
    let turns = (0..).map_while(|turn| plan.get(turn)).map(|sample| (sample.source, sample.item));
    assert!(turns.eq(naive::drain(&phases, sizes).map(|turn| (turn.source, turn.position))));
});
