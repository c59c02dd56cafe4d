//! Saved mixes. Whatever loads saves again as itself, and is whole at each phase's start.
#![no_main]

use rondel_fuzz::input::saved;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mix) = saved::read(bytes) else { return };
    assert_eq!(saved::read(&serde_json::to_vec(&mix).unwrap()[..]).unwrap(), mix);
    for start in mix.phases().map(|(start, _)| start.saturating_sub(2)) {
        for (number, turn) in (start..=u64::MAX).zip(mix.iter_from(start)).take(4) {
            let counts = mix.counts(number);
            assert_eq!((counts.iter().sum(), counts[turn.source]), (number, turn.position));
        }
    }
});
