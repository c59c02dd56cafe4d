//! Keeps track of what the walks read, for all the threads of a job.

use bytemuck::Zeroable;

use super::spool::{Rare, Room, Span, Spool};
use crate::bwt::rows::{Cut, Ending, Place, Stops};
use crate::memory::{self, Exhausted};

/// What is known of a walk, once it has stopped.
#[derive(Clone, Copy, Zeroable)]
pub struct Measure {
    pub len: usize,
    /// The cut at which it stopped, whose own walk comes before it in the text. `None` at a root.
    pub before: Option<Cut>,
}

/// What one lane read of one walk in one round. Its span counts strips from its own sheet's first.
pub struct Fragment {
    pub walk: usize,
    pub span: Span,
    /// The place at which the walk stopped, if it has.
    pub stop: Option<Place>,
}

/// A span, in a list that has those of one walk in the order of the text.
struct Listed {
    span: Span,
    /// One more than the index of the next, or 0.
    next: usize,
}

/// Some walks that are done, and perhaps their symbols.
pub struct Walked {
    pub measures: Vec<Measure>,
    pub(super) spool: Spool,
    /// Where each walk's list starts, as [`Listed::next`] has it. Empty if nothing is kept.
    heads: Vec<usize>,
    listed: Vec<Listed>,
}

impl Walked {
    /// Where a walk's symbols are, in the order of the text.
    pub(super) fn spans(&self, walk: usize) -> impl Iterator<Item = Span> {
        let at = |number: usize| self.listed.get(number.checked_sub(1)?);
        std::iter::successors(at(self.heads[walk]), move |it| at(it.next)).map(|it| it.span)
    }

    /// How many spans there are in all.
    pub(super) fn len(&self) -> usize {
        self.listed.len()
    }
}

pub struct Ledger<'a> {
    pub walked: Walked,
    /// What is left of the lent memory, and how much of it came before that.
    unused: &'a mut [u8],
    used: usize,
}

impl<'a> Ledger<'a> {
    /// With no memory `lent`, even none of any length, it only measures.
    pub fn new(walks: usize, spool: Spool, lent: Option<&'a mut [u8]>) -> Result<Self, Exhausted> {
        let heads = memory::zeros(if lent.is_some() { walks } else { 0 })?;
        let walked = Walked { measures: memory::zeros(walks)?, spool, heads, listed: Vec::new() };
        Ok(Self { walked, unused: lent.unwrap_or_default(), used: 0 })
    }

    /// Room for a sheet.
    pub fn claim(&mut self, len: usize) -> Result<Room<'a>, Exhausted> {
        let Some(bytes) = self.unused.split_off_mut(..len) else {
            return memory::zeros(len).map(Room::Own);
        };
        self.used += len;
        Ok(Room::Lent(self.used - len, bytes))
    }

    /// Takes a full sheet. If nothing is kept, it comes back to be used again.
    pub fn add(
        &mut self,
        room: Room<'a>,
        rare: &[Rare],
        fragments: &[Fragment],
        stops: &Stops,
    ) -> Result<Option<Room<'a>>, Exhausted> {
        let Walked { measures, spool, heads, listed } = &mut self.walked;
        // The step onto a root may have read a marker, which is no part of the walk.
        let is_marked = |stop: Option<Place>| {
            stops.ending == Ending::Marker && stop.is_some_and(|it| stops.is_root(it))
        };
        for &Fragment { walk, span, stop } in fragments {
            let len = measures[walk].len + usize::from(span.len) - usize::from(is_marked(stop));
            measures[walk] = Measure { len, before: stop.and_then(|stop| stops.cut_at(stop)) };
        }
        if heads.is_empty() {
            return Ok(Some(room));
        }
        let first = spool.add(room, rare)?;
        memory::grow(listed, fragments.len())?;
        for &Fragment { walk, span, stop } in fragments {
            // A walk reads backwards, so its latest span is its first. The marker is at the front of
            // that, which may be from the round before.
            if span.len > 0 {
                listed.push(Listed {
                    span: Span { strip: first + span.strip, ..span },
                    next: heads[walk],
                });
                heads[walk] = listed.len();
            }
            if is_marked(stop) {
                let span = &mut listed[heads[walk] - 1].span;
                (span.start, span.len) = (span.start + 1, span.len - 1);
            }
        }
        Ok(None)
    }
}
