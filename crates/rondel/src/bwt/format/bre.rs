//! BRE: a header, records of a code and a length, a record of zeros, and three totals.

use super::reader::{Fault, Reader, Tally};

pub(super) fn visit(mut file: Reader, runs: &mut Tally<impl FnMut(u8, u64)>) -> Result<(), Fault> {
    file.take(4)?;
    let (code_bytes, len_bytes) = (file.number(1)?, file.number(1)?);
    if !(1..=8).contains(&code_bytes) || !(1..=8).contains(&len_bytes) {
        return Err(Fault::new(
            4,
            format!("a record has {code_bytes} and {len_bytes} bytes; expected 1 to 8"),
        ));
    }
    file.expect("the kind of alphabet, of which only DNA is read,", 1, 2)?;
    file.expect("the kind of transform", 1, 0)?;
    file.expect("the number of codes", 8, 6)?;
    let extra = file.number(8)?;
    file.take(extra)?;

    // A run that is too long for one record takes several.
    let (mut records, mut whole_runs, mut last) = (0, 0, None);
    loop {
        let (at, code, len) = (file.at, file.number(code_bytes)?, file.number(len_bytes)?);
        if (code, len) == (0, 0) {
            break;
        }
        runs.add(at, code, len)?;
        records += 1;
        whole_runs += u64::from(last.replace(code) != Some(code));
    }
    file.expect("the number of records", 8, records)?;
    file.expect("the number of symbols", 8, runs.rows)?;
    file.expect("the number of runs", 8, whole_runs)?;
    file.finish()
}
