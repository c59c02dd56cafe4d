//! Streams parts of strings, without reading the rest of them.
//!
//! Between two neighbouring [marks](super::marks), a walk has a known start, length and position. So
//! a region is a list of such *gaps*, and the lanes walk a batch of them with no table and no survey.

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::ops::Range;

use foldhash::HashMap;

use super::Error;
use super::batch::at_least;
use super::marks::{self, Gap, Mark};
use super::sieve::{self, Sieved};
use super::strands::complement;
use super::strings::Piece;
use super::table::{Context, Way};
use crate::bwt::format::ssa::Sample;
use crate::bwt::tuning::BUILT_BYTES_A_STEP;

/// A part of a string.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The string's number.
    pub string: u64,
    /// Positions from 0. An end past the string's is cut there.
    pub bases: Range<u64>,
    /// Whether the reverse complement of those bases is wanted.
    pub reverse: bool,
}

impl Region {
    /// Some bases of a string, as they stand in it.
    pub fn new(string: u64, bases: Range<u64>) -> Self {
        Self { string, bases, reverse: false }
    }
}

/// A gap, and the part of it that is in a region.
struct Slice {
    gap: Gap,
    kept: Range<u64>,
    reverse: bool,
    /// Whether it begins the region as that is written, and whether it ends it.
    first: bool,
    last: bool,
}

impl Slice {
    fn len(&self) -> usize {
        (self.kept.end - self.kept.start) as usize
    }
}

/// Regions of an [`Index`](super::Index) in the order given, a [`Piece`] at a time.
pub struct Regions {
    context: Context,
    way: Way,
    marks: HashMap<u64, Vec<Mark>>,
    /// The regions, and the parts of the one before them, that are not yet in a batch.
    regions: VecDeque<Region>,
    waiting: VecDeque<Slice>,
    /// The parts that have been read but not handed on, whose bases are in `text` from `next_base` on.
    ready: VecDeque<Slice>,
    text: Vec<u8>,
    next_base: usize,
    failed: Option<Error>,
}

impl Regions {
    pub(super) fn new(
        context: &Context,
        regions: &[Region],
        samples: Option<&mut dyn Read>,
    ) -> Result<Self, Error> {
        let mut wanted = BTreeMap::<u64, Vec<Range<u64>>>::new();
        for (region, Region { string, bases, .. }) in regions.iter().enumerate() {
            context.file.check_number(*string)?;
            if bases.start > bases.end {
                return Err(Error::Reversed { region, start: bases.start, end: bases.end });
            }
            wanted.entry(*string).or_default().push(bases.clone());
        }
        let sieved = sieve::sieve(context, wanted, samples)?;
        let way = choose_way(context, regions, &sieved);
        context.file.progress.foresee(context.building(way));
        let marks = marks::find(context, &context.reader(way)?, sieved)?;

        let (regions, (waiting, ready, text)) = (regions.to_vec().into(), Default::default());
        let (context, next_base, failed) = (context.clone(), 0, None);
        let mut all =
            Self { context, way, marks, regions, waiting, ready, text, next_base, failed };
        for region in 0..all.regions.len() {
            let len = all.length_of(all.regions[region].string).expect("each string has marks");
            let Range { start, end } = &mut all.regions[region].bases;
            if *start > len || *start == len && 0 < len && len < *end {
                return Err(Error::Outside { region, start: *start, len });
            }
            *end = len.min(*end);
            all.context.file.progress.foresee(*end - *start);
        }
        Ok(all)
    }

    /// The length of a string, if one of the regions is in it.
    pub fn length_of(&self, string: u64) -> Option<u64> {
        Some(self.marks.get(&string)?.last()?.position)
    }

    /// The next piece, or `None` at the end.
    ///
    /// Fails, now and at every later call, if the index or the samples prove to be damaged.
    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>, Error> {
        if self.ready.is_empty() {
            let read = self.failed.clone().map_or_else(|| self.read_more(), Err);
            read.inspect_err(|error| self.failed = Some(error.clone()))?;
        }
        let Some(part) = self.ready.pop_front() else { return Ok(None) };
        let bases = &self.text[self.next_base..][..part.len()];
        self.next_base += part.len();
        Ok(Some(Piece { string: part.gap.string, bases, first: part.first, last: part.last }))
    }

