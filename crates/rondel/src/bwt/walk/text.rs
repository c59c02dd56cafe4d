//! A whole text from its rows: walk them all, check that the walks are a text, and join them.

use std::ops::Range;
use std::sync::Mutex;

use bytemuck::Pod;

use super::Walker;
use super::pieces::{Measures, Pieces, UNWANTED};
use crate::bwt::Error;
use crate::bwt::rows::{Row, Stops};
use crate::memory::{self, Exhausted};

/// What the walks of a column must add up to.
pub struct Shape<S> {
    /// The rows at which its strings end.
    pub roots: Range<Row>,
    /// What follows each string in the text, if anything does.
    pub marker: Option<S>,
    /// The text may be a word written `r` times, for any `r` that divides this.
    pub repeats: usize,
}

/// A text that is still in its spool.
pub struct Spooled<S> {
    pieces: Pieces,
    /// Where each walk ends in the text: first one for each string, and then one for each cut.
    ends: Vec<usize>,
    strings: usize,
    /// How many symbols the walks give. The text repeats them if it is longer.
    reached: usize,
    marker: Option<S>,
}

/// What the threads share while they walk.
struct Ledger<'a, S> {
    measures: Measures,
    pieces: Pieces,
    unused: &'a mut [S],
}

impl<S: Pod + Send + Sync> Spooled<S> {
    /// Reads every row into `spool`, which is as long as the column. Fails unless they are a text.
    pub fn new(
        table: &dyn Walker<S>,
        stops: &Stops,
        shape: &Shape<S>,
        spool: &mut [S],
        strip: usize,
        threads: usize,
    ) -> Result<Self, Error> {
        let (len, strings) = (spool.len(), (shape.roots.end - shape.roots.start) as usize);
        let walks = strings + stops.cuts();
        let start = |walk: usize| match walk.checked_sub(strings) {
            None => Some(table.place(shape.roots.start + walk as Row)),
            Some(cut) => table.start(stops, cut),
        };
        let (measures, pieces) = (Measures::new(walks)?, Pieces::default());
        let ledger = Mutex::new(Ledger { measures, pieces, unused: spool });
        table.share(stops, strip, walks, threads, start, |round| {
            // Only the bookkeeping takes turns. The copy is made after the lock is given up.
            let room = {
                let mut ledger = ledger.lock().expect("no thread has panicked");
                ledger.measures.add(round.fragments, stops);
                ledger.pieces.add(round.fragments)?;
                ledger.unused.split_off_mut(..round.len()).expect("no row is read twice")
            };
            round.copy_to(room);
            Ok::<(), Exhausted>(())
        })?;
        let Ledger { measures, pieces, .. } = ledger.into_inner().expect("no thread has panicked");

        // From the end of the text: each string's marker, its root's walk, and the walks before that.
        let (mut ends, mut end) = (memory::reserved(walks)?, len);
        ends.resize(walks, UNWANTED);
        for root in (0..strings).rev() {
            end -= usize::from(shape.marker.is_some());
            let mut next = Some(root);
            while let Some(walk) = next {
                debug_assert_eq!(ends[walk], UNWANTED, "no two walks stop at one cut");
                (ends[walk], end) = (end, end - measures.0[walk].len);
                next = measures.0[walk].before.map(|cut| strings + cut.get());
            }
        }

        let reached = len - end;
        if len.is_multiple_of(reached) && shape.repeats.is_multiple_of(len / reached) {
            Ok(Self { pieces, ends, strings, reached, marker: shape.marker })
        } else {
            Err(Error::ShortCycle { reached, len })
        }
    }

    pub fn join(self, spool: &[S], text: &mut [S], threads: usize) {
        if let Some(marker) = self.marker {
            self.ends[..self.strings].iter().for_each(|&end| text[end] = marker);
        }
        self.pieces.place(spool, self.ends, text, threads);
        // Only a periodic text is not yet complete. Double what there is until it is.
        let (len, mut start) = (text.len(), text.len() - self.reached);
        while start > 0 {
            let more = start.min(len - start);
            start -= more;
            text.copy_within(len - more.., start);
        }
    }
}
