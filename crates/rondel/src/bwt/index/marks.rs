//! Finds places of known position in some strings, from which their regions can be walked.
//!
//! 1. One scan of the samples keeps, for every region at once, some inside it and the nearest on
//!    each side. It also keeps each string's last two.
//! 2. The walk between those two is checked, which shows at once if the samples are stale.
//! 3. Each string is walked from its end back to its last sample, or else to its start. That gives
//!    its length and marks for the stretch, and proves that the sample is that string's own.
//!
//! **Invariant.** No position rests on one sample's word. Every leg that is read must land on the
//! mark before it, and the one sample that other marks are counted from was checked in step 2.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use foldhash::HashMap;

use super::Error;
use super::bytes::unzipped;
use super::table::{Context, Reader};
use crate::bwt::format::ssa::{self, Sample};
use crate::bwt::rows::Place;
use crate::bwt::threads;
use crate::bwt::walk::legs::Leg;

/// A step from `place` reads the base before `position`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub position: u64,
    pub place: Place,
}

/// The stretch of a string between two marks.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub string: u64,
    /// `None` at the string's start.
    pub from: Option<Mark>,
    pub to: Mark,
}

impl Gap {
    pub fn start(&self) -> u64 {
        self.from.map_or(0, |mark| mark.position)
    }

    /// The walk over it, which keeps the bases from `first_kept` on.
    pub fn leg<'a>(&self, first_kept: u64, kept: &'a mut [u8]) -> Leg<'a, u8> {
        let (Mark { position, place }, last_position) = (self.to, self.start());
        Leg {
            place,
            position,
            last_position,
            last_place: None,
            kept,
            first_kept,
            met_marker: false,
        }
    }

    /// Fails unless that walk has ended where the marks say.
    pub fn check(&self, leg: &Leg<u8>) -> Result<(), Error> {
        let is_there =
            leg.position == self.start() && self.from.is_none_or(|it| it.place == leg.place);
        if is_there && leg.met_marker == (self.start() == 0) {
            return Ok(());
        }
        Err(stale(format!(
            "position {} of string {} is not where they say",
            self.to.position, self.string
        )))
    }
}

fn stale(reason: String) -> Error {
    Error::Samples { reason }
}

/// Takes legs to their ends on every thread. `steps` have been taken in all, once that is done.
pub(super) fn walk(
    context: &Context,
    rows: &Reader,
    legs: &mut [Leg<u8>],
    steps: u64,
) -> Result<(), Error> {
    let threads = context.threads.min(legs.len().div_ceil(rows.lanes())).max(1);
    let shares = legs.chunks_mut(threads::share(legs.len(), threads));
    threads::map(threads, shares, |legs| rows.walk_legs(legs, b'$'));
    rows.report(steps)
}

/// For each string that has `wanted` positions, its marks in order. The last is at its end.
pub(super) fn find(
    context: &Context,
    rows: &Reader,
    wanted: BTreeMap<u64, Vec<Range<u64>>>,
    samples: Option<&mut dyn Read>,
) -> Result<HashMap<u64, Vec<Mark>>, Error> {
    let mut sieve = Sieve::new(context, wanted);
    if let Some(samples) = samples {
        let stream = unzipped(samples).map_err(|error| stale(error.to_string()))?;
        ssa::visit(stream, context.file.strings(), context.file.rows(), |sample| {
            sieve.offer(sample)
        })
        .map_err(stale)?;
    }
    let mut strings = sieve.into_marks(rows);

    let last_gap = |(string, marks): &(u64, Vec<Mark>)| {
        let (&to, earlier) = marks.split_last()?;
        Some(Gap { string: *string, from: earlier.last().copied(), to })
    };
    let gaps: Vec<Gap> = strings.iter().filter_map(last_gap).collect();
    let mut legs: Vec<_> = gaps.iter().map(|gap| gap.leg(0, &mut [])).collect();
    walk(context, rows, &mut legs, 0)?;
    gaps.iter().zip(&legs).try_for_each(|(gap, leg)| gap.check(leg))?;

    add_tails(context, rows, &mut strings)?;
    Ok(strings.into_iter().collect())
}

