//! Checks what only the user's word says: the type of bare tokens, and their separator.
//!
//! Any bytes can be read as tokens of any type, so these go by what no tokenizer would write.

use super::dtype::Dtype;
use super::error::{Fault, invalid};
use super::separator::Separator;
use crate::digest::spread;

/// The type is judged by so many stretches of so many pairs of tokens, if there are enough.
const STRETCHES: u64 = 4;
const PAIRS: u64 = 512;
const ENOUGH_PAIRS: usize = 32;

/// Several times the largest vocabulary in use.
const VOCABULARY: i64 = 1 << 22;

/// A file with more tokens than this has its separator somewhere.
const SEPARATED: u64 = 1 << 16;

/// Few documents are longer than this, even among books.
const LONG_DOCUMENT: u64 = 1 << 20;

/// Refuses tokens that look like the halves of wider ones, or like pairs of narrower ones.
pub fn check_type(bytes: &[u8], dtype: Dtype) -> Result<(), Fault> {
    let (pair, mut tokens) = (2 * dtype.size(), Vec::new());
    for pairs in spread((bytes.len() / pair) as u64, STRETCHES, PAIRS) {
        let (stretch, filled) = (&bytes[pairs.start as usize * pair..], tokens.len());
        tokens.resize(filled + 2 * (pairs.end - pairs.start) as usize, 0);
        dtype.widen(stretch, &mut tokens[filled..]);
    }
    let pairs = tokens.as_chunks::<2>().0;
    let count =
        |test: &dyn Fn(i64, i64) -> bool| pairs.iter().filter(|&&[a, b]| test(a, b)).count();
    let wrong = |sign: &str| invalid(format!("as {dtype}, {sign}; check the type"));

    if let Some(token) = tokens.iter().find(|&&token| token < 0) {
        return wrong(&format!("it has the token {token}"));
    }
    if pairs.len() < ENOUGH_PAIRS || dtype.size() == 1 {
        return Ok(());
    }
    // The high half of a wider token is 0, or in a large vocabulary just above that.
    let (high, half) = (VOCABULARY >> 18, 4 * dtype.size());
    if count(&|_, odd| odd >= high) == 0 && 2 * count(&|even, _| even >= high) > pairs.len() {
        return wrong("every other token is about 0, as if they were twice as wide");
    }
    // Large numbers alone might be a choice. But two narrow tokens differ in both halves.
    if 4 * count(&|a, b| a.min(b) >= VOCABULARY && (a ^ b) >> half != 0) > pairs.len() {
        return wrong("its tokens are beyond any vocabulary, as if they were half as wide");
    }
    Ok(())
}

/// Refuses a separator that is far too rare or too common. It may be at the file's edge alone.
pub fn check_documents(ends: &[u64], separator: Separator, is_at_edge: bool) -> Result<(), Fault> {
    let tokens = ends.last().copied().unwrap_or(0);
    let wrong = |sign: &str| invalid(format!("{separator} {sign}; check that token and the type"));
    if tokens <= SEPARATED {
        return Ok(());
    }
    if ends.len() == 1 && !is_at_edge {
        return wrong(&format!("never occurs in its {tokens} tokens"));
    }
    let lengths = ends.iter().zip([0].iter().chain(ends)).map(|(end, start)| end - start);
    if !is_at_edge && 2 * lengths.filter(|&length| length > LONG_DOCUMENT).count() > ends.len() {
        return wrong(&format!("parts its {tokens} tokens into only {} documents", ends.len()));
    }
    if 2 * ends.len() as u64 > tokens {
        return wrong("is most of its tokens");
    }
    Ok(())
}
