//! msbwt: a NumPy file of bytes, each with a code in its low 3 bits and a digit in its high 5.
//! Neighbours with one code are the digits of one length, in base 32 and lowest first.

use super::{Fault, Reader, Tally};

pub(super) fn visit(mut file: Reader, runs: &mut Tally<impl FnMut(u8, u64)>) -> Result<(), Fault> {
    file.take(6)?;
    file.expect("NumPy's format version", 2, 1)?;
    let header = file.number(2)?;
    let len = shape(file.take(header)?);
    let len = len.ok_or(Fault(10, "the header does not describe one row of bytes".into()))?;
    let (mut at, stored) = (file.at, file.take(len)?);
    file.finish()?;

    // An uncompressed `msbwt.npy` has the same header, but no digits: each byte is one symbol.
    let compressed = stored.iter().any(|&byte| byte > 7);
    for run in stored.chunk_by(|a, b| a & 7 == b & 7) {
        let append =
            |len: u64, byte: &u8| len.saturating_mul(32).saturating_add((byte >> 3).into());
        let len = if compressed { run.iter().rev().fold(0, append) } else { run.len() as u64 };
        runs.add(at, (u64::from(run[0] & 7), 6), len)?;
        at += run.len();
    }
    Ok(())
}

/// The length in a header such as `{'descr': '|u1', 'fortran_order': False, 'shape': (1234,), }`.
fn shape(header: &[u8]) -> Option<u64> {
    let header: String = str::from_utf8(header).ok()?.split_whitespace().collect();
    let (len, _) = header.split_once("'shape':(")?.1.split_once(",)")?;
    let is_bytes = ["'descr':'|u1'", "'descr':'<u1'"].iter().any(|kind| header.contains(kind));
    len.trim_end_matches('L').parse().ok().filter(|_| is_bytes)
}
