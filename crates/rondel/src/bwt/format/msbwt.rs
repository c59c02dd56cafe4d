//! msbwt: a NumPy file of bytes, each with a code in its low 3 bits and a digit in its high 5.
//! Neighbours with one code are the digits of one length, in base 32 and lowest first.

use super::reader::{Fault, Reader, Tally};
use crate::npy;

pub(super) fn visit(mut file: Reader, runs: &mut Tally<impl FnMut(u8, u64)>) -> Result<(), Fault> {
    let is_bytes = |it: &npy::Header| ["|u1", "<u1"].contains(&&*it.code) && it.shape.len() == 1;
    let header = npy::Header::read(file.bytes).filter(is_bytes);
    let header = header.ok_or(Fault::new(6, "the header does not describe one row of bytes"))?;
    file.take(header.size as u64)?;
    let (mut at, stored) = (file.at, file.take(header.shape[0])?);
    file.finish()?;

    // An uncompressed `msbwt.npy` has the same header, but no digits: each byte is one symbol.
    let compressed = stored.iter().any(|&byte| byte > 7);
    for run in stored.chunk_by(|a, b| a & 7 == b & 7) {
        let append =
            |len: u64, byte: &u8| len.saturating_mul(32).saturating_add((byte >> 3).into());
        let len = if compressed { run.iter().rev().fold(0, append) } else { run.len() as u64 };
        runs.add(at, u64::from(run[0] & 7), len)?;
        at += run.len();
    }
    Ok(())
}
