//! Spiders are a queue whose window and number of rounds are both `X`.

pub mod cases;
#[cfg(test)]
mod mistakes;
pub mod picture;

use anyhow::Result;
use rondel::Queue;

use crate::input::numbers::Numbers;

pub const MAX_ROUNDS: u64 = 316;

pub struct Spiders {
    pub rounds: usize,
    pub powers: Vec<u64>,
}

impl Spiders {
    pub fn read(input: &mut Numbers) -> Result<Self> {
        let count = input.number(
            "N, the number of spiders",
            input.limit(1, 0)..=input.limit(MAX_ROUNDS.pow(2), u64::MAX),
        )?;
        let fewest = input.limit(count.saturating_sub(1).isqrt() + 1, 0);
        let most = count.min(input.limit(MAX_ROUNDS, u64::MAX));
        let what = if fewest > 1 {
            "X, the number of rounds, with X ≤ N ≤ X²"
        } else {
            "X, the number of rounds, at most N"
        };
        let rounds = input.number(what, fewest..=most)?;
        input.end_line()?;

        let range = input.limit(1, 0)..=input.limit(rounds, u64::MAX);
        let powers = input.line("power", count.into(), range, |power, _| Ok(power))?;
        input.finish()?;
        Ok(Self { rounds: rounds as usize, powers })
    }

    pub fn solve(self) -> Result<Vec<u64>> {
        let queue = Queue::new(self.powers, self.rounds.max(1))?;
        Ok(queue.take(self.rounds).map(|index| index as u64 + 1).collect())
    }
}
