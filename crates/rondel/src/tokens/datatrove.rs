//! The companions of datatrove's `.ds`: an index of each document's end, and a few lines of text.

use super::dtype::Dtype;
use super::error::{Fault, invalid};
use crate::memory;

fn words(index: &[u8]) -> Result<impl DoubleEndedIterator<Item = u64>, Fault> {
    match index.as_chunks() {
        (words, []) => Ok(words.iter().map(|&word| u64::from_le_bytes(word))),
        _ => invalid(format!("the index has {} bytes; expected 8 for each document", index.len())),
    }
}

/// The tokens that the `.ds` must have.
pub fn tokens(index: &[u8]) -> Result<u64, Fault> {
    Ok(words(index)?.next_back().unwrap_or(0))
}

pub fn ends(index: &[u8]) -> Result<Vec<u64>, Fault> {
    let mut ends = memory::reserved(index.len() / 8)?;
    ends.extend(words(index)?);
    match ends.windows(2).position(|pair| pair[0] > pair[1]) {
        Some(before) => invalid(format!("document {} ends before it starts", before + 1)),
        None => Ok(ends),
    }
}

/// The type in a first line such as `gpt2|2`. Old files have no bar.
pub fn dtype(metadata: &[u8]) -> Result<Option<Dtype>, Fault> {
    let text = String::from_utf8_lossy(metadata);
    match text.lines().next().and_then(|line| line.rsplit_once('|')).map(|(_, size)| size.trim()) {
        None => Ok(None),
        Some("2") => Ok(Some(Dtype::unsigned(2))),
        Some("4") => Ok(Some(Dtype::unsigned(4))),
        Some(size) => invalid(format!("a token has {size:.20?} bytes; expected 2 or 4")),
    }
}
