//! Walks of a known length, in lockstep. They need no stops, because they count their steps.

use crate::bwt::rows::{Place, Rows};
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

/// Takes each leg to its end. A step must read one symbol.
pub fn walk<R: Rows<Symbol: PartialEq>>(rows: R, legs: &mut [Leg<R::Symbol>], marker: R::Symbol) {
    assert_eq!(size_of::<R::Read>(), size_of::<R::Symbol>());
    let mut waiting = legs.iter_mut();
    let mut lanes: Vec<_> = waiting.by_ref().take(R::LANES).collect();
    cpu::with_bit_instructions(
        #[inline(always)]
        || {
            while !lanes.is_empty() {
                let mut lane = 0;
                while let Some(leg) = lanes.get_mut(lane) {
                    if step(&rows, leg, marker) {
                        lane += 1;
                    } else if let Some(next) = waiting.next() {
                        *leg = next;
                    } else {
                        lanes.swap_remove(lane);
                    }
                }
            }
        },
    );
}

/// Returns `false` if the leg has ended. Until then, its place may be a landing.
#[inline(always)]
fn step<R: Rows<Symbol: PartialEq>>(rows: &R, leg: &mut Leg<R::Symbol>, marker: R::Symbol) -> bool {
    leg.place = rows.settle(leg.place);
    let step = rows.step(leg.place);
    let symbol: R::Symbol = bytemuck::cast(step.read);
    leg.met_marker = symbol == marker;
    if leg.met_marker || leg.position == leg.last_position || Some(leg.place) == leg.last_place {
        return false;
    }
    rows.prefetch(step.landing);
    (leg.place, leg.position) = (step.landing, leg.position - 1);
    if let Some(slot) = leg.kept.get_mut(leg.position.wrapping_sub(leg.first_kept) as usize) {
        *slot = symbol;
    }
    true
}
