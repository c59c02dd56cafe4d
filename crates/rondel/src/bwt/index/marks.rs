//! Finds places of known position in some strings, from which their regions can be walked.
//!
//! 1. The [samples](super::sieve) near the regions become *marks*.
//! 2. The walk between each string's last two is checked, and so are some from all over the index.
//!    Even a small edit moves most rows, so that shows samples from before it.
//! 3. Each string is walked from its end back to its last sample, or else to its start. That gives
//!    its length and marks for the stretch, and proves that the sample is that string's own.
//!
//! **Invariant.** No position rests on one sample's word. Every leg that is read must land on the
//! mark before it, and the one sample that other marks are counted from was checked in step 2.

use foldhash::HashMap;

use super::Error;
use super::sieve::Sieved;
use super::table::{Context, Reader};
use crate::bwt::format::ssa::Sample;
use crate::bwt::rows::{Place, Row};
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
        debug_assert!(self.start() <= self.to.position, "marks are in order");
        Leg::new(self.to.place, self.start()..self.to.position, first_kept, kept)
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

/// Takes legs to their ends, on every thread if they are long enough for that.
pub(super) fn walk(context: &Context, rows: &Reader, legs: &mut [Leg<u8>]) -> Result<(), Error> {
    let steps =
        legs.iter().fold(0, |sum: u64, leg| sum.saturating_add(leg.position - leg.last_position));
    let worth = (steps / (context.tuning.rows_per_thread as u64 / 16).max(1)) as usize;
    let threads = context.threads.min(legs.len().div_ceil(rows.lanes())).min(worth).max(1);
    let shares = legs.chunks_mut(threads::share(legs.len(), threads));
    Ok(threads::map(threads, shares, |legs| rows.walk_legs(legs, b'$'))
        .into_iter()
        .collect::<Result<(), _>>()?)
}

/// For each string that is wanted, its marks in order. The last is at its end.
pub(super) fn find(
    context: &Context,
    rows: &Reader,
    sieved: Sieved,
) -> Result<HashMap<u64, Vec<Mark>>, Error> {
    let mark = |Sample { position, row, .. }| Mark { position, place: rows.place(Row(row)) };
    let marks =
        |(string, samples): (u64, Vec<Sample>)| (string, samples.into_iter().map(mark).collect());
    let mut strings: Vec<(u64, Vec<Mark>)> = sieved.strings.into_iter().map(marks).collect();

    let tried = sieved.tried.into_iter().map(|(from, to)| Gap {
        string: to.string,
        from: from.map(mark),
        to: mark(to),
    });
    let last_gap = |(string, marks): &(u64, Vec<Mark>)| {
        let (&to, earlier) = marks.split_last()?;
        Some(Gap { string: *string, from: earlier.last().copied(), to })
    };
    let gaps: Vec<Gap> = strings.iter().filter_map(last_gap).chain(tried).collect();
    let mut legs: Vec<_> = gaps.iter().map(|gap| gap.leg(0, &mut [])).collect();
    walk(context, rows, &mut legs)?;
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
    // shifted afterwards. The legs pause now and then, to leave a mark.
    let leg = |(string, marks): &(u64, Vec<Mark>)| {
        let end = Mark { position: u64::MAX, place: rows.place(Row(*string)) };
        let leg = Gap { string: *string, from: None, to: end }.leg(0, &mut []);
        Leg { last_place: marks.last().map(|mark| mark.place), ..leg }
    };
    let (mut legs, mut tails): (Vec<_>, Vec<_>) =
        strings.iter_mut().map(|it| (leg(it), (it, Vec::new()))).unzip();
    let pause = context.tuning.pause();
    while !legs.is_empty() {
        for (leg, (_, tail)) in legs.iter_mut().zip(&mut tails) {
            tail.push(Mark { position: leg.position, place: leg.place });
            leg.last_position = leg.position - pause;
        }
        walk(context, rows, &mut legs)?;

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
