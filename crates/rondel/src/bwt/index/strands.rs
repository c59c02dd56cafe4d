//! What the last few bases of strings show: whether strands are in pairs, and whether they were sorted.

use super::Error;
use super::batch::{Batch, Segment};
use super::table::{Context, Reader};
use crate::bwt::rows::Row;
use crate::bwt::tuning::{ENDING_BASES, ENDINGS, PAIRED_BASES, TELLING_ENDINGS};
use crate::bwt::walk::legs::Leg;
use crate::memory;

pub(super) fn complement(base: u8) -> u8 {
    match base {
        b'A' => b'T',
        b'C' => b'G',
        b'G' => b'C',
        b'T' => b'A',
        other => other,
    }
}

pub(super) fn unpaired(odd: u64) -> Error {
    Error::Unpaired {
        reason: format!("string {odd} is not the reverse complement of the one before it"),
    }
}

/// The last `len` bases of each of some strings, end to end. A shorter one has `$` before it.
fn endings(
    rows: &Reader,
    strings: impl Iterator<Item = u64> + Clone,
    len: usize,
) -> Result<Vec<u8>, Error> {
    let mut bases = memory::zeros(strings.clone().count() * len)?;
    bases.fill(b'$');
    let leg = |(string, kept)| Leg::new(rows.place(Row(string)), 0..len as u64, 0, kept);
    rows.walk_legs(&mut Vec::from_iter(strings.zip(bases.chunks_mut(len)).map(leg)), b'$')?;
    Ok(bases)
}

/// Checks that each string which begins in a batch does so as the string after it ends.
pub(super) fn check_starts(rows: &Reader, batch: &Batch) -> Result<(), Error> {
    let firsts = batch.segments.iter().filter(|segment| segment.first);
    let endings = endings(rows, firsts.map(|segment| segment.string + 1), PAIRED_BASES)?;
    let (mut endings, mut text) = (endings.chunks(PAIRED_BASES), &batch.text[..]);
    for &Segment { string, first, last, len, .. } in &batch.segments {
        let bases = text.split_off(..len).expect("the batch has been read");
        let Some(ending) = first.then(|| endings.next()).flatten() else { continue };
        let start = bases.iter().chain(last.then_some(&b'$'));
        if !start.zip(ending.iter().rev()).all(|(&base, &other)| base == complement(other)) {
            return Err(unpaired(string + 1));
        }
    }
    Ok(())
}

/// Whether the strings seem to be in the order of their last bases, or of those bases' complements,
/// as ropebwt's `-s` and `-r` leave them.
pub(super) fn look_sorted(context: &Context) -> Result<bool, Error> {
    let (strings, rows) = (context.file.strings(), context.reader(context.way_for_little())?);
    let tried = strings.min(ENDINGS);
    let chosen = (0..tried).map(|number| number * (strings / tried));
    // Strings that end alike are in any order so far, so then it looks further back.
    let mut len = 16;
    loop {
        let endings = endings(&rows, chosen.clone(), len)?;
        let keys = |order: &[u8]| -> Vec<Vec<_>> {
            let rank = |base| order.iter().position(|known| known == base).map(|rank| rank as u8);
            endings.chunks(len).map(|ending| ending.iter().rev().map(rank).collect()).collect()
        };
        let Some(mut sorted) =
            [b"$ACGTN", b"$TGCAN"].map(|it| keys(it)).into_iter().find(|it| it.is_sorted())
        else {
            return Ok(false);
        };
        sorted.dedup();
        let is_tied =
            sorted.len() < tried as usize && endings.chunks(len).any(|ending| ending[0] != b'$');
        if !is_tied || len >= ENDING_BASES {
            return Ok(sorted.len() >= TELLING_ENDINGS);
        }
        len *= 16;
    }
}
