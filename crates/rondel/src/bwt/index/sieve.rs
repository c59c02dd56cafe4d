//! One scan of the samples, which keeps those that are of use.
//!
//! For every region it keeps some inside it and the nearest on each side, and for each of their
//! strings the last two. It also keeps some pairs from all over the index, to try the samples by.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use foldhash::HashMap;

use super::Error;
use super::bytes::unzipped;
use super::table::Context;
use crate::bwt::format::ssa::{self, Chunk, Sample};
use crate::bwt::tuning::{FILTERED_STRINGS, TRIED_LEGS, TRIED_SAMPLES, TRIED_STEPS};

pub(super) struct Sieved {
    /// For each string that is wanted, its samples in order.
    pub strings: BTreeMap<u64, Vec<Sample>>,
    /// Samples, each with one a little before it in its string, or else near that string's start.
    pub tried: Vec<(Option<Sample>, Sample)>,
}

/// `wanted` has the regions of each string.
pub(super) fn sieve(
    context: &Context,
    wanted: BTreeMap<u64, Vec<Range<u64>>>,
    samples: Option<&mut dyn Read>,
) -> Result<Sieved, Error> {
    let (mut sieve, stale) = (Sieve::new(context, wanted), |reason| Error::Samples { reason });
    if let Some(samples) = samples {
        let stream = unzipped(samples).map_err(|error| stale(error.to_string()))?;
        ssa::visit(stream, context.file.strings(), context.file.rows(), |chunk| sieve.scan(chunk))
            .map_err(stale)?;
    }
    Ok(sieve.finish())
}

/// Its memory does not follow the regions' lengths.
struct Sieve {
    strings: HashMap<u64, Wanted>,
    /// One sample for each string and each stretch of `spacing` positions, inside the regions.
    inside: HashMap<(u64, u64), Sample>,
    spacing: u64,
    most: usize,
    /// All the samples in some stretches of `stretch` positions.
    spread: Vec<Sample>,
    stretch: u64,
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
        Self { strings, inside: HashMap::default(), spacing, most, spread: Vec::new(), stretch: 0 }
    }

    fn scan(&mut self, chunk: Chunk) {
        // A stretch has about 16 samples, and a hash of it says whether it is one of those kept.
        let (near, ends) = self.positions_of_use();
        let (bits, limit) =
            ((chunk.shift + 4).min(63), (u64::MAX / chunk.of.max(1)).saturating_mul(TRIED_SAMPLES));
        self.stretch = 1 << bits;
        for sample in chunk.samples() {
            let key = (sample.position >> bits) ^ sample.string.rotate_left(37);
            if key.wrapping_mul(0x9e37_79b9_7f4a_7c15) <= limit
                && self.spread.len() < 4 * TRIED_SAMPLES as usize
            {
                self.spread.push(sample);
            }
            if (sample.position.wrapping_sub(near.start) < near.end - near.start)
                | (sample.position >= ends)
            {
                self.offer(sample);
            }
        }
    }

    /// Given those so far, a sample is of use only near the regions, or from some position on.
    fn positions_of_use(&self) -> (Range<u64>, u64) {
        if self.strings.len() > FILTERED_STRINGS {
            return (0..0, 0);
        }
        let (mut near, mut ends) = (Range { start: u64::MAX, end: 0 }, u64::MAX);
        for Wanted { between, last, .. } in self.strings.values() {
            near.start = near.start.min(between[0].map_or(0, |[_, last]| last.position));
            near.end = near
                .end
                .max(between[between.len() - 1].map_or(u64::MAX, |[first, _]| first.position + 1));
            ends = ends.min(last[1].map_or(0, |sample| sample.position));
        }
        (near.start.min(near.end)..near.end, ends)
    }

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

    fn finish(mut self) -> Sieved {
        let mut strings: BTreeMap<_, _> =
            self.strings.keys().map(|&string| (string, Vec::new())).collect();
        let outside = self.strings.into_values().flat_map(|Wanted { between, last, .. }| {
            between.into_iter().flatten().flatten().chain(last.into_iter().flatten())
        });
        for sample in self.inside.into_values().chain(outside) {
            strings.entry(sample.string).or_default().push(sample);
        }
        for samples in strings.values_mut() {
            samples.sort_unstable();
            samples.dedup();
        }

        // A short leg tries its two samples as well as a long one does, unless it is very short.
        self.spread.sort_unstable();
        let before = |at: usize| {
            at.checked_sub(1)
                .map(|it| self.spread[it])
                .filter(|it| it.string == self.spread[at].string)
        };
        let steps = |(from, to): &(Option<Sample>, Sample)| {
            to.position - from.map_or(0, |from| from.position)
        };
        let legs = self.spread.iter().enumerate().map(|(at, &sample)| (before(at), sample));
        let mut tried: Vec<_> = legs.filter(|leg| steps(leg) <= self.stretch).collect();
        tried.sort_by_key(|leg| (steps(leg) < TRIED_STEPS, steps(leg)));
        tried.truncate(TRIED_LEGS);
        Sieved { strings, tried }
    }
}
