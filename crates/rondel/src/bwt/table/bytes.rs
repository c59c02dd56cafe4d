//! The compact kinds of rows, which serve columns of bytes. A sample says which suits.

use std::ops::Range;

use super::choice::Profile;
use super::symbols::Built;
use crate::bwt::Error;
use crate::bwt::column::Shape;
use crate::bwt::form::Ends;
use crate::bwt::kind::Kind;
use crate::bwt::rows::buckets::{self, Histogram};
use crate::bwt::rows::lines::{self, Lines};
use crate::bwt::rows::packed::{self, Codes, Packed};
use crate::bwt::rows::runs::{Census, Runs};
use crate::bwt::store::Store;
use crate::bwt::threads;
use crate::bwt::tuning::{self, Tuning};
use crate::cpu;
use crate::memory::Buffer;

/// The bytes in a window of the sample, which are a line.
const WINDOW: usize = 64;

/// `None` if links are the better kind. Lines are built in `room`.
pub fn compact<'a>(
    column: Store<u8>,
    shape: &Shape<u8>,
    room: &'a mut Buffer,
    tuning: &Tuning,
    threads: usize,
) -> Result<Option<Built<'a, u8>>, Error> {
    let rows = shape.rows();
    if (rows as u64) < tuning.small_rows && tuning.forced.is_none() {
        return Ok(None);
    }
    let sample = Sample::new(column)?;
    let whole = Whole::new(column, shape, &sample.counts);
    let is_counted =
        sample.changes * tuning::LONG_RUN <= sample.len || tuning.forced == Some(Kind::Runs);
    let census = is_counted.then(|| whole.census(tuning.free_runs)).transpose()?;
    let common = buckets::commonest(&sample.counts);
    let rare =
        sample.len - common.iter().map(|&byte| sample.counts[usize::from(byte)]).sum::<u64>();
    let profile = Profile {
        rows: rows as u64,
        run_bytes: census.as_ref().map(Census::bytes),
        is_mostly_four: rare * tuning::RARE <= sample.len,
        spills_little: sample.spilt * tuning::SPILT <= sample.len,
    };

    for kind in profile.kinds(tuning) {
        match (kind, &census) {
            (Kind::Runs, Some(census)) if whole.is_faithful(&census.counts) => {
                return Ok(Some(Built { kind, table: Box::new(whole.runs(census)?) }));
            }
            (Kind::Packed, _) => match whole.packed(common, threads)? {
                packed if whole.is_faithful(&packed.histogram()) => {
                    return Ok(Some(Built { kind, table: Box::new(packed) }));
                }
                _ => {}
            },
            (Kind::Lines, _) if rows <= lines::MAX_ROWS => {
                let most_spilt = if tuning.forced == Some(kind) {
                    rows
                } else {
                    2 * rows / tuning::SPILT as usize
                };
                let lines = whole.lines(most_spilt, room, threads)?;
                return Ok(lines.map(|lines| Built { kind, table: Box::new(lines) }));
            }
            (Kind::Links, _) => break,
            _ => {}
        }
    }
    Ok(None)
}

struct Sample {
    counts: Histogram,
    len: u64,
    /// How often a byte differs from its neighbour, and how many a line would spill.
    changes: u64,
    spilt: u64,
}

impl Sample {
    fn new(column: Store<u8>) -> Result<Self, Error> {
        let (mut bytes, mut changes, mut spilt) = (Vec::new(), 0, 0);
        for start in (0..column.len()).step_by(column.len().div_ceil(tuning::WINDOWS).max(WINDOW)) {
            let window = &mut [0; WINDOW][..WINDOW.min(column.len() - start)];
            column.read(start, window)?;
            changes += window.windows(2).filter(|pair| pair[0] != pair[1]).count() as u64;
            spilt += Lines::spilt(window);
            bytes.extend_from_slice(window);
        }
        Ok(Self { counts: buckets::histogram(&bytes), len: bytes.len() as u64, changes, spilt })
    }
}

