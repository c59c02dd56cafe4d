//! One thread's walks, in lockstep.
//!
//! A *lane* does one walk after another. All lanes take a step together, and each writes what it
//! reads into its own *strip*, from the end, since the text comes backwards. When the strips are
//! full, that *round* is handed on as fragments, and the strips are used again.
//!
//! ```text
//!            at ↓
//! lane 0    . . c c c c c c      walk c goes on
//! lane 1    . . e e d d d d      walk d has stopped, and the lane has taken e
//! lane 2    . . . . . f f f      walk f has stopped, and there was no other to take
//! ```

use std::ops::{ControlFlow, Range};

use bytemuck::{Pod, Zeroable};

use crate::bwt::rows::{Ending, Front, Landing, Place, Rows, Step, Stops};
use crate::cpu;

/// A walk's number, and where it begins.
#[derive(Clone, Copy)]
pub struct Start {
    pub walk: usize,
    pub place: Place,
}

/// What one walk read in one round.
pub struct Fragment {
    pub walk: usize,
    /// Where that is in the strips. In the text, it comes before the walk's earlier fragments.
    pub symbols: Range<usize>,
    /// The place at which the walk stopped, if it has.
    pub stop: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Round<'a, S> {
    strips: &'a [S],
    pub fragments: &'a [Fragment],
}

impl<S: Pod> Round<'_, S> {
    /// How many symbols were read.
    pub fn len(&self) -> usize {
        self.fragments.iter().map(|fragment| fragment.symbols.len()).sum()
    }

    /// Writes the fragments end to end.
    pub fn copy_to(&self, mut spool: &mut [S]) {
        for Fragment { symbols, .. } in self.fragments {
            let piece = spool.split_off_mut(..symbols.len()).expect("there is room for the round");
            piece.copy_from_slice(&self.strips[symbols.clone()]);
        }
    }
}

/// Is shown each round, and may end the work.
pub type Take<'a, S> = dyn FnMut(Round<S>) -> ControlFlow<()> + 'a;

/// What a lane is writing: a walk, and where in the strips its fragment ends.
#[derive(Clone, Copy)]
struct Open {
    walk: usize,
    end: usize,
}

/// Does every walk. A lane writes about `strip` bytes in a round.
pub fn walk<R: Rows>(
    rows: &R,
    stops: &Stops,
    strip: usize,
    starts: &mut dyn Iterator<Item = Start>,
    take: &mut Take<R::Symbol>,
) -> ControlFlow<()> {
    let first: Vec<Start> = starts.take(R::LANES).collect();
    // The last slot of a strip holds the step from the round before, so it needs at least two.
    let strip = (strip / size_of::<R::Symbol>()).max(2).min(2 + (rows.places() / 8) as usize);
    let strips = vec![R::Read::zeroed(); first.len() * strip];
    let (landings, open) = (vec![0; first.len()], vec![Open { walk: 0, end: 0 }; first.len()]);
    let mut lanes = Lanes { rows, stops, strip, strips, landings, open, fragments: Vec::new() };
    first.into_iter().enumerate().for_each(|(lane, start)| lanes.begin(lane, strip - 1, start));

    while !lanes.landings.is_empty() {
        for at in (0..strip - 1).rev() {
            let mut lane = 0;
            while let Some(stopped) = lanes.advance(lane, at) {
                lane = stopped;
                lanes.close(lane, at);
                if let Some(start) = starts.next().or_else(|| lanes.give_up_last(lane, at)) {
                    lanes.begin(lane, at, start);
                    lane += 1;
                }
            }
            if lanes.landings.is_empty() {
                break;
            }
        }
        lanes.end_round(take)?;
    }
    ControlFlow::Continue(())
}

struct Lanes<'a, R: Rows> {
    rows: &'a R,
    stops: &'a Stops,
    /// Lane `i` writes to `strips[i · strip..][..strip]`.
    strip: usize,
    strips: Vec<R::Read>,
    /// For each busy lane: where its latest step landed, and what it is writing.
    landings: Vec<Landing>,
    open: Vec<Open>,
    fragments: Vec<Fragment>,
}

