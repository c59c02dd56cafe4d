//! Streams chosen strings in order, in memory that follows neither their number nor their length.
//!
//! Short strings are read whole, a batch for each thread. A string is read from its end, though, so
//! a long one could not be handed on until all of it was held, and it would keep only one lane busy.
//! For such strings the rows are *surveyed*: all are walked once, into a spool from which any part can
//! then be read. Where that would not fit, each walk is only measured, and is done again when it is due.

use std::collections::VecDeque;
use std::ops::Range;

use super::Error;
use super::batch::{self, Batch, Origin, Reach, Segment};
use super::strands;
use super::table::{Context, Way};
use crate::bwt::{threads, tuning};

/// A part of a string or a region. Each comes as one or more of these, in order, and any may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// The string's number.
    pub string: u64,
    /// Letters of `ACGTN`.
    pub bases: &'a [u8],
    /// Whether it begins the string or the region.
    pub first: bool,
    /// Whether it ends it.
    pub last: bool,
}

/// How much of an index is asked for. A table and a survey each cost as much as many strings do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    /// Too little to be worth either.
    Few,
    /// Enough for a table, but a survey is the last resort.
    Some,
    Much,
}

impl Demand {
    fn new(chosen: u64, strings: u64) -> Self {
        let is_handful = chosen <= tuning::HANDFUL && 2 * chosen < strings;
        match chosen {
            _ if is_handful || chosen < strings / tuning::FEW => Self::Few,
            _ if chosen < strings / tuning::MUCH => Self::Some,
            _ => Self::Much,
        }
    }

    fn way(self, context: &Context) -> Way {
        if self == Self::Few { context.way_for_little() } else { Way::Table }
    }
}

/// Every `step`th number of each of some ranges.
pub(super) struct Numbers {
    ranges: VecDeque<Range<u64>>,
    step: u64,
}

impl Numbers {
    pub fn new(ranges: impl IntoIterator<Item = Range<u64>>, step: u64) -> Self {
        Self { ranges: ranges.into_iter().filter(|range| !range.is_empty()).collect(), step }
    }

    fn len_of(&self, range: &Range<u64>) -> u64 {
        (range.end - range.start).div_ceil(self.step)
    }

    fn len(&self) -> u64 {
        self.ranges.iter().fold(0, |sum, range| sum.saturating_add(self.len_of(range)))
    }

    /// Whether they go once through all the numbers below `end`, in order.
    fn are_all(&self, end: u64) -> bool {
        let follows = |next: u64, range: &Range<u64>| {
            (range.start == next).then(|| range.end.next_multiple_of(self.step))
        };
        self.ranges.iter().try_fold(0, follows) == Some(end)
    }

    /// Up to `most` of them, spread over them all.
    pub fn sample(&self, most: u64) -> impl Iterator<Item = u64> {
        let each = (most / self.ranges.len().max(1) as u64).max(1);
        let spread = move |range: &Range<u64>| {
            range.clone().step_by((self.len_of(range).div_ceil(each) * self.step) as usize)
        };
        self.ranges.iter().flat_map(spread).take(most as usize)
    }

    fn pop(&mut self) -> Option<u64> {
        let range = self.ranges.front_mut()?;
        let number = range.start;
        range.start += self.step;
        if range.is_empty() {
            self.ranges.pop_front();
        }
        Some(number)
    }
}

/// Chosen strings of an [`Index`](super::Index), a [`Piece`] at a time.
pub struct Strings {
    context: Context,
    demand: Demand,
    /// The strings, and the segments of long ones, that are not yet in a batch.
    pub(super) numbers: Numbers,
    waiting: VecDeque<Segment>,
    /// One for each thread. Those in `ready` have been read, but not yet handed on.
    batches: Vec<Batch>,
    ready: Range<usize>,
    /// The next segment of the first of those, and where its text starts.
    next_segment: usize,
    next_base: usize,
    /// If all the strings are asked for, the rows that have been read so far.
    covered: Option<u64>,
    failed: Option<Error>,
}

impl Strings {
    pub(super) fn new(context: &Context, numbers: Numbers) -> Self {
        let (file, chosen) = (&context.file, numbers.len());
        let demand = Demand::new(chosen, file.strings());
        let is_long = context.tuning.is_long(file.average(), tuning::RUN_LANES);
        let is_walked_twice = is_long && !(file.is_dense() && context.has_room_to_spool());
        let surveying = if demand == Demand::Much && is_walked_twice { file.rows() } else { 0 };
        file.progress.foresee(context.building(demand.way(context)) + surveying);
        file.progress.foresee(chosen.saturating_mul(file.average()));
        Self {
            context: context.clone(),
            demand,
            covered: numbers.are_all(file.strings()).then_some(0),
            numbers,
            waiting: VecDeque::new(),
            batches: Vec::new(),
            ready: 0..0,
            next_segment: 0,
            next_base: 0,
            failed: None,
        }
    }