/// The column with a byte in every row. For a removed marker that is a *stand-in*: the byte that is
/// rarest in the sample.
struct Whole<'a> {
    column: Store<'a, u8>,
    shape: &'a Shape<u8>,
    /// The byte that sorts first whatever its value.
    first: Option<u8>,
}

impl<'a> Whole<'a> {
    fn new(column: Store<'a, u8>, shape: &'a Shape<u8>, sampled: &Histogram) -> Self {
        let first = match shape.ends {
            Ends::Indexed(_) => (0..=255).rev().min_by_key(|&byte| sampled[usize::from(byte)]),
            ends => ends.first(),
        };
        Self { column, shape, first }
    }

    /// Packed rows and runs go by the stand-in, so they are wrong if it is in the column after all.
    fn is_faithful(&self, counts: &Histogram) -> bool {
        self.shape.ends.removed().and(self.first).is_none_or(|byte| counts[usize::from(byte)] == 1)
    }

    /// The symbols of the column that some rows have before a removed marker, and after it.
    fn split(&self, rows: Range<usize>) -> (Range<usize>, Option<u8>, Range<usize>) {
        match self.shape.ends.removed() {
            Some(removed) if rows.contains(&removed) => {
                (rows.start..removed, self.first, removed..rows.end - 1)
            }
            Some(removed) if removed < rows.start => (rows.start - 1..rows.end - 1, None, 0..0),
            _ => (rows, None, 0..0),
        }
    }

    /// Shows the last symbols of some rows, a slice at a time.
    fn visit(&self, rows: Range<usize>, mut show: impl FnMut(&[u8])) -> Result<(), Error> {
        let (before, stand_in, after) = self.split(rows);
        self.column.visit(before, &mut show)?;
        show(stand_in.as_slice());
        self.column.visit(after, show)
    }

    fn visit_runs(&self, add: &mut dyn FnMut(u8, u64)) -> Result<(), Error> {
        self.visit(0..self.shape.rows(), |mut bytes| {
            while let Some(&byte) = bytes.first() {
                let len = run_length(bytes, byte);
                add(byte, len as u64);
                bytes = &bytes[len..];
            }
        })
    }

    fn census(&self, free_runs: u64) -> Result<Census, Error> {
        let mut census = Census::new(free_runs);
        self.visit_runs(&mut |byte, len| census.add(byte, len))?;
        Ok(census)
    }

    fn runs(&self, census: &Census) -> Result<Runs, Error> {
        Runs::new(census, &buckets::order(self.first), |add| self.visit_runs(add))
    }

    fn packed(&self, common: [u8; 4], threads: usize) -> Result<Packed, Error> {
        let rows = self.shape.rows();
        let write =
            &|rows, writer: &mut packed::Writer| self.visit(rows, |bytes| writer.bytes(bytes));
        let source = packed::Source { rows, share: threads::share(rows, threads), write };
        let codes = Codes { common, marker: self.first.or(self.shape.ends.marker()) };
        Packed::new(&source, codes, &buckets::order(self.first), threads)
    }

    /// Lines know a removed marker by its row, so its byte is left as it was.
    fn lines<'b>(
        &self,
        most_spilt: usize,
        room: &'b mut Buffer,
        threads: usize,
    ) -> Result<Option<Lines<'b>>, Error> {
        let read = &|first: usize, out: &mut [u8]| {
            let ((before, _, after), len) = (self.split(first..first + out.len()), out.len());
            self.column.read(before.start, &mut out[..before.len()])?;
            self.column.read(after.start, &mut out[len - after.len()..])
        };
        let source =
            lines::Source { rows: self.shape.rows(), removed: self.shape.ends.removed(), read };
        Lines::new(&source, &buckets::order(self.shape.ends.first()), most_spilt, room, threads)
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
