//! The rows of a column of bytes, which can be of any kind. A sample of it says which.

use std::ops::Range;

use super::choice::Profile;
use super::symbols::{Built, Scratch, of_symbols};
use crate::bwt::column::{self, Column};
use crate::bwt::form::Ends;
use crate::bwt::rows::buckets::{self, Histogram};
use crate::bwt::rows::packed::{Codes, Packed, Source};
use crate::bwt::rows::pairs::{self, Pairs};
use crate::bwt::rows::runs::{Census, Runs};
use crate::bwt::rows::{Kind, Place};
use crate::bwt::walk::Walker;
use crate::bwt::{Error, threads};
use crate::cpu;

/// The sample is so many windows, of so many bytes each.
const WINDOWS: usize = 256;
const WINDOW: usize = 64;

/// Runs are counted if those in the sample are this long on average.
const LONG_RUN: u64 = 32;

pub fn of_bytes<'a>(column: &Column<u8>, scratch: Scratch<'a, '_>) -> Result<Built<'a, u8>, Error> {
    let (tuning, threads, rows) = (scratch.tuning, scratch.threads, column.rows() as u64);
    if rows < tuning.small_rows && tuning.forced.is_none() {
        return of_symbols(column, scratch);
    }
    let sample = Sample::new(column.symbols);
    let whole = Whole::new(column, &sample.counts);
    let is_counted = sample.has_long_runs() || tuning.forced == Some(Kind::Runs);
    let census = is_counted.then(|| whole.census(tuning.free_runs));
    let profile = Profile {
        rows,
        run_bytes: census.as_ref().map(Census::bytes),
        is_mostly_four: sample.is_mostly_four(),
        distinct: sample.counts.iter().filter(|&&count| count > 0).count(),
    };
    let roots = column.shape.roots.clone();
    let kind = profile.choose(tuning, |kind| match kind {
        Kind::Runs | Kind::Packed => whole.is_faithful(threads),
        Kind::Pairs => roots.end - roots.start == 1 && rows <= pairs::MAX_ROWS,
        Kind::Links => true,
        Kind::Fmd => false,
    });

    let table: Box<dyn Walker<u8>> = match (kind, census) {
        (Kind::Runs, Some(census)) => Box::new(whole.runs(&census)?),
        (Kind::Packed, _) => Box::new(whole.packed(buckets::commonest(&sample.counts), threads)?),
        (Kind::Pairs, _) => {
            let (removed, order) = (column.ends.removed(), buckets::order(column.ends.first()));
            let stops = column.stops(roots, rows as Place, tuning);
            Box::new(Pairs::new(column.symbols, removed, &order, &stops, scratch.room, threads)?)
        }
        _ => return of_symbols(column, scratch),
    };
    Ok(Built { kind, table })
}

struct Sample {
    counts: Histogram,
    len: u64,
    /// How often a byte differs from its neighbour.
    changes: u64,
}

impl Sample {
    fn new(column: &[u8]) -> Self {
        let parts = column.chunks(column.len().div_ceil(WINDOWS));
        let windows = parts.map(|part| &part[..part.len().min(WINDOW)]);
        let bytes: Vec<u8> = windows.clone().flatten().copied().collect();
        let pairs = windows.flat_map(|window| window.windows(2));
        let changes = pairs.filter(|pair| pair[0] != pair[1]).count() as u64;
        Self { counts: buckets::histogram(&bytes), len: bytes.len() as u64, changes }
    }

    fn has_long_runs(&self) -> bool {
        self.changes * LONG_RUN <= self.len
    }

    fn is_mostly_four(&self) -> bool {
        let common = buckets::commonest(&self.counts).map(|byte| self.counts[usize::from(byte)]);
        8 * (self.len - common.iter().sum::<u64>()) <= self.len
    }
}

/// The column with a byte in every row, as packed rows and runs need it. For a removed marker that
/// is a *stand-in*: the byte that is rarest in the sample.
struct Whole<'a> {
    column: &'a Column<'a, u8>,
    /// The byte that sorts first whatever its value.
    first: Option<u8>,
}

impl<'a> Whole<'a> {
    fn new(column: &'a Column<u8>, sampled: &Histogram) -> Self {
        let first = match column.ends {
            Ends::Indexed(_) => (0..=255).rev().min_by_key(|&byte| sampled[usize::from(byte)]),
            ends => ends.first(),
        };
        Self { column, first }
    }

    /// It is not if the stand-in is in the column after all.
    fn is_faithful(&self, threads: usize) -> bool {
        let stand_in = self.column.ends.removed().and(self.first);
        stand_in
            .is_none_or(|byte| column::count(self.column.symbols, threads, |it| it == byte) == 0)
    }

    /// Shows the last symbols of some rows, a slice at a time.
    fn visit(&self, rows: Range<usize>, mut show: impl FnMut(&[u8])) {
        let symbols = self.column.symbols;
        match self.column.ends.removed().zip(self.first) {
            Some((removed, stand_in)) if rows.contains(&removed) => {
                show(&symbols[rows.start..removed]);
                show(&[stand_in]);
                show(&symbols[removed..rows.end - 1]);
            }
            Some((removed, _)) if removed < rows.start => {
                show(&symbols[rows.start - 1..rows.end - 1])
            }
            _ => show(&symbols[rows]),
        }
    }

    fn visit_runs(&self, add: &mut dyn FnMut(u8, u64)) {
        self.visit(0..self.column.rows(), |mut bytes| {
            while let Some(&byte) = bytes.first() {
                let len = run_length(bytes, byte);
                add(byte, len as u64);
                bytes = &bytes[len..];
            }
        });
    }

    fn census(&self, free_runs: u64) -> Census {
        let mut census = Census::new(free_runs);
        self.visit_runs(&mut |byte, len| census.add(byte, len));
        census
    }

    fn runs(&self, census: &Census) -> Result<Runs, Error> {
        Runs::new(census, &buckets::order(self.first), |add| {
            self.visit_runs(add);
            Ok(())
        })
    }

    fn packed(&self, common: [u8; 4], threads: usize) -> Result<Packed, Error> {
        let rows = self.column.rows();
        let source = Source {
            rows,
            share: threads::share(rows, threads),
            write: &|rows, writer| {
                self.visit(rows, |bytes| writer.bytes(bytes));
                Ok(())
            },
        };
        let codes = Codes { common, marker: self.first.or(self.column.ends.marker()) };
        Packed::new(&source, codes, &buckets::order(self.first), threads)
    }
}

/// How many of the first bytes are `byte`. Whole blocks of it are skipped at a stroke.
fn run_length(bytes: &[u8], byte: u8) -> usize {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let mut matches = blocks.iter().map(|block| cpu::matches(block, byte)).enumerate();
    match matches.find(|&(_, same)| same != u64::MAX) {
        Some((block, same)) => 64 * block + same.trailing_ones() as usize,
        None => 64 * blocks.len() + rest.iter().take_while(|&&it| it == byte).count(),
    }
}
