//! Chooses the rows that suit a column of bytes, from a sample of it, and builds the small kinds.

use std::ops::Range;

use super::Error;
use super::rows::packed::{self, Codes, Packed};
use super::rows::runs::{Census, Runs};
use super::rows::{bucket_starts, histogram, pairs};
use super::text::Ends;
use crate::cpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Links,
    Pairs,
    Packed,
    Runs,
}

/// Below this many symbols, links fit the cache and nothing beats them (`bench/run bwt-small`).
const SMALL: usize = 1 << 22;
/// Pairs halve the cache misses, which pays for making them from here on (`bench/run bwt`).
const LARGE: usize = 1 << 24;
/// With more different bytes, as in machine code, the counters of their pairs outgrow the cache.
const FEW_BYTES: usize = 160;
/// Runs win from this average length on.
const LONG_RUN: u64 = 32;

/// A column of bytes, with what a sample says about it.
pub(super) struct Bytes<'a> {
    column: &'a [u8],
    form: Ends<u8>,
    /// Of the sample.
    counts: [u64; 256],
    runs: u64,
}

impl<'a> Bytes<'a> {
    pub fn new(column: &'a [u8], form: Ends<u8>) -> Self {
        let windows =
            column.chunks(column.len().div_ceil(256)).map(|part| &part[..part.len().min(64)]);
        let sample = windows.clone().flatten().copied().collect::<Vec<u8>>();
        let changes =
            |window: &[u8]| window.windows(2).filter(|pair| pair[0] != pair[1]).count() as u64;
        Self { column, form, counts: histogram(&sample), runs: windows.map(changes).sum() }
    }

    pub fn is_worth_a_look(column: &[u8]) -> bool {
        column.len() >= SMALL
    }

    /// The kinds that suit it, best first. Any but links may yet find that it does not apply.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        let sampled: u64 = self.counts.iter().sum();
        let common: u64 = packed::commonest(&self.counts)
            .iter()
            .map(|&byte| self.counts[usize::from(byte)])
            .sum();
        let distinct = self.counts.iter().filter(|&&count| count > 0).count();
        let suits = [
            (Kind::Runs, self.runs * LONG_RUN <= sampled),
            (Kind::Packed, 8 * (sampled - common) <= sampled),
            (Kind::Pairs, self.column.len() >= LARGE && distinct <= FEW_BYTES),
            (Kind::Links, true),
        ];
        suits.into_iter().filter_map(|(kind, suits)| suits.then_some(kind))
    }

    /// Pairs need a single string.
    pub fn allows_pairs(&self) -> bool {
        let is_single = |marker| {
            self.column.iter().position(|&it| it == marker)
                == self.column.iter().rposition(|&it| it == marker)
        };
        self.column.len() < pairs::MAX_ROWS && self.form.marker().is_none_or(is_single)
    }

    /// The bytes in the order that they sort, with `first` before the others.
    pub fn order(first: Option<u8>) -> Vec<u8> {
        first.into_iter().chain((0..=255).filter(|&byte| Some(byte) != first)).collect()
    }

    /// The byte that sorts first whatever its value. For a removed marker, it is a stand-in: the
    /// rarest in the sample, which must then prove to be absent from the whole column.
    fn first(&self) -> Option<u8> {
        match self.form {
            Ends::Indexed(_) => (0..=255).rev().min_by_key(|&byte| self.counts[usize::from(byte)]),
            Ends::Marked(marker) => Some(marker),
            _ => None,
        }
    }

    /// Shows the last symbols of some rows, with the stand-in in place.
    fn visit(&self, rows: Range<usize>, mut show: impl FnMut(&[u8])) {
        match self.form.removed().zip(self.first()) {
            Some((removed, marker)) if rows.contains(&removed) => {
                show(&self.column[rows.start..removed]);
                show(&[marker]);
                show(&self.column[removed..rows.end - 1]);
            }
            Some((removed, _)) if removed < rows.start => {
                show(&self.column[rows.start - 1..rows.end - 1])
            }
            _ => show(&self.column[rows]),
        }
    }

    fn rows(&self) -> usize {
        self.column.len() + usize::from(self.form.removed().is_some())
    }

    /// The roots, given every byte's count. `None` if the stand-in was in the column after all.
    fn roots(&self, counts: &[u64; 256]) -> Option<Range<u64>> {
        let starts = bucket_starts(counts, &Self::order(self.first()));
        let bucket = |byte: u8| {
            starts[usize::from(byte)]..starts[usize::from(byte)] + counts[usize::from(byte)]
        };
        let clash =
            self.form.removed().and(self.first()).is_some_and(|byte| counts[usize::from(byte)] > 1);
        (!clash).then(|| self.form.roots(bucket))
    }

    pub fn packed(&self, threads: usize) -> Result<Option<(Packed, Range<u64>)>, Error> {
        let shape = (self.rows(), self.rows().div_ceil(threads).next_multiple_of(packed::CHAPTER));
        let (marker, order) = (self.first().or(self.form.marker()), Self::order(self.first()));
        let codes = Codes { common: packed::commonest(&self.counts), marker };
        let (packed, counts) =
            Packed::new::<Error>(shape, codes, &order, threads, &|rows, writer| {
                self.visit(rows, |bytes| writer.bytes(bytes));
                Ok(())
            })?;
        Ok(self.roots(&counts).map(|roots| (packed, roots)))
    }

    /// `None` too if the runs are not as long as they seemed, and would take more room than links.
    pub fn runs(&self) -> Result<Option<(Runs, Range<u64>)>, Error> {
        let visit = |add: &mut dyn FnMut(u8, u64)| {
            self.visit(0..self.rows(), |bytes| for_each_run(bytes, add));
            Ok::<(), Error>(())
        };
        let mut census = Census::new();
        visit(&mut |byte, len| census.add(byte, len))?;
        let small = cfg!(test) || census.bytes() <= 4 * self.rows() as u64;
        let Some(roots) = self.roots(&census.counts).filter(|_| small) else { return Ok(None) };
        Ok(Some((Runs::new(&census, &Self::order(self.first()), visit)?, roots)))
    }
}

fn for_each_run(mut bytes: &[u8], add: &mut dyn FnMut(u8, u64)) {
    while let Some(&byte) = bytes.first() {
        // Skip whole blocks of it, and then count the rest in the block that has another.
        let (blocks, _) = bytes.as_chunks::<64>();
        let other = blocks
            .iter()
            .map(|block| cpu::matches(block, byte))
            .enumerate()
            .find(|&(_, same)| same != u64::MAX);
        let len = match other {
            Some((block, same)) => 64 * block + same.trailing_ones() as usize,
            None => {
                64 * blocks.len()
                    + bytes[64 * blocks.len()..].iter().take_while(|&&it| it == byte).count()
            }
        };
        add(byte, len as u64);
        bytes = &bytes[len..];
    }
}
