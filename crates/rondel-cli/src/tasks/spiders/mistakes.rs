//! Plants the usual mistakes in the usual solution, and checks that the suite catches each.

use std::collections::VecDeque;

use crate::tasks::Task;
use crate::tasks::suite::Case;
use crate::tasks::tests::check;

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
