//! One thread's walks, in lockstep.
//!
//! A *lane* does one walk after another. All lanes take a step together, and each shifts the code
//! that it reads into a word. Full words go into the lanes' strips, from the end, since the text
//! comes backwards. When the strips are full, that *round* is handed in, and the next gets new ones.
//!
//! ```text
//!            at ↓
//! lane 0    . . c c c c c c      walk c goes on
//! lane 1    . . e e d d d d      walk d has stopped, and the lane has taken e
//! lane 2    . . . . . f f f      walk f has stopped, and there was no other to take
//! ```

use std::iter::Peekable;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::job::{Halt, Job, Start};
use super::ledger::{Fragment, Ledger};
use super::spool::{MAX_LANES, Rare, Span};
use crate::bwt::rows::{GROUP, Group, Place, Rows, Step, Stops};
use crate::bwt::tuning::RECALL_LEAD;
use crate::{cpu, memory};

/// Does every walk that `starts` gives. A `strip` has so many bytes, which are whole words.
pub fn walk<R: Rows>(
    rows: R,
    job: &Job,
    strip: usize,
    starts: &mut dyn Iterator<Item = Start>,
    ledger: &Mutex<Ledger>,
) -> Result<(), Halt> {
    const { assert!(R::LANES <= MAX_LANES) };
    let ledger = || ledger.lock().expect("no thread has panicked");
    let mut lanes = Lanes::new(rows, job.stops, strip, starts);
    let (mut spare, mut room_so_far) = (None, 0u64);
    while !lanes.open.is_empty() {
        let mut room = spare.map_or_else(|| ledger().claim(lanes.open.len() * strip), Ok)?;
        lanes.fill(room.bytes())?;
        lanes.rare.sort_unstable();
        spare = ledger().add(room, &lanes.rare, &lanes.fragments, job.stops)?;

        let taken: u64 = lanes.fragments.drain(..).map(|it| u64::from(it.span.len)).sum();
        lanes.rare.clear();
        job.progress.fetch_add(taken, Relaxed);
        room_so_far = room_so_far.saturating_add((R::LANES * lanes.steps) as u64);
        rows.check(taken)?;
        if room_so_far > job.patience && !lanes.open.is_empty() {
            return Err(Halt::GaveUp);
        }
    }
    Ok(())
}

/// What a lane is writing: a walk, and where in its strip the fragment ends.
#[derive(Clone, Copy)]
struct Open {
    walk: usize,
    end: usize,
}

struct Lanes<'a, R> {
    rows: R,
    stops: &'a Stops,
    starts: Peekable<&'a mut dyn Iterator<Item = Start>>,
    /// The steps in a round.
    steps: usize,
    /// Lane `i` is number `i % GROUP` in group `i / GROUP`. The busy lanes are the first.
    groups: Vec<Group>,
    open: Vec<Open>,
    /// Whether the lanes have yet to take a step. Until then, each one's start is its place.
    is_new: bool,
    /// What this round has found.
    fragments: Vec<Fragment>,
    rare: Vec<Rare>,
}

impl<'a, R: Rows> Lanes<'a, R> {
    /// The codes in a word.
    const CODES: usize = 64 / R::BITS as usize;

    fn new(
        rows: R,
        stops: &'a Stops,
        strip: usize,
        starts: &'a mut dyn Iterator<Item = Start>,
    ) -> Self {
        let first: Vec<Start> = starts.take(R::LANES).collect();
        let (steps, (fragments, rare)) = (strip / 8 * Self::CODES, Default::default());
        let (groups, open) = (vec![Group::zeroed(); first.len().div_ceil(GROUP)], Vec::new());
        let mut lanes = Self {
            rows,
            stops,
            starts: starts.peekable(),
            steps,
            groups,
            open,
            is_new: true,
            fragments,
            rare,
        };
        for (lane, Start { walk, place }) in first.into_iter().enumerate() {
            let group = &mut lanes.groups[lane / GROUP];
            (group.len, group.places[lane % GROUP]) = (group.len + 1, place);
            lanes.open.push(Open { walk, end: 0 });
        }
        lanes
    }

    /// Does a round.
    fn fill(&mut self, sheet: &mut [u8]) -> Result<(), memory::Exhausted> {
        let is_first = std::mem::take(&mut self.is_new);
        self.open.iter_mut().for_each(|open| open.end = self.steps);
        for at in (0..self.steps).rev() {
            memory::grow(&mut self.fragments, 3 * R::LANES)?;
            memory::grow(&mut self.rare, R::LANES)?;
            // A walk's first step is from a stop, so it must not be tested for that.
            if is_first && at + 1 == self.steps {
                (0..self.open.len()).for_each(|lane| {
                    self.step_from(lane, at, self.groups[lane / GROUP].places[lane % GROUP])
                });
            } else {
                self.step_all(at, sheet);
            }
            if self.open.is_empty() {
                return Ok(());
            } else if at % Self::CODES == 0 {
                self.store_all(at, sheet);
            }
        }
        (0..self.open.len()).for_each(|lane| self.close(lane, 0, None));
        Ok(())
    }