/// Adds the marks from each string's last sample to its end.
fn add_tails(
    context: &Context,
    rows: &Reader,
    strings: &mut [(u64, Vec<Mark>)],
) -> Result<(), Error> {
    // A length is not known until its walk ends. So positions count down from the largest, and are
    // shifted afterwards. The legs pause now and then, to leave a mark and to hear of damage.
    let leg = |(string, marks): &(u64, Vec<Mark>)| {
        let end = Mark { position: u64::MAX, place: rows.place(*string) };
        let leg = Gap { string: *string, from: None, to: end }.leg(0, &mut []);
        Leg { last_place: marks.last().map(|mark| mark.place), ..leg }
    };
    let (mut legs, mut tails): (Vec<_>, Vec<_>) =
        strings.iter_mut().map(|it| (leg(it), (it, Vec::new()))).unzip();
    let (pause, mut steps) = ((context.tuning.batch / 16).max(2), 0);
    while !legs.is_empty() {
        for (leg, (_, tail)) in legs.iter_mut().zip(&mut tails) {
            tail.push(Mark { position: leg.position, place: leg.place });
            leg.last_position = leg.position - pause;
        }
        walk(context, rows, &mut legs, steps)?;
        steps += pause;

        for at in (0..legs.len()).rev() {
            let is_at_sample = Some(legs[at].place) == legs[at].last_place;
            if !is_at_sample && !legs[at].met_marker {
                continue;
            }
            let (leg, ((string, marks), tail)) = (legs.swap_remove(at), tails.swap_remove(at));
            if !is_at_sample && leg.last_place.is_some() {
                return Err(stale(format!("those of string {string} are on another string")));
            }
            let shift = leg.position - marks.last().map_or(0, |mark| mark.position);
            marks.extend(
                tail.iter().rev().map(|mark| Mark { position: mark.position - shift, ..*mark }),
            );
        }
    }
    Ok(())
}

/// Keeps the samples that are of use, in memory that does not follow the regions' lengths.
struct Sieve {
    strings: HashMap<u64, Wanted>,
    /// One sample for each string and each stretch of `spacing` positions, inside the regions.
    inside: HashMap<(u64, u64), Sample>,
    spacing: u64,
    most: usize,
}

struct Wanted {
    /// Its regions, joined where they overlap, in order.
    regions: Vec<Range<u64>>,
    /// The first and the last sample before each of those, and after them all.
    between: Vec<Option<[Sample; 2]>>,
    /// Its last sample, and the one before that.
    last: [Option<Sample>; 2],
}

impl Sieve {
    fn new(context: &Context, wanted: BTreeMap<u64, Vec<Range<u64>>>) -> Self {
        let join = |mut regions: Vec<Range<u64>>| {
            regions.sort_unstable_by_key(|region| region.start);
            regions.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
                overlaps
            });
            Wanted { between: vec![None; regions.len() + 1], regions, last: [None; 2] }
        };
        let strings = wanted.into_iter().map(|(string, regions)| (string, join(regions))).collect();
        let (spacing, most) = (context.tuning.mark_spacing, context.tuning.most_marks);
        Self { strings, inside: HashMap::default(), spacing, most }
    }

    #[inline]
    fn offer(&mut self, sample: Sample) {
        let Some(Wanted { regions, between, last }) = self.strings.get_mut(&sample.string) else {
            return;
        };
        let is_after =
            |other: Option<Sample>| other.is_none_or(|it| it.position <= sample.position);
        if is_after(last[1]) {
            *last =
                if is_after(last[0]) { [Some(sample), last[0]] } else { [last[0], Some(sample)] };
        }

        let next = regions.partition_point(|region| region.end <= sample.position);
        if regions.get(next).is_none_or(|region| sample.position < region.start) {
            let [first, last] = between[next].get_or_insert([sample; 2]);
            *first = std::cmp::min_by_key(*first, sample, |it| it.position);
            *last = std::cmp::max_by_key(*last, sample, |it| it.position);
            return;
        }
        self.inside.entry((sample.string, sample.position / self.spacing)).or_insert(sample);
        // With very many strings, even one sample for each may be too many.
        if self.inside.len() > self.most + self.strings.len() {
            self.spacing *= 2;
            let key = |it: &Sample| (it.string, it.position / self.spacing);
            self.inside = self.inside.values().map(|it| (key(it), *it)).collect();
        }
    }

    fn into_marks(self, rows: &Reader) -> Vec<(u64, Vec<Mark>)> {
        let mut marks: BTreeMap<_, _> =
            self.strings.keys().map(|&string| (string, Vec::new())).collect();
        let outside = self.strings.into_values().flat_map(|Wanted { between, last, .. }| {
            between.into_iter().flatten().flatten().chain(last.into_iter().flatten())
        });
        for Sample { row, string, position } in self.inside.into_values().chain(outside) {
            marks.entry(string).or_default().push(Mark { position, place: rows.place(row) });
        }
        for marks in marks.values_mut() {
            marks.sort_unstable();
            marks.dedup();
        }
        marks.into_iter().collect()
    }
}
