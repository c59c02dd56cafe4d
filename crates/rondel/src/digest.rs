//! The digests by which a saved state knows its data. `docs/order.md` has each of them.
//!
//! Stored states hold them, so none can ever change. They catch accidents, not attacks.

use std::ops::Range;

use sha2::{Digest, Sha256};

/// A file's sample is so many stretches of so many bytes.
const STRETCHES: u64 = 16;
const STRETCH: u64 = 4096;

/// The documents in the sample of a source that has no files.
const DOCUMENTS: u64 = 64;

/// SHA-256, in hex, of some numbers as little-endian 64-bit words.
pub fn of_words(mut words: impl Iterator<Item = u64>) -> String {
    let (mut hasher, mut buffer) = (Sha256::new(), [[0; 8]; 1024]);
    loop {
        let slots = buffer.iter_mut().zip(&mut words);
        match slots.map(|(slot, word)| *slot = word.to_le_bytes()).count() {
            0 => return format!("{:x}", hasher.finalize()),
            filled => hasher.update(buffer[..filled].as_flattened()),
        }
    }
}

/// The first 32 hex digits of the SHA-256 of some parts, laid end to end.
pub fn short(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hasher = parts.into_iter().fold(Sha256::new(), Sha256::chain_update);
    format!("{:.32x}", hasher.finalize())
}

/// A cheap sample of a file: its size, and stretches from its start to its end. Up to 64 KiB, those
/// cover it.
pub fn of_file(bytes: &[u8]) -> String {
    let size = (bytes.len() as u64).to_le_bytes();
    let stretch = |it: Range<u64>| &bytes[it.start as usize..it.end as usize];
    let stretches = spread(bytes.len() as u64, STRETCHES, STRETCH).map(stretch);
    short([&size[..]].into_iter().chain(stretches))
}

/// Which of so many documents to sample, where there is no file.
pub fn sampled(documents: u64) -> impl Iterator<Item = u64> {
    spread(documents, DOCUMENTS, 1).flatten()
}

/// `count` stretches of `each` items, spread evenly over `len`, or all of those if they are fewer.
pub(crate) fn spread(len: u64, count: u64, each: u64) -> impl Iterator<Item = Range<u64>> {
    let (count, each) = if len <= count * each { (1, len) } else { (count, each) };
    (0..count).map(move |number| {
        let start = u128::from(len - each) * u128::from(number) / u128::from(count - 1).max(1);
        start as u64..start as u64 + each
    })
}
