//! The files that describe themselves in their first bytes: NumPy's and llm.c's.

use super::dtype::Dtype;
use super::error::{Fault, invalid};
use crate::npy;

pub struct Header {
    pub dtype: Dtype,
    /// The bytes before the first token.
    pub size: usize,
    pub tokens: u64,
}

/// `None` if the file has no header.
pub fn read(bytes: &[u8]) -> Result<Option<Header>, Fault> {
    if bytes.starts_with(npy::MAGIC) { numpy(bytes).map(Some) } else { llm_c(bytes) }
}

fn numpy(bytes: &[u8]) -> Result<Header, Fault> {
    let Some(array) = npy::Header::read(bytes) else {
        return invalid("NumPy's header is cut short, or describes no plain array");
    };
    let Some(dtype) = Dtype::parse(&array.code) else {
        return invalid(format!("it holds {:?}; expected integers", array.code));
    };
    if array.fortran_order && array.shape.iter().filter(|&&len| len > 1).count() > 1 {
        return invalid(format!("it holds {dtype} in Fortran order; expected C order"));
    }
    let tokens = array.shape.iter().fold(1, |all: u64, &len| all.saturating_mul(len));
    Ok(Header { dtype, size: array.size, tokens })
}

/// 256 words: the magic, the version, the number of tokens, and zeros.
fn llm_c(bytes: &[u8]) -> Result<Option<Header>, Fault> {
    const SIZE: usize = 1024;
    let word = |at: usize| bytes.as_chunks().0.get(at).copied().map(u32::from_le_bytes);
    let (version, dtype) = match word(0) {
        Some(20240520) => (1, Dtype::unsigned(2)),
        Some(20240801) => (7, Dtype::unsigned(4)),
        Some(20240522) => return invalid("this is an evaluation file of llm.c; expected a shard"),
        _ => return Ok(None),
    };
    match (word(1), word(2)) {
        (Some(found), _) if found != version => {
            invalid(format!("llm.c's header has version {found}; expected {version}"))
        }
        (_, Some(tokens)) if bytes.len() >= SIZE => {
            Ok(Some(Header { dtype, size: SIZE, tokens: tokens.into() }))
        }
        _ => invalid("the file is cut short inside llm.c's header"),
    }
}
