//! What the three test suites share. They aim at the mistakes that people make.

use std::io;

use fastrand::Rng;

use super::write_line;

/// An input's two lines, and a name that says what it probes.
pub struct Case {
    pub name: &'static str,
    pub header: [u64; 2],
    pub numbers: Vec<u64>,
}

impl Case {
    /// The contents of its `.in` file.
    pub fn input(&self) -> io::Result<Vec<u8>> {
        let mut input = Vec::new();
        write_line(&mut input, self.header)?;
        write_line(&mut input, self.numbers.iter().copied())?;
        Ok(input)
    }
}

pub fn random(rng: &mut Rng, len: u64, range: std::ops::RangeInclusive<u64>) -> Vec<u64> {
    (0..len).map(|_| rng.u64(range.clone())).collect()
}

/// The numbers in `range`, in a random order that is the same on every platform.
pub fn shuffled(rng: &mut Rng, range: std::ops::RangeInclusive<u64>) -> Vec<u64> {
    let mut keyed: Vec<(u64, u64)> = range.map(|number| (rng.u64(..), number)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, number)| number).collect()
}

/// A solution with the named mistake, or with none for "". `None` is a crash or a time-out.
#[cfg(test)]
type Solution = fn(&Case, &str) -> Option<Vec<u64>>;

/// Checks that a suite passes the right solution, and fails it with each of the mistakes.
#[cfg(test)]
pub fn check(task: super::Task, solution: Solution, mistakes: &[&str]) {
    for seed in [0, 1] {
        let cases = task.suite(seed).unwrap();
        assert!((20..=60).contains(&cases.len()));
        let answer =
            |case: &Case| Some(task.solve(&case.input().unwrap()[..], true).unwrap().collect());
        let answers: Vec<_> = cases.iter().map(answer).collect();
        let failure = |mistake| {
            cases.iter().zip(&answers).find(|&(case, answer)| solution(case, mistake) != *answer)
        };
        assert_eq!(failure("").map(|(case, _)| case.name), None);
        for mistake in mistakes {
            assert!(failure(mistake).is_some(), "no case catches {mistake:?}");
        }
    }
}
