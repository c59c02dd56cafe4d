//! Whole processes on the tasks' largest inputs, against the usual C++ solutions.

use std::path::Path;

use fastrand::Rng;

use crate::measure::{Process, duration, figure, race, table, verdict};

pub fn run(target: &Path) {
    let mut rng = Rng::with_seed(1);
    let mut times: Vec<u32> = (1..=100_000).collect();
    rng.shuffle(&mut times);
    let powers = (0..316 * 316).map(|_| rng.u32(1..=316)).collect();
    let text: Vec<u32> = (0..200_000).map(|_| rng.u32(1..=200_000)).chain([0]).collect();

    table("Task | C++ | Rondel | Ratio | Target | Peak memory, C++ | Rondel (target: under 32 MB)");
    for (task, header, numbers, goal) in [
        ("conductors", "20000000000000 100000", times, 15.0),
        ("spiders", "99856 316", powers, 3.0),
        ("cipher", "200000 200000", rondel::bwt::encode_marked(&text, 0).unwrap(), 3.0),
    ] {
        let input = target.join(format!("bench/{task}.in"));
        let numbers: Vec<String> = numbers.iter().map(u32::to_string).collect();
        std::fs::write(&input, format!("{header}\n{}\n", numbers.join(" "))).unwrap();
        let path = |name: &str| target.join(name).display().to_string();
        let cpp = Process { words: vec![path(&format!("bench/{task}"))], input: input.clone() };
        let rondel =
            Process { words: vec![path("release/rondel"), "solve".into(), task.into()], input };
        assert!(cpp.output() == rondel.output() && !cpp.output().is_empty());

        let [theirs, ours] = race(41, [&mut || cpp.run(), &mut || rondel.run()]);
        let ratio = ours.ratio(&theirs);
        let times = format!("{} | {} | {}×", duration(&theirs), duration(&ours), figure(ratio));
        let memory = format!("{:.1} MB | {:.1} MB", cpp.peak() / 1e6, rondel.peak() / 1e6);
        println!("| {task} | {times} | {} | {memory} |", verdict(ratio, Some(goal)));
    }
}
