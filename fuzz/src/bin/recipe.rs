//! Recipes. One that is accepted gives a run whose turns add up.
#![no_main]

use rondel::pack::{Long, Method, Packing};
use rondel::recipe::Recipe;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(recipe) = Recipe::parse(text) else { return };
    let pack = |source: usize| {
        let lengths = (0..40).map(|document| (document * 7 + source as u64) % 23);
        Packing::new(lengths, recipe.length, Method::BestFit(Long::Split))
    };
    let Ok(packings) = (0..recipe.sources.len()).map(pack).collect() else { return };
    let Ok(run) = recipe.run(packings) else { return };
    let turns = run.plan().length().min(200) as u64;
    let read = (0..turns).filter_map(|turn| run.pieces(turn)).count();
    assert_eq!(run.counts(turns).unwrap().iter().sum::<u64>(), read as u64);
});
