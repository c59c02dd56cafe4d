//! What the tests of the three suites share.

use super::Task;
use super::suite::Case;

/// A solution with the named mistake, or with none for "". `None` is a crash or a time-out.
type Solution = fn(&Case, &str) -> Option<Vec<u64>>;

/// Checks that a suite passes the right solution, and fails it with each of the mistakes.
pub fn check(task: Task, solution: Solution, mistakes: &[&str]) {
    for seed in [0, 1] {
        let cases = task.suite(seed).unwrap();
        assert!((20..=60).contains(&cases.len()));
        let answer = |case: &Case| match task.solve(&case.input().unwrap()[..], true).unwrap() {
            super::Answer::Narrow(numbers) => Some(numbers.into_iter().map(u64::from).collect()),
            super::Answer::Wide(numbers) => Some(numbers),
        };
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