impl<R: Rows> Lanes<'_, R> {
    /// The symbols that a step reads.
    const WIDTH: usize = size_of::<R::Read>() / size_of::<R::Symbol>();

    /// Takes a walk's first step. That is from a stop, so it must skip the test in `advance`.
    fn begin(&mut self, lane: usize, at: usize, Start { walk, place }: Start) {
        let slot = lane * self.strip + at;
        Step { landing: self.landings[lane], read: self.strips[slot] } = self.rows.step(place);
        self.rows.prefetch(self.landings[lane]);
        self.open[lane] = Open { walk, end: slot + 1 };
    }

    /// Moves the lanes from `lane` on by a step, or returns the first that is at a stop.
    #[inline(always)]
    fn advance(&mut self, mut lane: usize, at: usize) -> Option<usize> {
        let (rows, stops, busy) = (self.rows, self.stops, self.landings.len());
        while lane < busy {
            lane += rows.advance_quickly(stops, self.front(lane..busy, at));
            let end = busy.min(lane.saturating_add(R::SLOWLY));
            lane += match stops.are_cuts() {
                _ if lane == end => 0,
                true => steps(rows, stops, self.front(lane..end, at), Stops::is_cut),
                false => steps(rows, stops, self.front(lane..end, at), Stops::has),
            };
            if lane < end {
                return Some(lane);
            }
        }
        None
    }

    #[inline(always)]
    fn front(&mut self, lanes: Range<usize>, at: usize) -> Front<'_, R::Read> {
        let slots = &mut self.strips[lanes.start * self.strip + at..];
        Front { landings: &mut self.landings[lanes], slots, strip: self.strip }
    }

    /// Ends the fragment of a lane that has not taken step `at`. Returns its place unless that is a stop.
    fn close(&mut self, lane: usize, at: usize) -> Option<Place> {
        let (place, Open { walk, end }) = (self.rows.settle(self.landings[lane]), self.open[lane]);
        let stop = Some(place).filter(|&place| self.stops.has(place));
        // The step onto a stop may have read filling, or a marker.
        let is_marker =
            |stop| self.stops.ending == Ending::Marker && self.stops.cut_at(stop).is_none();
        let unwanted =
            stop.map_or(0, |stop| self.rows.filling(stop) + usize::from(is_marker(stop)));
        let start = (lane * self.strip + at + 1) * Self::WIDTH + unwanted;
        debug_assert!(start <= end * Self::WIDTH, "a fragment has the step onto its stop");
        self.fragments.push(Fragment { walk, symbols: start..end * Self::WIDTH, stop });
        stop.is_none().then_some(place)
    }

    /// Keeps the busy lanes together when `lane` has nothing to do: the last gives up its walk to it.
    fn give_up_last(&mut self, lane: usize, at: usize) -> Option<Start> {
        for last in (lane + 1..self.landings.len()).rev() {
            let start =
                self.close(last, at).map(|place| Start { walk: self.open[last].walk, place });
            self.landings.pop();
            if start.is_some() {
                return start;
            }
        }
        self.landings.pop();
        None
    }

    /// Each lane keeps its latest step for the next round, which may show that part of it is unwanted.
    fn end_round(&mut self, take: &mut Take<R::Symbol>) -> ControlFlow<()> {
        let busy = &mut self.open[..self.landings.len()];
        for (lane, &mut Open { walk, end }) in busy.iter_mut().enumerate() {
            let symbols = (lane * self.strip + 1) * Self::WIDTH..end * Self::WIDTH;
            self.fragments.push(Fragment { walk, symbols, stop: None });
        }
        take(Round { strips: bytemuck::cast_slice(&self.strips), fragments: &self.fragments })?;
        self.fragments.clear();
        for (lane, open) in busy.iter_mut().enumerate() {
            open.end = (lane + 1) * self.strip;
            self.strips[open.end - 1] = self.strips[lane * self.strip];
        }
        ControlFlow::Continue(())
    }
}

/// Moves lanes on by a step each, and says how many moved before one was at a stop.
/// Nearly all the time goes here, so it is kept apart to have the registers to itself.
#[inline(always)]
fn steps<R: Rows>(
    rows: &R,
    stops: &Stops,
    front: Front<R::Read>,
    is_stop: impl Fn(&Stops, Place) -> bool,
) -> usize {
    cpu::with_bit_instructions(
        #[inline(always)]
        move || {
            // Copies cannot be changed by the stores below, so they need not be loaded again.
            let (rows, stops, Front { landings, slots, strip }) = (*rows, *stops, front);
            let (mut lane, mut slot) = (0, 0);
            while let Some(&landing) = landings.get(lane) {
                let place = rows.settle(landing);
                if is_stop(&stops, place) {
                    break;
                }
                Step { landing: landings[lane], read: slots[slot] } = rows.step(place);
                rows.prefetch(landings[lane.saturating_sub(R::LAG)]);
                (lane, slot) = (lane + 1, slot + strip);
            }
            landings[lane.saturating_sub(R::LAG)..lane]
                .iter()
                .for_each(|&landing| rows.prefetch(landing));
            lane
        },
    )
}
