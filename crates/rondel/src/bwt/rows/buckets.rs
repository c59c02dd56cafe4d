//! Counts of bytes, and the buckets that they give.
//!
//! The rows that begin with one symbol are its *bucket*. It has as many rows as end with that symbol.

/// How often each byte occurs.
pub type Histogram = [u64; 256];

/// The bytes in the order that they sort, with `first` before the others.
pub fn order(first: Option<u8>) -> Vec<u8> {
    first.into_iter().chain((0..=255).filter(|&byte| Some(byte) != first)).collect()
}

/// The four bytes with the highest counts.
pub fn commonest(counts: &Histogram) -> [u8; 4] {
    let mut bytes: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    bytes.select_nth_unstable_by_key(3, |&byte| std::cmp::Reverse(counts[usize::from(byte)]));
    std::array::from_fn(|code| bytes[code])
}

/// The first row of each byte's bucket, for bytes that sort as `order` lists them.
pub fn starts(counts: &Histogram, order: &[u8]) -> [u64; 256] {
    let (mut starts, mut row) = ([0; 256], 0);
    for &byte in order {
        starts[usize::from(byte)] = row;
        row += counts[usize::from(byte)];
    }
    starts
}

pub fn histogram(bytes: &[u8]) -> Histogram {
    // In a run of one byte each count would wait for the last, so several tables take turns.
    const TURNS: usize = 8;
    let mut counts = [0; 256];
    let (words, rest) = bytes.as_chunks::<TURNS>();
    for words in words.chunks(u32::MAX as usize) {
        let mut tables = [[0u32; TURNS]; 256];
        for word in words {
            (0..TURNS).for_each(|turn| tables[usize::from(word[turn])][turn] += 1);
        }
        counts
            .iter_mut()
            .zip(tables)
            .for_each(|(count, parts)| *count += parts.into_iter().map(u64::from).sum::<u64>());
    }
    rest.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
}
