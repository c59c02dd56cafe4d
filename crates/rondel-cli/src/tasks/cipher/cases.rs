//! Cases for the cipher, made by encrypting a text.

use anyhow::Result;
use fastrand::Rng;
use rondel::bwt;

use super::{MAX_LEN, MAX_SYMBOL};
use crate::tasks::suite::{Case, random, shuffled};

pub fn suite(rng: &mut Rng) -> Result<Vec<Case>> {
    let (n, m) = (MAX_LEN, MAX_SYMBOL);
    let (mut fibonacci, mut shorter) = (vec![1], vec![2]);
    while fibonacci.len() < n as usize {
        (fibonacci, shorter) = ([&fibonacci[..], &shorter].concat(), fibonacci);
    }
    let texts = [
        ("sample", 3, vec![1, 2, 3, 1, 1, 1]),
        ("one-symbol", 1, vec![1]),
        ("two-ascending", 2, vec![1, 2]),
        ("two-descending", 2, vec![2, 1]),
        ("all-equal", 1, vec![1; 5]),
        ("equal-symbols-keep-their-order", 2, vec![1, 2, 1, 1, 2, 2]),
        ("periodic", 2, [1, 2].repeat(4)),
        ("unused-symbols", 9, vec![7, 2, 7, 4]),
        ("numbers-not-digits", 100, vec![10, 9, 100, 2, 10, 1]),
        ("symbols-beyond-8-bits", 513, vec![256, 1, 257, 255, 513, 1, 128]),
        ("symbols-beyond-16-bits", 131_073, vec![65_536, 1, 65_537, 65_535, 131_073, 32_768]),
        ("largest-symbol", m, vec![m, 1, m, m - 1]),
        ("random-tiny", 3, random(rng, 10, 1..=3)),
        ("random-small-binary", 2, random(rng, 100, 1..=2)),
        ("random-small-distinct", 100, shuffled(rng, 1..=100)),
        ("random-medium-letters", 26, random(rng, 2000, 1..=26)),
        ("random-medium-sparse", m, random(rng, 2000, 1..=m)),
        ("rows-beyond-16-bits", 4, random(rng, 70_000, 1..=4)),
        ("limits-all-equal", 1, vec![1; n as usize]),
        ("limits-periodic", 8, (0..n).map(|index| index % 8 + 1).collect()),
        ("limits-fibonacci", 2, fibonacci[..n as usize].to_vec()),
        ("limits-random-binary", 2, random(rng, n, 1..=2)),
        ("limits-descending", m, (1..=n).rev().collect()),
        ("limits-distinct", m, shuffled(rng, 1..=n)),
        ("limits-random", m, random(rng, n, 1..=m)),
    ];
    let encrypt = |(name, largest, mut text): (_, _, Vec<u64>)| {
        let header = [text.len() as u64, largest];
        text.push(0);
        Ok(Case { name, header, numbers: bwt::encode_marked(&text, 0)? })
    };
    texts.into_iter().map(encrypt).collect()
}
