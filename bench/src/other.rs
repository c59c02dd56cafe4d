//! The command against another build of it, which `OTHER_RONDEL` names. This is shown, and never
//! recorded. The targets are for version 0.3.0, on a processor with AVX2.

use serde_json::Value;

use crate::measure::race;
use crate::process::Process;
use crate::results::{comparison, memory, row, table};

#[derive(Default)]
pub struct Other(Vec<[Value; 2]>);

impl Other {
    /// Runs the same words through the other build, if there is one.
    pub fn compare(&mut self, work: &str, ours: &Process, rounds: usize, target: f64) {
        let Some(program) = std::env::var_os("OTHER_RONDEL") else { return };
        let theirs = ours.through(program);
        assert!(theirs.output() == ours.output());
        let [their_times, our_times] = race(rounds, [&mut || theirs.run(), &mut || ours.run()]);
        self.0.push([
            comparison(work, "`OTHER_RONDEL`", &their_times, &our_times, Some(target)),
            memory(theirs.peak(), ours.peak()),
        ]);
    }

    pub fn show(self) {
        table("other build");
        self.0.into_iter().for_each(row);
    }
}
