//! Streams chosen strings in order, in memory that follows neither their number nor their length.
//!
//! Short strings are read whole, a batch for each thread. A string is read from its end, though, so
//! a long one could not be handed on until all of it was held, and it would keep only one lane busy.
//! When a batch turns out to have one, the rows are *surveyed*: every walk from a cut is measured.
//! From then on such strings are lists of short segments, which are read in batches in the same way.

use std::collections::VecDeque;
use std::ops::Range;

use super::batch::{self, Batch, Segment};
use super::table::{Kind, PACKING, Table};
use super::{Error, Index};
use crate::bwt::threads;

/// The symbols that a batch of short strings aims at.
const BATCH: u64 = if cfg!(test) { 16 } else { 1 << 20 };

/// The steps that a batch may take before a survey is the better way.
const PATIENCE: u64 = if cfg!(test) { 700 } else { 1 << 24 };

/// A part of a string. A string comes as one or more of these, in order, and any may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// The string's number.
    pub string: u64,
    /// Letters of `ACGTN`.
    pub bases: &'a [u8],
    /// Whether it begins the string.
    pub first: bool,
    /// Whether it ends the string.
    pub last: bool,
}

/// Chosen strings of an [`Index`], a [`Piece`] at a time.
pub struct Strings {
    index: Index,
    /// The numbers that are not yet in a batch: every `step`th of each range.
    numbers: VecDeque<Range<u64>>,
    step: u64,
    /// Whether they are a small part of the index, or even too few to be worth a table.
    small: bool,
    pub(super) few: bool,
    /// If they are all the strings, the rows that have been read so far.
    covered: Option<u64>,
    /// Segments of long strings that are not yet in a batch.
    waiting: VecDeque<Segment>,
    batches: Vec<Batch>,
    /// The batches that have been read but not handed on, and the next segment and byte of the first.
    ready: Range<usize>,
    next: (usize, usize),
    failed: Option<Error>,
}

impl Strings {
    pub(super) fn new(index: &Index, numbers: Vec<Range<u64>>, step: u64) -> Self {
        let chosen = numbers.iter().fold(0u64, |sum, range| sum.saturating_add(count(range, step)));
        let follows = |end: u64, range: &Range<u64>| {
            (range.start == end.next_multiple_of(step)).then_some(range.end)
        };
        let all = numbers
            .iter()
            .try_fold(0, follows)
            .is_some_and(|end| end.next_multiple_of(step) == index.len());
        let handful = chosen <= 16 && 2 * chosen < index.len();
        let (small, few) =
            (handful || chosen < index.len() / 8, handful || chosen < index.len() / 512);

        let steps = chosen.saturating_mul(average(index));
        let building = if few || index.file.tables.built.get().is_some() {
            0
        } else {
            index.symbols() / PACKING
        };
        let surveying = if !small && 32 * average(index) > PATIENCE { index.symbols() } else { 0 };
        index.file.foresee(steps.saturating_add(building + surveying));

        let (waiting, batches, next, failed) = Default::default();
        let (index, numbers, covered) = (index.clone(), numbers.into(), all.then_some(0));
        Self {
            index,
            numbers,
            step,
            small,
            few,
            covered,
            waiting,
            batches,
            ready: 0..0,
            next,
            failed,
        }
    }

    /// Up to `most` of the numbers, spread over them all.
    pub(super) fn sample(&self, most: u64) -> impl Iterator<Item = u64> {
        let filled = self.numbers.iter().filter(|range| !range.is_empty());
        let each = (most / self.numbers.len().max(1) as u64).max(1);
        let spread = move |range: &Range<u64>| {
            range.clone().step_by((count(range, self.step).div_ceil(each) * self.step) as usize)
        };
        filled.flat_map(spread).take(most as usize)
    }

    /// The next piece, or `None` at the end.
    ///
    /// Fails, now and at every later call, if the index proves to be damaged or memory runs out.
    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>, Error> {
        while self.ready.is_empty() {
            let more = self.failed.clone().map_or_else(|| self.read_more(), Err);
            if !more.inspect_err(|error| self.failed = Some(error.clone()))? {
                return Ok(None);
            }
        }
        let (batch, (number, start)) = (&self.batches[self.ready.start], self.next);
        let Segment { string, cut, first, len } = batch.segments[number];
        self.next = (number + 1, start + len);
        if self.next.0 == batch.segments.len() {
            (self.ready.start, self.next) = (self.ready.start + 1, (0, 0));
        }
        self.covered = self.covered.map(|rows| rows + self.step * (len as u64 + u64::from(first)));
        Ok(Some(Piece { string, bases: &batch.text[start..][..len], first, last: cut == 0 }))
    }

