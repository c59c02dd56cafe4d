//! Keeps track of what the walks read, and puts it in the order of the text.

use bytemuck::{Pod, Zeroable};

use super::lanes::Fragment;
use crate::bwt::rows::{Cut, Stops};
use crate::bwt::threads;
use crate::memory::{self, Exhausted};

/// What is known of a walk, once all its fragments have been added.
#[derive(Clone, Copy, Zeroable)]
pub struct Measure {
    pub len: usize,
    /// The cut at which it stopped, whose own walk comes before it in the text. `None` at a root.
    pub before: Option<Cut>,
}

/// A measure for each walk.
pub struct Measures(pub Vec<Measure>);

impl Measures {
    pub fn new(walks: usize) -> Result<Self, Exhausted> {
        memory::zeros(walks).map(Self)
    }

    pub fn add(&mut self, fragments: &[Fragment], stops: &Stops) {
        for Fragment { walk, symbols, stop } in fragments {
            let measure = &mut self.0[*walk];
            measure.len += symbols.len();
            measure.before = stop.and_then(|stop| stops.cut_at(stop));
        }
    }
}

/// In place of the position of a walk that is no part of the text.
pub const UNWANTED: usize = usize::MAX;

/// A fragment in the spool.
struct Piece {
    /// Its walk at first, and then its position in the text. There may be one for each string, so
    /// the two share a word.
    to: usize,
    len: usize,
}

/// The pieces of a spool, in its order.
#[derive(Default)]
pub struct Pieces(Vec<Piece>);

impl Pieces {
    pub fn add(&mut self, fragments: &[Fragment]) -> Result<(), Exhausted> {
        memory::grow(&mut self.0, fragments.len())?;
        self.0.extend(fragments.iter().map(|it| Piece { to: it.walk, len: it.symbols.len() }));
        Ok(())
    }

    /// Copies each piece into `text`. `ends` says where each walk's symbols end, or is [`UNWANTED`].
    pub fn place<S: Pod + Send + Sync>(
        mut self,
        spool: &[S],
        mut ends: Vec<usize>,
        text: &mut [S],
        threads: usize,
    ) {
        // A walk reads backwards, so each of its pieces ends where the one before it starts.
        for piece in &mut self.0 {
            let end = &mut ends[piece.to];
            *end -= if *end == UNWANTED { 0 } else { piece.len };
            piece.to = *end;
        }
        // Each thread has a part of the text, and takes from every piece what falls inside that.
        let share = threads::share(text.len(), threads);
        threads::map(threads, text.chunks_mut(share).zip((0..).step_by(share)), |(part, first)| {
            let mut spool = spool;
            for &Piece { to, len } in &self.0 {
                let piece = spool.split_off(..len).expect("the pieces came from this spool");
                let (start, end) = (to.max(first), to.saturating_add(len).min(first + part.len()));
                if start < end {
                    part[start - first..end - first].copy_from_slice(&piece[start - to..end - to]);
                }
            }
        });
    }
}
