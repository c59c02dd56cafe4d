//! The queue against a deque.

use std::collections::VecDeque;
use std::hint::black_box;

use fastrand::Rng;
use rondel::Queue;

use crate::measure::{keep, race};
use crate::results::versus;

/// Finds the winner where it stands, then moves the others. It allocates nothing in a round.
fn deque(powers: &[u64], window: usize) -> impl Iterator<Item = usize> + use<> {
    let mut items: VecDeque<(u64, u32)> = powers.iter().copied().zip(0..).collect();
    std::iter::from_fn(move || {
        let window = window.min(items.len());
        let (mut best, mut winner) = (*items.front()?, 0);
        for (place, &item) in items.iter().enumerate().take(window) {
            if item.0 > best.0 {
                (best, winner) = (item, place);
            }
        }
        for place in 0..window {
            let (power, index) = items.pop_front()?;
            if place != winner {
                items.push_back((power.saturating_sub(1), index));
            }
        }
        Some(best.1 as usize)
    })
}

pub fn run() {
    let mut rng = Rng::with_seed(1);
    let powers: Vec<u64> = (0..10_000_000).map(|_| rng.u64(1..=1_000_000_000)).collect();
    let queue = |powers: &[u64], window| Queue::new(powers, window).unwrap();

    const SAMPLE: usize = 1000;
    let mut sampled = deque(&powers, 100_000);
    assert!(queue(&powers, 100_000).take(SAMPLE).eq(sampled.by_ref().take(SAMPLE)));
    let [theirs, ours] = race(
        3,
        [&mut || sampled.by_ref().take(SAMPLE).for_each(keep), &mut || {
            queue(&powers, 100_000).for_each(keep)
        }],
    );
    versus(
        "10⁷ items, window 10⁵, a round",
        "deque",
        &theirs.per(SAMPLE),
        &ours.per(powers.len()),
        Some(300.0),
    );

    let powers = &powers[..1_000_000];
    for window in black_box([1, 2, 8, 64, 97, 1000]) {
        assert!(queue(powers, window).eq(deque(powers, window)));
        let rounds = if window < 100 { 15 } else { 3 };
        let [theirs, ours] = race(
            rounds,
            [&mut || deque(powers, window).for_each(keep), &mut || {
                queue(powers, window).for_each(keep)
            }],
        );
        versus(
            &format!("10⁶ items, window {window}, until empty"),
            "deque",
            &theirs,
            &ours,
            Some(0.9),
        );
    }
}