    /// Reads a batch. None of it is ready unless all its walks have ended where they should.
    fn read_more(&mut self) -> Result<(), Error> {
        let (size, mut len) = (self.context.tuning.batch as usize * self.context.threads, 0);
        let mut parts = Vec::new();
        while len < size
            && parts.len() < size.div_ceil(64)
            && let Some(part) = self.next_part()
        {
            len += part.len();
            parts.push(part);
        }

        let mut text = at_least(&mut self.text, len)?;
        let mut room = |len| text.split_off_mut(..len).expect("the parts were counted");
        let mut legs: Vec<_> =
            parts.iter().map(|it| it.gap.leg(it.kept.start, room(it.len()))).collect();
        marks::walk(&self.context, &self.context.reader(self.way)?, &mut legs)?;
        for (part, leg) in parts.iter().zip(&mut legs) {
            part.gap.check(leg)?;
            if part.reverse {
                leg.kept.reverse();
                leg.kept.iter_mut().for_each(|base| *base = complement(*base));
            }
        }
        self.context.file.progress.advance(len as u64);
        (self.ready, self.next_base) = (parts.into(), 0);
        Ok(())
    }

    fn next_part(&mut self) -> Option<Slice> {
        if self.waiting.is_empty() {
            let region = self.regions.pop_front()?;
            self.waiting = parts(&region, &self.marks[&region.string]).into();
        }
        self.waiting.pop_front()
    }
}

/// The parts of a region that lies within its string, in the order in which they are written.
/// Even an empty region has one.
fn parts(&Region { string, ref bases, reverse }: &Region, marks: &[Mark]) -> Vec<Slice> {
    debug_assert!(marks.last().is_some_and(|end| bases.end <= end.position));
    // Gap `i` ends at mark `i`.
    let last = marks.partition_point(|mark| mark.position < bases.end);
    let first = marks.partition_point(|mark| mark.position <= bases.start).min(last);
    let part = |at: usize| {
        let gap =
            Gap { string, from: at.checked_sub(1).map(|before| marks[before]), to: marks[at] };
        let kept = bases.start.max(gap.start())..bases.end.min(gap.to.position);
        Slice { gap, kept, reverse, first: false, last: false }
    };
    let mut parts: Vec<Slice> = (first..=last).map(part).collect();
    if reverse {
        parts.reverse();
    }
    (parts[0].first, parts[last - first].last) = (true, true);
    parts
}

/// A table is built if it saves time. Every gap that a region touches is walked whole.
fn choose_way(context: &Context, regions: &[Region], sieved: &Sieved) -> Way {
    let (average, pause) = (context.file.average(), context.tuning.pause());
    let for_region = |Region { string, bases, .. }: &Region| {
        let samples = &sieved.strings[string];
        let before = samples[..samples.partition_point(|it| it.position <= bases.start)].last();
        let after = samples.get(samples.partition_point(|it| it.position < bases.end));
        match (before.map_or(0, |it| it.position), after.or(samples.last())) {
            (start, Some(end)) => end.position.max(bases.end.min(average)).saturating_sub(start),
            (_, None) => (bases.end - bases.start).saturating_add(pause).min(average),
        }
    };
    // Each string's last gap is walked too, and then about as far again to its end.
    let for_string = |samples: &Vec<_>| match samples[..] {
        [.., Sample { position: from, .. }, Sample { position: to, .. }] => 2 * (to - from),
        _ => average,
    };
    let steps = regions.iter().map(for_region).chain(sieved.strings.values().map(for_string));
    let is_worth_it =
        steps.fold(0, u64::saturating_add) > context.file.bytes.len() as u64 / BUILT_BYTES_A_STEP;
    if is_worth_it { Way::Table } else { context.way_for_little() }
}