    /// Does a batch on each thread. Returns `false` if there is nothing left.
    fn read_more(&mut self) -> Result<bool, Error> {
        let (index, rows) = (self.index.clone(), self.index.symbols());
        self.numbers.retain(|range| !range.is_empty());
        if self.numbers.is_empty() && self.waiting.is_empty() {
            return self
                .covered
                .filter(|&reached| reached != rows)
                .map_or(Ok(false), |reached| Err(Error::Uncovered { reached, rows }));
        }
        self.batches.resize_with(index.threads, Batch::default);
        let table = index.table(self.few)?;
        if self.waiting.is_empty() {
            self.read_strings(&index, table)
        } else {
            self.read_segments(&index, table)
        }?;
        Ok(true)
    }

    fn read_strings(&mut self, index: &Index, table: &Table) -> Result<(), Error> {
        // A survey costs as much as all the strings, so a small part of them puts up with far more.
        let patience = if self.small { index.symbols().max(16 * PATIENCE) } else { PATIENCE };
        // Longer strings should fill the lanes several times over if there is room, or else once.
        let (walker, average) = (table.walker(&index.file)?, average(index));
        let fills = (PATIENCE / 2 / average / walker.lanes()).clamp(1, 4);
        let fewest =
            if cfg!(test) { 2 } else { (fills * walker.lanes()).min((1 << 30) / average).max(1) };
        let size = (BATCH / average).min(BATCH / 16).max(fewest);
        let used = self.fill(|strings, segments| {
            while let Some(range) =
                strings.numbers.front_mut().filter(|_| (segments.len() as u64) < size)
            {
                segments.push(Segment { string: range.start, cut: 0, first: true, len: 0 });
                range.start += strings.step;
                if range.is_empty() {
                    strings.numbers.pop_front();
                }
            }
        });

        let hopeless =
            table.survey.get().is_some() && walker.lanes().saturating_mul(average) > PATIENCE;
        let read = |batch: &mut Batch| {
            if hopeless { Ok(false) } else { walker.read_strings(batch, patience) }
        };
        let read: Vec<bool> = threads::map(used, self.batches[..used].iter_mut(), read)
            .into_iter()
            .collect::<Result<_, _>>()?;
        self.ready = 0..read.iter().take_while(|&&read| read).count();

        // From the first batch that gave up, the strings go by segments. That is worth a table.
        let long: Vec<Segment> = self.batches[self.ready.end..used]
            .iter()
            .flat_map(|batch| batch.segments.clone())
            .collect();
        if !long.is_empty() {
            if self.small || matches!(table.kind, Kind::Direct(_)) {
                index.file.foresee(index.symbols());
            }
            (self.small, self.few) = (false, false);
            let table = index.table(false)?;
            let walker = table.walker(&index.file)?;
            let survey = table.survey.get_or_init(|| walker.survey(index.threads));
            self.waiting = walker.split(&long, survey.as_ref().map_err(Clone::clone)?)?.into();
        }
        Ok(())
    }

    fn read_segments(&mut self, index: &Index, table: &Table) -> Result<(), Error> {
        let size = if cfg!(test) { 4 } else { 2048 } * batch::stride(index.symbols()) as usize;
        let used = self.fill(|strings, segments| {
            let mut len = 0;
            while len < size
                && let Some(segment) = strings.waiting.pop_front()
            {
                len += segment.len + 1;
                segments.push(segment);
            }
        });
        let walker = table.walker(&index.file)?;
        threads::map(used, self.batches[..used].iter_mut(), |batch| walker.read_segments(batch))
            .into_iter()
            .collect::<Result<(), _>>()?;
        self.ready = 0..used;
        Ok(())
    }

    /// Lets `fill` choose the segments of each batch, and says how many got any.
    fn fill(&mut self, mut fill: impl FnMut(&mut Self, &mut Vec<Segment>)) -> usize {
        let mut batches = std::mem::take(&mut self.batches);
        for batch in &mut batches {
            batch.segments.clear();
            fill(self, &mut batch.segments);
        }
        self.batches = batches;
        self.batches.iter().take_while(|batch| !batch.segments.is_empty()).count()
    }
}

fn count(range: &Range<u64>, step: u64) -> u64 {
    range.end.saturating_sub(range.start).div_ceil(step)
}

/// The average length of a string with its marker.
pub(super) fn average(index: &Index) -> u64 {
    (index.symbols() / index.len().max(1)).max(1)
}
