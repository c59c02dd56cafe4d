//! The files that describe themselves in their first bytes: NumPy's and llm.c's.

use super::dtype::Dtype;
use super::error::{Fault, invalid};
use crate::npy;

const LLM_C_SIZE: usize = 1024;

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
    let word = |at: usize| bytes.as_chunks().0.get(at).copied().map(u32::from_le_bytes);
    let (version, dtype) = match (word(0), word(3)) {
        (Some(20240520), _) => (1, Dtype::unsigned(2)),
        (Some(20240801), _) => (7, Dtype::unsigned(4)),
        (Some(20240522), _) => {
            return invalid("this is an evaluation file of llm.c; expected a shard");
        }
        // NeMo Automodel gives the size of a token.
        (Some(278895051), Some(size @ (2 | 4))) => (1, Dtype::unsigned(size as u8)),
        (Some(278895051), _) => return invalid("Automodel's header gives no token size of 2 or 4"),
        _ => return Ok(word(2).and_then(|tokens| of_fork(bytes, tokens.into()))),
    };
    match (word(1), word(2)) {
        (Some(found), _) if found != version => {
            invalid(format!("llm.c's header has version {found}; expected {version}"))
        }
        (_, Some(tokens)) if bytes.len() >= LLM_C_SIZE => {
            Ok(Some(Header { dtype, size: LLM_C_SIZE, tokens: tokens.into() }))
        }
        _ => invalid("the file is cut short inside llm.c's header"),
    }
}

/// A fork has its own magic. Its header is known by a count that fits the file, and by its zeros.
fn of_fork(bytes: &[u8], tokens: u64) -> Option<Header> {
    let (header, rest) = bytes.split_at_checked(LLM_C_SIZE)?;
    let is_padded = header[LLM_C_SIZE / 2..].iter().all(|&byte| byte == 0);
    let dtype = Dtype::fitting(tokens, rest.len()).filter(|_| is_padded)?;
    Some(Header { dtype, size: LLM_C_SIZE, tokens })
}
