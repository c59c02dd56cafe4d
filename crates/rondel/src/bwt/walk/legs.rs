//! Walks of a known length, in lockstep. They need no stops, because they count their steps.

use std::ops::Range;

use crate::bwt::format::Fault;
use crate::bwt::rows::{Landing, Place, Rows, Step};
use crate::bwt::tuning;
use crate::cpu;

/// A walk from one position of a string back towards its start.
pub struct Leg<'a, S> {
    /// Where it is. The next step reads the symbol before `position`.
    pub place: Place,
    pub position: u64,
    /// It ends at this position, or at this place, or when the next step would read a marker.
    pub last_position: u64,
    pub last_place: Option<Place>,
    /// Gets the symbols from the position `first_kept` on, as far as it reaches.
    pub kept: &'a mut [S],
    pub first_kept: u64,
    /// Whether it is known to have reached its string's start.
    pub met_marker: bool,
}

impl<'a, S> Leg<'a, S> {
    /// The walk over some `positions`, from the place at their end.
    pub fn new(place: Place, positions: Range<u64>, first_kept: u64, kept: &'a mut [S]) -> Self {
        let Range { start: last_position, end: position } = positions;
        Self {
            place,
            position,
            last_position,
            last_place: None,
            kept,
            first_kept,
            met_marker: false,
        }
    }
}

/// Takes each leg to its end. Fails if the rows prove to be damaged.
pub fn walk<R: Rows<Symbol: PartialEq>>(
    rows: R,
    legs: &mut [Leg<R::Symbol>],
    marker: R::Symbol,
) -> Result<(), Fault> {
    let mut waiting = legs.iter_mut().map(|leg| (Landing::from(leg.place), leg));
    let mut lanes: Vec<_> = waiting.by_ref().take(R::LANES.min(tuning::LEG_LANES)).collect();
    cpu::with_bit_instructions(
        #[inline(always)]
        || {
            while !lanes.is_empty() {
                lanes.iter().for_each(|&(landing, _)| rows.prefetch_more(landing));
                let mut lane = 0;
                while let Some((landing, leg)) = lanes.get_mut(lane) {
                    if step(&rows, landing, leg, marker) {
                        lane += 1;
                    } else if let Some(next) = waiting.next() {
                        lanes[lane] = next;
                    } else {
                        lanes.swap_remove(lane);
                    }
                }
                rows.check(lanes.len() as u64)?;
            }
            Ok(())
        },
    )
}

/// Returns `false` if the leg has ended.
#[inline(always)]
fn step<R: Rows<Symbol: PartialEq>>(
    rows: &R,
    at: &mut Landing,
    leg: &mut Leg<R::Symbol>,
    marker: R::Symbol,
) -> bool {
    leg.place = rows.settle(*at);
    let Step { landing, symbol } = rows.step(leg.place);
    leg.met_marker = symbol == marker;
    if leg.met_marker || leg.position == leg.last_position || Some(leg.place) == leg.last_place {
        return false;
    }
    rows.prefetch(landing);
    (*at, leg.position) = (landing, leg.position - 1);
    if let Some(slot) = leg.kept.get_mut(leg.position.wrapping_sub(leg.first_kept) as usize) {
        *slot = symbol;
    }
    true
}
