//! A task's output: a line of numbers.

use std::io::{self, Write};

/// The numbers that a task prints, as wide as it worked them out.
#[derive(Debug, PartialEq)]
pub enum Answer {
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

impl Answer {
    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Narrow(numbers) => write_line(out, numbers.into_iter().map(u64::from)),
            Self::Wide(numbers) => write_line(out, numbers),
        }
    }
}

/// Writes one line of numbers with single spaces between them.
pub fn write_line(out: &mut impl Write, numbers: impl IntoIterator<Item = u64>) -> io::Result<()> {
    const FULL: usize = 1 << 16;
    let (mut line, mut len) = (vec![0; FULL + 32], 0);
    for number in numbers {
        if len >= FULL {
            out.write_all(&line[..std::mem::take(&mut len)])?;
        }
        len += if (1..100_000_000).contains(&number) {
            // Storing all eight places, whatever the length, needs no branch on that.
            let (digits, count) = short_digits(number);
            line[len..][..8].copy_from_slice(&digits);
            count
        } else {
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(number).as_bytes();
            line[len..][..digits.len()].copy_from_slice(digits);
            digits.len()
        };
        (line[len], len) = (b' ', len + 1);
    }
    line[len.saturating_sub(1)] = b'\n';
    out.write_all(&line[..len.max(1)])
}

/// The four digits of each number below 10⁴, a byte each, with the first in the lowest.
static FOURS: [u32; 10_000] = {
    let (mut all, mut number) = ([0; 10_000], 0);
    while number < 10_000 {
        all[number as usize] = (number / 1000)
            | (number / 100 % 10) << 8
            | (number / 10 % 10) << 16
            | (number % 10) << 24;
        number += 1;
    }
    all
};

/// The digits of a number from 1 to 10⁸ − 1, and how many there are.
fn short_digits(number: u64) -> ([u8; 8], usize) {
    let four = |number: u64| u64::from(FOURS[number as usize]);
    let digits = four(number / 10_000) | four(number % 10_000) << 32;
    let zeros = digits.trailing_zeros() / 8;
    (((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_match_the_standard_formatting() {
        let edges = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        let numbers: Vec<u64> =
            (0..10_000).map(|four| four * 10_001).chain(0..20_000).chain(edges).collect();
        for numbers in [&numbers[..], &[]] {
            let mut line = Vec::new();
            super::write_line(&mut line, numbers.iter().copied()).unwrap();
            let words: Vec<String> = numbers.iter().map(u64::to_string).collect();
            assert!(line == (words.join(" ") + "\n").as_bytes());
        }
    }
}
