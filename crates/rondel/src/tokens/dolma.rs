//! Dolma's `.csv.gz`: a line for each document, which starts with its first token and its end.

use std::io::{BufRead, BufReader};

use flate2::read::MultiGzDecoder;

use super::error::{Fault, invalid};
use crate::memory;

pub fn ends(gzipped: &[u8]) -> Result<Vec<u64>, Fault> {
    let (mut ends, mut quoted) = (Vec::new(), false);
    for (number, line) in (1u64..).zip(BufReader::new(MultiGzDecoder::new(gzipped)).split(b'\n')) {
        let line =
            line.or_else(|error| invalid(format!("cannot unpack line {number}: {error}")))?;
        // A document's name may hold a line break, inside quotation marks.
        let continues = quoted;
        quoted ^= line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        if continues || line.trim_ascii().is_empty() {
            continue;
        }
        let place = |cell: &[u8]| str::from_utf8(cell).ok()?.trim().parse::<u64>().ok();
        let mut cells = line.split(|&byte| byte == b',').map_while(place);
        let before = ends.last().copied().unwrap_or(0);
        match (cells.next(), cells.next()) {
            (Some(start), Some(end)) if start == before && start <= end => {
                memory::grow(&mut ends, 1)?;
                ends.push(end);
            }
            _ => {
                return invalid(format!(
                    "line {number} is no document that starts at token {before}"
                ));
            }
        }
    }
    Ok(ends)
}