    /// Builds the table now, if these strings will need one.
    pub(super) fn prepare(&self) -> Result<(), Error> {
        self.context.reader(self.demand.way(&self.context)).map(drop)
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
        let batch = &self.batches[self.ready.start];
        let Segment { string, first, last, len, .. } = batch.segments[self.next_segment];
        let bases = &batch.text[self.next_base..][..len];
        (self.next_segment, self.next_base) = (self.next_segment + 1, self.next_base + len);
        if self.next_segment == batch.segments.len() {
            (self.ready.start, self.next_segment, self.next_base) = (self.ready.start + 1, 0, 0);
        }
        // A string has a row for each base and for its marker, and its other strand has as many.
        let rows = self.numbers.step * (len as u64 + u64::from(first));
        self.covered = self.covered.map(|covered| covered + rows);
        Ok(Some(Piece { string, bases, first, last }))
    }

    /// Does a batch on each thread. Returns `false` if there is nothing left.
    fn read_more(&mut self) -> Result<bool, Error> {
        self.batches.resize_with(self.context.threads, Batch::default);
        if !self.waiting.is_empty() {
            self.read_segments()?;
        } else if !self.numbers.ranges.is_empty() {
            self.read_strings()?;
        } else {
            let rows = self.context.file.rows();
            let short = self.covered.filter(|&reached| reached != rows);
            return short.map_or(Ok(false), |reached| Err(Error::Uncovered { reached, rows }));
        }
        Ok(true)
    }

    fn read_strings(&mut self) -> Result<(), Error> {
        let Context { file, tuning, .. } = &self.context;
        let (way, average) = (self.demand.way(&self.context), file.average());
        let lanes = self.context.reader(way)?.lanes();
        let (is_long, lanes) = (tuning.is_long(average, lanes), lanes as u64);
        // Longer strings should fill the lanes several times over if there is room, or else once.
        let fills = (tuning.patience / 2 / average / lanes).clamp(1, 4);
        let fewest = (fills * lanes).min((tuning.batch << 10) / average).clamp(1, tuning.batch);
        let size = (tuning.batch / average).min(tuning.batch / 16).max(fewest);
        for batch in &mut self.batches {
            let numbers = std::iter::from_fn(|| self.numbers.pop()).take(size as usize);
            batch.segments.clear();
            batch.segments.extend(numbers.map(|string| Segment {
                string,
                origin: Origin::Root,
                first: true,
                last: true,
                len: 0,
            }));
        }

        // A survey costs as much as all the strings, so a small part of them puts up with far more.
        let patience = match self.demand {
            Demand::Much => tuning.patience,
            Demand::Few | Demand::Some => file.rows().max(16 * tuning.patience),
        };
        let is_surveyed = self.context.survey().get().is_some();
        if is_long && (is_surveyed || self.demand == Demand::Much) {
            self.ready = 0..0;
        } else {
            self.read_batches(way, Reach::Whole { patience })?;
        }
        // From the first batch that gave up, the strings go by segments.
        let unread = self.batches[self.ready.end..].iter().flat_map(|batch| &batch.segments);
        self.split(&unread.map(|segment| segment.string).collect::<Vec<_>>())
    }

    /// Queues the segments of some long strings. That is worth a table, whatever the demand.
    fn split(&mut self, long: &[u64]) -> Result<(), Error> {
        if long.is_empty() {
            return Ok(());
        }
        let context = &self.context;
        if std::mem::replace(&mut self.demand, Demand::Much) != Demand::Much {
            context.file.progress.foresee(context.building(Way::Table) + context.file.rows());
        }
        let rows = context.reader(Way::Table)?;
        let survey = context.survey().get_or_init(|| batch::survey(context, &rows));
        self.waiting =
            batch::split(context, &rows, long, survey.as_ref().map_err(Clone::clone)?)?.into();
        Ok(())
    }

    fn read_segments(&mut self) -> Result<(), Error> {
        let Context { file, tuning, .. } = &self.context;
        let size = tuning.batch_walks * tuning.index_stride(file.rows()) as usize;
        for batch in &mut self.batches {
            batch.segments.clear();
            let mut len = 0;
            while len < size
                && let Some(segment) = self.waiting.pop_front()
            {
                len += segment.len + 1;
                batch.segments.push(segment);
            }
        }
        self.read_batches(Way::Table, Reach::NextCut)
    }

    /// Reads the batches that have segments. Those before the first that gives up are then ready.
    fn read_batches(&mut self, way: Way, reach: Reach) -> Result<(), Error> {
        let (context, rows) = (&self.context, self.context.reader(way)?);
        let used = self.batches.iter().take_while(|batch| !batch.segments.is_empty()).count();
        let read = |batch: &mut Batch| {
            let is_read = batch.read(context, &rows, reach)?;
            if is_read && self.numbers.step == 2 {
                strands::check_starts(&rows, batch)?;
            }
            Ok(is_read)
        };
        let results = threads::map(used, self.batches[..used].iter_mut(), read);
        let results = results.into_iter().collect::<Result<Vec<bool>, Error>>()?;
        self.ready = 0..results.iter().take_while(|&&is_read| is_read).count();
        Ok(())
    }
}
