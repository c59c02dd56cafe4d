//! A different pseudo-random order of a source's items in each epoch, with no table.

use crate::cpu;

/// Rounds of the Feistel network. Narrow halves need this many to spread evenly.
const ROUNDS: u64 = 12;

/// The runs whose items are mixed together in a block shuffle.
const WINDOW: u64 = 8;

/// Which block of a step's turns goes to `rank`, of `ranks`. `None` unless `rank` is below that.
///
/// A mix is periodic, so a rank that always took the same block might never see some source. The
/// blocks are therefore rotated by a hash of `first`, the step's first turn.
pub fn block_of(rank: u64, ranks: u64, first: u64) -> Option<u64> {
    let rotation =
        (rank < ranks).then(|| Permutation::new(epoch_key(first, 0, 0), ranks).apply(0))?;
    Some(((u128::from(rank) + u128::from(rotation)) % u128::from(ranks)) as u64)
}

#[inline]
pub fn epoch_key(seed: u64, source: usize, epoch: u64) -> u64 {
    hash(hash(hash(seed) ^ source as u64) ^ epoch)
}

/// The order of one epoch.
pub struct Shuffle {
    key: u64,
    size: u64,
    block: Option<u64>,
}

impl Shuffle {
    pub fn new(key: u64, size: u64, block: Option<u64>) -> Self {
        Self { key, size, block }
    }

    /// The item at a place in the epoch.
    pub fn item(&self, place: u64) -> u64 {
        let Some(block) = self.block else {
            return Permutation::new(self.key, self.size).apply(place);
        };
        // Imagine the runs laid end to end in their new order. The window chooses a spot in that.
        let (first, window) = self.window(place, block);
        let spot = first + window.apply(place - first);
        // Pad the short run to a whole one, and every run starts at a multiple of `block`.
        let (runs, short, padding) = self.runs(block);
        let padded = u128::from(spot) + if spot >= short { padding.into() } else { 0 };
        runs.apply((padded / u128::from(block)) as u64) * block
            + (padded % u128::from(block)) as u64
    }

    /// The place of an item: each step of [`item`](Self::item) undone.
    pub fn place(&self, item: u64) -> u64 {
        let Some(block) = self.block else {
            return Permutation::new(self.key, self.size).undo(item);
        };
        let (runs, short, padding) = self.runs(block);
        let padded =
            u128::from(runs.undo(item / block)) * u128::from(block) + u128::from(item % block);
        let spot = (padded - if padded >= short.into() { padding.into() } else { 0 }) as u64;
        let (first, window) = self.window(spot, block);
        first + window.undo(spot - first)
    }

    /// The order of the runs, the spot after the last run's items, and how many it lacks.
    fn runs(&self, block: u64) -> (Permutation, u64, u64) {
        let count = self.size.div_ceil(block);
        let (runs, last) =
            (Permutation::new(hash(self.key), count), self.size - (count - 1) * block);
        (runs, runs.undo(count - 1) * block + last, block - last)
    }

    /// The first place of the window that has `place`, and the order within that window.
    fn window(&self, place: u64, block: u64) -> (u64, Permutation) {
        let len = block.saturating_mul(WINDOW);
        let (number, first) = (place / len, place - place % len);
        (first, Permutation::new(hash(hash(self.key) ^ number), len.min(self.size - first)))
    }
}

/// A permutation of `0..size`.
///
/// A Feistel network permutes `0..4^bits`. Following it until it lands below `size` again permutes
/// `0..size`, and must end because the start is on the same cycle.
#[derive(Clone, Copy, Default)]
pub struct Permutation {
    key: u64,
    size: u64,
    bits: u32,
}

impl Permutation {
    #[inline]
    pub fn new(key: u64, size: u64) -> Self {
        Self { key, size, bits: (u64::BITS - (size - 1).leading_zeros()).div_ceil(2).max(3) }
    }

    /// The bits of a half.
    fn mask(&self) -> u64 {
        (1 << self.bits) - 1
    }

