//! A different pseudo-random order of a source's items in each epoch, with no table.

/// Rounds of the Feistel network. Narrow halves need this many to spread evenly.
const ROUNDS: u64 = 12;

/// Which of a source's `size` items to read at `position`. `None` if `size` is 0.
///
/// Positions `e · size..(e + 1) · size` are epoch `e`, and visit each item once, in an
/// order that depends on `seed`, `source` and `e`. That order will never change. It is
/// not cryptographic. Expected O(1) time, and no memory.
///
/// ```
/// let epoch: Vec<u64> = (0..5).flat_map(|position| rondel::mix::shuffled(position, 5, 7, 0)).collect();
/// assert!((0..5).all(|item| epoch.contains(&item)));
/// ```
pub fn shuffled(position: u64, size: u64, seed: u64, source: usize) -> Option<u64> {
    let epoch = position.checked_div(size)?;
    let key = hash(hash(hash(seed) ^ source as u64) ^ epoch);
    let bits = (u64::BITS - (size - 1).leading_zeros()).div_ceil(2).max(3);
    let mask = (1 << bits) - 1;

    // The network permutes `0..4^bits`. Following it until it lands below `size` again
    // permutes `0..size`, and must end because the start is on the same cycle.
    let mut item = position % size;
    loop {
        let round = |(high, low), round| (low, high ^ (hash(key ^ (round << 32) ^ low) & mask));
        let (high, low) = (0..ROUNDS).fold((item >> bits, item & mask), round);
        item = (high << bits) | low;
        if item < size {
            return Some(item);
        }
    }
}

/// One step of SplitMix64.
fn hash(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
