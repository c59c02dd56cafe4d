//! Several ways to answer one question: which row comes before this one, and with which symbol?
//!
//! | Rows | Memory | Best for |
//! |---|---|---|
//! | [`links`] | 4 bytes a row | any column |
//! | [`pairs`] | the same | long texts of bytes: a read gives two symbols |
//! | [`packed`] | ½ byte a row | columns that are nearly all four symbols, as DNA is |
//! | [`runs`] | 8 bytes a run | repetitive texts |
//! | [`fmd`] | the file itself | a few strings of an index, or one too large for a table |

#[cfg(target_arch = "x86_64")]
mod avx2;
pub mod fmd;
pub mod links;
pub mod packed;
mod pages;
pub mod pairs;
pub mod runs;

use bytemuck::Pod;

use super::format::Fault;
use super::walk::Stops;

/// A permutation of the rows, with a symbol for each.
///
/// Rows are named by *places*, which rise with them. For most kinds a row's place is its number.
/// A value of this type is a view of some tables, small enough to be kept in registers.
pub(super) trait Rows: Copy + Sync {
    type Symbol: Pod + Send + Sync;
    /// What a step reads: one symbol, or an array of them in the order of the text.
    type Step: Pod;

    /// How many walks each thread keeps going, to hide their cache misses (`bench/run bwt`).
    const LANES: usize;

    /// How many lanes go one by one, after `advance_quickly` has stopped, before it is tried again.
    const SLOWLY: usize = usize::MAX;

    /// How many lanes late a prefetch is issued. If a link takes long to work out, the prefetch would
    /// wait for it, and hold up those behind.
    const LAG: usize = 0;

    /// A bound above every place.
    fn places(&self) -> u64;

    /// Whether a number below that bound is the place of a row.
    fn has(&self, _place: u64) -> bool {
        true
    }

    /// The place of a row. The row after the last has one too.
    fn place(&self, row: u64) -> u64 {
        row
    }

    /// Where a step from `place` lands, and what it reads. After a marker, any root will do.
    fn step(&self, place: u64) -> (u64, Self::Step);

    /// Starts loading what the step from a landing will need.
    fn prefetch(&self, landing: u64);

    /// The place that a landing stands for. It may need that load, so it is asked a round later.
    #[inline(always)]
    fn settle(&self, landing: u64) -> u64 {
        landing
    }

    /// Takes a step in some of the first lanes, none of them at a stop, if it has a faster way than
    /// one by one, and says how many.
    #[inline(always)]
    fn advance_quickly(&self, _: &Stops, _: Front<Self::Step>) -> usize {
        0
    }

    /// How many symbols at the front of the step that ended at `place` are only filling.
    fn filling(&self, _place: u64) -> usize {
        0
    }

    /// Reports damage, for rows that are read from a file as they are needed. With `whole`, it
    /// checks all of that: only then are the links known to be a permutation.
    fn check(&self, _whole: bool) -> Result<(), Fault> {
        Ok(())
    }
}

/// Some lanes that are about to take a step.
pub(super) struct Front<'a, T> {
    /// Where each has landed.
    pub landings: &'a mut [u64],
    /// Lane `i` writes what it reads to `slots[i · strip]`.
    pub slots: &'a mut [T],
    pub strip: usize,
}

/// The first row of each byte's bucket, for bytes that sort as `order` lists them.
pub(super) fn bucket_starts(counts: &[u64; 256], order: &[u8]) -> [u64; 256] {
    let (mut starts, mut row) = ([0; 256], 0);
    for &byte in order {
        starts[usize::from(byte)] = row;
        row += counts[usize::from(byte)];
    }
    starts
}

/// How often each byte occurs.
pub(super) fn histogram(bytes: &[u8]) -> [u64; 256] {
    // In a run of one byte each count would wait for the last, so several tables take turns.
    const TURNS: usize = 8;
    let mut counts = [0; 256];
    let (words, rest) = bytes.as_chunks::<TURNS>();
    for words in words.chunks(u32::MAX as usize) {
        let mut tables = [[0u32; TURNS]; 256];
        for word in words {
            (0..TURNS).for_each(|turn| tables[usize::from(word[turn])][turn] += 1);
        }
        counts
            .iter_mut()
            .zip(tables)
            .for_each(|(count, parts)| *count += parts.into_iter().map(u64::from).sum::<u64>());
    }
    rest.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
}
