//! What the three test suites share. They aim at the mistakes that people make.

use std::io;

use fastrand::Rng;

use super::line::write_line;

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