    /// Each group is seen to while the next has its turn, so that its loads have time. The last lanes
    /// go first: one of them may have to move into an earlier lane, and must have had its step by then.
    #[inline(always)]
    fn step_all(&mut self, at: usize, sheet: &mut [u8]) {
        let groups = self.open.len().div_ceil(GROUP);
        for number in (0..groups).rev() {
            let group = &mut self.groups[number];
            let moved = self.rows.advance(self.stops, group);
            if moved < group.len {
                match self.stops.are_cuts() {
                    true => step_one_by_one(self.rows, *self.stops, group, moved, Stops::is_cut),
                    false => step_one_by_one(self.rows, *self.stops, group, moved, Stops::has),
                }
            }
            if number + 1 < groups {
                self.see_to(number + 1, at, sheet);
            }
        }
        self.see_to(0, at, sheet);
    }

    #[inline(always)]
    fn see_to(&mut self, number: usize, at: usize, sheet: &mut [u8]) {
        self.rows.finish(&mut self.groups[number]);
        let mut left = std::mem::take(&mut self.groups[number].left);
        while let Some(last) = left.checked_ilog2() {
            left ^= 1 << last;
            self.redo(number * GROUP + last as usize, at, sheet);
        }
    }

    /// Takes step `at` for a lane that was left at a rare symbol, or at a stop.
    fn redo(&mut self, lane: usize, at: usize, sheet: &mut [u8]) {
        let place = self.groups[lane / GROUP].places[lane % GROUP];
        if !self.stops.has(place) {
            return self.step_from(lane, at, place);
        }
        self.close(lane, at + 1, Some(place));
        let Some(Start { walk, place }) = self.starts.next() else {
            return self.retire(lane, at, sheet);
        };
        self.starts.peek().inspect(|next| self.rows.prefetch(next.place.into()));
        self.open[lane] = Open { walk, end: at + 1 };
        self.step_from(lane, at, place);
    }

    /// Sets a lane's landing and its latest code.
    #[inline(always)]
    fn step_from(&mut self, lane: usize, at: usize, place: Place) {
        let Step { landing, symbol } = self.rows.step(place);
        self.rows.prefetch(landing);
        let code = self.rows.code(symbol).unwrap_or_else(|| {
            self.rare.push(Rare::new(lane * self.steps + at, bytemuck::bytes_of(&symbol)[0]));
            0
        });
        let Group { landings, words, .. } = &mut self.groups[lane / GROUP];
        let earlier = words[lane % GROUP] & u64::MAX.unbounded_shl(R::BITS);
        (landings[lane % GROUP], words[lane % GROUP]) = (landing, earlier | code);
    }

    /// Keeps the busy lanes together when one has nothing to do: it goes on with the last one's walk.
    fn retire(&mut self, lane: usize, at: usize, sheet: &mut [u8]) {
        let last = self.open.len() - 1;
        let group = &mut self.groups[last / GROUP];
        group.len -= 1;
        let (landing, word) = (group.landings[last % GROUP], group.words[last % GROUP]);
        let word = word << (at % Self::CODES * R::BITS as usize);
        sheet.as_chunks_mut().0[(last * self.steps + at) / Self::CODES] = word.to_le_bytes();
        if lane < last {
            self.close(last, at, None);
            self.open[lane] = Open { walk: self.open[last].walk, end: at };
            self.groups[lane / GROUP].landings[lane % GROUP] = landing;
        }
        self.open.pop();
    }

    /// Ends a lane's fragment, which starts at step `start`.
    fn close(&mut self, lane: usize, start: usize, stop: Option<Place>) {
        let Open { walk, end } = self.open[lane];
        let span = Span { strip: lane as u32, start: start as u16, len: (end - start) as u16 };
        self.fragments.push(Fragment { walk, span, stop });
    }

    /// Stores the word that step `at` has filled, in every busy lane.
    #[inline(always)]
    fn store_all(&self, at: usize, sheet: &mut [u8]) {
        let (slots, stride) = (sheet.as_chunks_mut::<8>().0, self.steps / Self::CODES);
        let mut slot = at / Self::CODES;
        for group in &self.groups {
            for word in &group.words[..group.len] {
                // A strip fills backwards, and all of them come to a new cache line at once.
                cpu::prefetch(slots, slot.wrapping_sub(8));
                slots[slot] = word.to_le_bytes();
                slot += stride;
            }
        }
    }
}

/// [`Rows::advance`] for the lanes from `first` on. Where there is no kernel nearly all the time goes
/// here, so it is kept apart to have the registers to itself.
#[inline(always)]
fn step_one_by_one<R: Rows>(
    rows: R,
    stops: Stops,
    group: &mut Group,
    first: usize,
    is_stop: impl Fn(&Stops, Place) -> bool,
) {
    cpu::with_bit_instructions(
        #[inline(always)]
        move || {
            group.landings[..RECALL_LEAD].iter().for_each(|&landing| rows.recall(landing));
            for lane in first..group.len.min(GROUP) {
                group.landings.get(lane + RECALL_LEAD).inspect(|&&later| rows.recall(later));
                let (place, word) =
                    (rows.settle(group.landings[lane]), group.words[lane].unbounded_shl(R::BITS));
                if !is_stop(&stops, place)
                    && let Step { landing, symbol } = rows.step(place)
                    && let Some(code) = rows.code(symbol)
                {
                    rows.prefetch(landing);
                    (group.landings[lane], group.words[lane]) = (landing, word | code);
                } else {
                    (group.places[lane], group.words[lane], group.left) =
                        (place, word, group.left | 1 << lane);
                }
            }
        },
    );
}
