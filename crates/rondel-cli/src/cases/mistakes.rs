//! Plants the usual mistakes in the usual solutions, and checks that the suites catch each.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Case, suite};
use crate::tasks::Task;

/// A solution with the named mistake, or with none for "". `None` is a crash or a time-out.
type Solution = fn(&Case, &str) -> Option<Vec<u64>>;

fn check(task: Task, solution: Solution, mistakes: &[&str]) {
    for seed in [0, 1] {
        let cases = suite(task, seed).unwrap();
        assert!((20..=60).contains(&cases.len()));
        let answer = |case: &Case| Some(task.solve(&case.input().unwrap()[..], true).unwrap());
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

fn spiders(case: &Case, mistake: &str) -> Option<Vec<u64>> {
    let x = case.header[1] as usize;
    let power =
        |power: u64| if mistake == "8-bit power" { i64::from(power as u8) } else { power as i64 };
    let position = |position: u64| {
        if mistake == "16-bit position" { u64::from(position as u16) } else { position }
    };
    let mut queue: VecDeque<(u64, i64)> =
        (1..).zip(&case.numbers).map(|(at, &a)| (position(at), power(a))).collect();
    let decay = |power: i64| match mistake {
        "no floor at zero" => power - 1,
        "floor at one" => (power - 1).max(1),
        "no decay" => power,
        _ => (power - 1).max(0),
    };
    let mut round = |_| {
        let window = match mistake {
            "window one too long" => (x + 1).min(queue.len()),
            "never fewer than x" => Some(x).filter(|&x| x <= queue.len())?,
            _ => x.min(queue.len()),
        };
        let mut taken: Vec<_> = queue.drain(..window).collect();
        let tie = |at: usize| match mistake {
            "reversed tie" => at as i64,
            "lowest position wins a tie" => -(taken[at].0 as i64),
            _ => -(at as i64),
        };
        let winner = (0..window).max_by_key(|&at| (taken[at].1, tie(at)))?;
        if mistake == "zero is never selected" && taken[winner].1 == 0 {
            return None;
        }
        let (selected, _) = if mistake == "swap to remove" {
            taken.swap_remove(winner)
        } else {
            taken.remove(winner)
        };
        match mistake {
            "decaying the whole queue" => {
                queue.iter_mut().for_each(|spider| spider.1 = decay(spider.1))
            }
            "rejoining in reverse" => taken.reverse(),
            _ => {}
        }
        queue.extend(taken.into_iter().map(|(position, power)| (position, decay(power))));
        Some(selected)
    };
    (0..x).map(&mut round).collect()
}

fn cipher(case: &Case, mistake: &str) -> Option<Vec<u64>> {
    let symbol = |&symbol: &u64| match mistake {
        "8-bit symbols" => Some(symbol & 0xff),
        "16-bit symbols" => Some(symbol & 0xffff),
        "table as long as the text" => Some(symbol).filter(|&symbol| symbol <= case.header[0]),
        "table one too short" => Some(symbol).filter(|&symbol| symbol < 200_000),
        _ => Some(symbol),
    };
    let column: Vec<u64> = case.numbers.iter().map(symbol).collect::<Option<_>>()?;
    let mut next: Vec<usize> = (0..column.len()).collect();
    match mistake {
        "unstable sort" => next.sort_unstable_by_key(|&row| column[row]),
        "reversed tie" => next.sort_by_key(|&row| (column[row], Reverse(row))),
        "sorting as strings" => next.sort_by_key(|&row| column[row].to_string()),
        "32-bit packed key" => {
            next.sort_by_key(|&row| (column[row] * column.len() as u64 + row as u64) as u32)
        }
        _ => next.sort_by_key(|&row| column[row]),
    }
    let follow =
        |&row: &usize| Some(if mistake == "16-bit rows" { next[row] & 0xffff } else { next[row] });
    let rows = std::iter::successors(Some(next[0]), follow).take(column.len() - 1);
    let text = rows.map(|row| column[next[row]]);
    Some(if mistake == "reading backwards" {
        text.collect::<Vec<_>>().into_iter().rev().collect()
    } else {
        text.collect()
    })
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

#[test]
fn the_spiders_suite_catches_mistakes() {
    let ties =
        ["reversed tie", "lowest position wins a tie", "swap to remove", "rejoining in reverse"];
    let decay = [
        "no floor at zero",
        "floor at one",
        "no decay",
        "decaying the whole queue",
        "zero is never selected",
    ];
    let sizes = ["window one too long", "never fewer than x", "8-bit power", "16-bit position"];
    check(Task::Spiders, spiders, &[&ties[..], &decay, &sizes].concat());
}

#[test]
fn the_cipher_suite_catches_mistakes() {
    let order = ["unstable sort", "reversed tie", "sorting as strings", "reading backwards"];
    let widths = ["8-bit symbols", "16-bit symbols", "16-bit rows", "32-bit packed key"];
    check(
        Task::Cipher,
        cipher,
        &[&order[..], &widths, &["table as long as the text", "table one too short"]].concat(),
    );
}
