//! SGA: a header, then a byte for each run, with the code in its high 3 bits.

use super::reader::{Fault, Reader, Tally, expect};

pub(super) fn visit(mut file: Reader, runs: &mut Tally<impl FnMut(u8, u64)>) -> Result<(), Fault> {
    file.take(2)?;
    let (strings, symbols, bytes) = (file.number(8)?, file.number(8)?, file.number(8)?);
    file.expect("the header's flag", 4, 0)?;
    let (start, stored) = (file.at, file.take(bytes)?);
    file.finish()?;
    for (at, &byte) in (start..).zip(stored) {
        runs.add(at, u64::from(byte >> 5), u64::from(byte & 31))?;
    }
    expect(2, "the number of strings", strings, runs.counts[0])?;
    expect(10, "the number of symbols", symbols, runs.rows)
}