    fn noise(&self, round: u64, half: u64) -> u64 {
        noise(self.key, round, half) & self.mask()
    }

    fn halves(&self, number: u64) -> (u64, u64) {
        (number >> self.bits, number & self.mask())
    }

    fn walk(&self, start: u64, pass: impl Fn((u64, u64)) -> (u64, u64)) -> u64 {
        let mut number = start;
        loop {
            let (high, low) = pass(self.halves(number));
            number = (high << self.bits) | low;
            if number < self.size {
                return number;
            }
        }
    }

    pub fn apply(&self, place: u64) -> u64 {
        self.walk(place, |halves| {
            (0..ROUNDS).fold(halves, |(high, low), round| (low, high ^ self.noise(round, low)))
        })
    }

    fn undo(&self, item: u64) -> u64 {
        self.walk(item, |halves| {
            (0..ROUNDS).rfold(halves, |(high, low), round| (low ^ self.noise(round, high), high))
        })
    }

    /// Replaces each number by its image under its own permutation.
    ///
    /// One number's rounds each wait for the last. So all take a pass together, a round at a time,
    /// and then those that have not yet landed take another.
    pub fn apply_each(permutations: impl Iterator<Item = Self>, numbers: &mut [u64]) {
        let mut pending: Vec<(Self, usize)> = permutations.zip(0..numbers.len()).collect();
        // A list for each field, which lets the compiler put neighbours in one vector.
        let mut fields = [(); 4].map(|()| vec![0; pending.len()]);
        while !pending.is_empty() {
            let [keys, masks, highs, lows] = fields.each_mut().map(|it| &mut it[..pending.len()]);
            for (i, (permutation, at)) in pending.iter().enumerate() {
                (keys[i], masks[i]) = (permutation.key, permutation.mask());
                (highs[i], lows[i]) = permutation.halves(numbers[*at]);
            }
            cpu::with_wide_vectors(
                #[inline(always)]
                || pass(keys, masks, highs, lows),
            );
            let mut kept = 0;
            for i in 0..pending.len() {
                let (permutation, at) = pending[i];
                numbers[at] = (highs[i] << permutation.bits) | lows[i];
                pending[kept] = (permutation, at);
                kept += usize::from(numbers[at] >= permutation.size);
            }
            pending.truncate(kept);
        }
    }
}

/// Every round of the network, for many numbers.
#[inline(always)]
fn pass<'a>(keys: &[u64], masks: &[u64], mut highs: &'a mut [u64], mut lows: &'a mut [u64]) {
    const _: () = assert!(ROUNDS.is_multiple_of(2), "the halves must end where they began");
    for round in 0..ROUNDS {
        for (((high, &low), &key), &mask) in highs.iter_mut().zip(&*lows).zip(keys).zip(masks) {
            *high ^= noise(key, round, low) & mask;
        }
        (highs, lows) = (lows, highs);
    }
}

/// What a round adds to one half, given the other, before it is cut to a half's width.
#[inline(always)]
fn noise(key: u64, round: u64, half: u64) -> u64 {
    hash(key ^ (round << 32) ^ half)
}

/// One step of SplitMix64.
#[inline(always)]
pub fn hash(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn batches_match_single_numbers_on_every_path(draws in vec(any::<[u64; 4]>(), 0..40), portable: bool) {
            cpu::PORTABLE.set(portable);
            let size = |draw: &[u64; 4]| (draw[1] >> (draw[2] % 64)).max(1);
            let permutations = || draws.iter().map(|draw| Permutation::new(draw[0], size(draw)));
            let mut numbers: Vec<u64> = draws.iter().map(|draw| draw[3] % size(draw)).collect();
            let expected: Vec<u64> = permutations().zip(&numbers).map(|(it, &number)| it.apply(number)).collect();
            Permutation::apply_each(permutations(), &mut numbers);
            prop_assert_eq!(numbers, expected);
        }
    }
}
