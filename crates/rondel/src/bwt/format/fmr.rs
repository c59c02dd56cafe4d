//! FMR: six B+ trees, one for each bucket, written node by node. The column is their leaves.

use super::reader::{Counts, Fault, Reader, Tally, expect};

pub(super) fn visit(mut file: Reader, runs: &mut Tally<impl FnMut(u8, u64)>) -> Result<(), Fault> {
    if let order @ 3.. = file.take(4)?[3] {
        return Err(Fault::new(
            3,
            format!("the order of the strings is {order}; expected 0, 1 or 2"),
        ));
    }
    let mut buckets: Counts = [0; 6];
    for bucket in &mut buckets {
        // Each node is whole before the next begins, so counting those still to come needs no stack.
        let (before, mut nodes) = (runs.rows, 1);
        file.take(8)?;
        while nodes > 0 {
            let (at, kind, children) = (file.at, file.number(1)?, file.number(2)?);
            nodes -= 1;
            match kind {
                0 => nodes += children,
                1 => (0..children).try_for_each(|_| leaf(&mut file, runs))?,
                _ => {
                    return Err(Fault::new(
                        at,
                        format!("a node's kind is {kind}; expected 0 or 1"),
                    ));
                }
            }
        }
        *bucket = runs.rows - before;
    }
    expect(4, "the size of each tree", buckets, runs.counts)?;
    file.finish()
}

fn leaf(file: &mut Reader, runs: &mut Tally<impl FnMut(u8, u64)>) -> Result<(), Fault> {
    let (start, before, mut stated) = (file.at, runs.counts, [0; 6]);
    for count in &mut stated {
        *count = file.number(8)?;
    }
    let size = file.number(2)?;
    let mut stored = file.take(size)?;
    while let Some(&first) = stored.first() {
        // As in UTF-8, the first byte gives the size, and each further one has six more bits.
        let at = file.at - stored.len();
        let (more, high) = match first {
            ..0x80 => (0, first >> 3),
            0xc0..0xe0 => (1, first >> 3 & 3),
            0xe0..0xf0 => (3, first >> 3 & 1),
            0xf0.. => (7, first >> 3 & 1),
            _ => (stored.len(), 0),
        };
        let tail = stored.split_off(..=more).map(|run| &run[1..]);
        let Some(tail) = tail.filter(|tail| tail.iter().all(|byte| byte >> 6 == 2)) else {
            return Err(Fault::new(at, "a run's bytes do not fit together"));
        };
        let len = tail.iter().fold(u64::from(high), |len, byte| len << 6 | u64::from(byte & 63));
        runs.add(at, u64::from(first & 7), len)?;
    }
    expect(
        start,
        "a leaf's count of each symbol",
        stated,
        std::array::from_fn(|code| runs.counts[code] - before[code]),
    )
}
