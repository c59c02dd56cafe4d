//! Plants the usual mistakes in the usual solution, and checks that the suite catches each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::tasks::Task;
use crate::tasks::suite::Case;
use crate::tasks::tests::check;

/// Binary search for a time shortly before the end, then replay with a heap.
fn conductors(case: &Case, mistake: &str) -> Option<Vec<u64>> {
    let (mut n, times) = (case.header[0], &case.numbers);
    if mistake == "32-bit n" {
        n = u64::from(n as u32);
    }
    let begun = |time: u64, period: u64| match mistake {
        "rounding down" => time / period,
        _ => time.div_ceil(period),
    };
    let total = |time| match mistake {
        "overflowing sum" => times
            .iter()
            .fold(0i64, |sum, &period| sum.wrapping_add(begun(time, period) as i64))
            .into(),
        _ => times.iter().map(|&period| i128::from(begun(time, period))).sum::<i128>(),
    };
    let (mut low, mut high) =
        (0, if mistake == "low upper bound" { 1e18 as u64 } else { 9e18 as u64 });
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if total(middle) < n.into() { low = middle } else { high = middle }
    }
    let start =
        low.saturating_sub(if mistake == "short replay" { 1000 } else { *times.iter().max()? });

    let key = |time: u64, conductor: usize| {
        let stored = match mistake {
            "32-bit time" => u64::from(time as u32),
            "floating-point time" => time as f64 as u64,
            _ => time,
        };
        let tie = match mistake {
            "reversed tie" => !(conductor as u64),
            "faster wins a tie" => times[conductor],
            "slower wins a tie" => !times[conductor],
            _ => conductor as u64,
        };
        Reverse((stored, tie, time, conductor))
    };
    let mut free: BinaryHeap<_> =
        (0..times.len()).map(|i| key(begun(start, times[i]) * times[i], i)).collect();
    let done = times.iter().map(|&period| begun(start, period)).try_fold(0, u64::checked_add)?;
    let mut last = vec![0; times.len()];
    n.checked_sub(done).filter(|&left| left < 5_000_000)?;
    for compartment in done + 1..=n {
        let Reverse((_, _, time, conductor)) = free.pop()?;
        last[conductor] = compartment;
        free.push(key(time + times[conductor], conductor));
    }
    Some(last)
}

#[test]
fn the_conductors_suite_catches_mistakes() {
    let ties = ["reversed tie", "faster wins a tie", "slower wins a tie"];
    let widths =
        ["32-bit n", "32-bit time", "floating-point time", "overflowing sum", "low upper bound"];
    check(
        Task::Conductors,
        conductors,
        &[&ties[..], &widths, &["rounding down", "short replay"]].concat(),
    );
}
