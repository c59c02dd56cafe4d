//! Whole processes on the tasks' largest inputs, against the usual C++ solutions.

use std::path::Path;

use fastrand::Rng;

use crate::measure::race;
use crate::process::Process;
use crate::results::{comparison, memory, row};

pub fn run(target: &Path) {
    let mut rng = Rng::with_seed(1);
    let mut times: Vec<u32> = (1..=100_000).collect();
    rng.shuffle(&mut times);
    let powers = (0..316 * 316).map(|_| rng.u32(1..=316)).collect();
    let text: Vec<u32> = (0..200_000).map(|_| rng.u32(1..=200_000)).chain([0]).collect();

    for (task, header, numbers, goal) in [
        ("conductors", "20000000000000 100000", times, 15.0),
        ("spiders", "99856 316", powers, 1.5),
        ("cipher", "200000 200000", rondel::bwt::encode_marked(&text, 0).unwrap(), 2.2),
    ] {
        let input = target.join(format!("bench/{task}.in"));
        let numbers: Vec<String> = numbers.iter().map(u32::to_string).collect();
        std::fs::write(&input, format!("{header}\n{}\n", numbers.join(" "))).unwrap();
        let cpp = Process::new(target.join("bench").join(task), &[]).reading(&input);
        let rondel = Process::new(target.join("release/rondel"), &["solve", task]).reading(&input);
        assert!(cpp.output() == rondel.output() && !cpp.output().is_empty());

        let [theirs, ours] = race(101, [&mut || cpp.run(), &mut || rondel.run()]);
        row([
            comparison(task, "C++", &theirs, &ours, Some(goal)),
            memory(cpp.peak(), rondel.peak()),
        ]);
    }
}
