//! Conductors are sources, their times are periods, and compartments are turns.

pub mod cases;
#[cfg(test)]
mod mistakes;
pub mod picture;

use anyhow::Result;
use rondel::Schedule;

use crate::input::numbers::Numbers;

pub const MAX_COMPARTMENTS: u64 = 20_000_000_000_000;
pub const MAX_CONDUCTORS: u64 = 100_000;
pub const MAX_TIME: u64 = 100_000;

pub struct Train {
    pub compartments: u64,
    pub times: Vec<u64>,
}

impl Train {
    pub fn read(input: &mut Numbers) -> Result<Self> {
        let compartments = input
            .number("n, the number of compartments", 1..=input.limit(MAX_COMPARTMENTS, u64::MAX))?;
        let most = compartments.min(input.limit(MAX_CONDUCTORS, u64::MAX));
        let conductors = input.number("k, the number of conductors, at most n", 1..=most)?;
        input.end_line()?;

        let mut taken = vec![false; input.limit(MAX_TIME + 1, 0) as usize];
        let range = 1..=input.limit(MAX_TIME, u64::MAX);
        let times = input.line("time", conductors.into(), range, |time, place| {
            if taken.get_mut(time as usize).is_some_and(|taken| std::mem::replace(taken, true)) {
                return Err(
                    place.error(format_args!("found {time} again; expected all times to differ"))
                );
            }
            Ok(time)
        })?;
        input.finish()?;
        Ok(Self { compartments, times })
    }

    pub fn solve(&self) -> Result<Vec<u64>> {
        let last = Schedule::from_periods(&self.times)?.last_turns(self.compartments);
        Ok(last
            .into_iter()
            .map(|turn| turn.expect("each conductor starts in a compartment") + 1)
            .collect())
    }
}
