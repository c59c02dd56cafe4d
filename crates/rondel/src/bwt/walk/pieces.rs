//! Keeps what the walks read, and puts it in the order of the text.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;

use super::Stops;
use super::lanes::{self, Fragment};
use crate::bwt::rows::Rows;
use crate::bwt::{Error, memory, threads};

/// Walks that a thread claims at once, so that short strings do not contend for them.
const CLAIM: usize = 16;

/// Each walk's length, and the cut at which it stopped, or 0 if that was a root.
#[derive(Default)]
pub struct Lengths(pub Vec<[usize; 2]>);

impl Lengths {
    pub fn new(walks: usize) -> Result<Self, Error> {
        Ok(Self(memory::zeros(walks)?))
    }

    pub fn add(&mut self, fragments: &[Fragment], stops: &Stops) {
        for Fragment { walk, symbols, stop } in fragments {
            let [len, cut] = &mut self.0[*walk];
            *len += symbols.len();
            *cut = stop.and_then(|stop| stops.cut_at(stop)).unwrap_or(0);
        }
    }
}

/// Which walk each piece of a spool belongs to, and its length, in the order of the spool.
#[derive(Default)]
pub struct Pieces(Vec<(usize, usize)>);

impl Pieces {
    /// Copies a round's fragments to the start of `spool`, and returns the rest of that.
    pub fn add<'a, S: Pod>(
        &mut self,
        symbols: &[S],
        fragments: &[Fragment],
        mut spool: &'a mut [S],
    ) -> Result<&'a mut [S], Error> {
        memory::grow(&mut self.0, fragments.len())?;
        for fragment in fragments {
            let piece =
                spool.split_off_mut(..fragment.symbols.len()).expect("no row is read twice");
            piece.copy_from_slice(&symbols[fragment.symbols.clone()]);
            self.0.push((fragment.walk, piece.len()));
        }
        Ok(spool)
    }

    /// Copies each piece into `text`. `ends` says where each walk's symbols end, if they are
    /// wanted, and is left with where they start.
    pub fn place<S: Pod>(self, mut spool: &[S], ends: &mut [usize], text: &mut [S]) {
        for (walk, len) in self.0 {
            let piece = spool.split_off(..len).expect("the pieces came from this spool");
            if ends[walk] != UNWANTED {
                ends[walk] -= len;
                text[ends[walk]..][..len].copy_from_slice(piece);
            }
        }
    }
}

/// In place of the end of a walk that is no part of the text.
pub const UNWANTED: usize = usize::MAX;

/// Does walks `0..walks` on several threads. `start` gives a walk's place, if it has one, and `take`
/// sees the rounds one at a time.
pub fn share<R: Rows, E: Send>(
    rows: &R,
    stops: &Stops,
    (walks, threads): (usize, usize),
    start: impl Fn(usize) -> Option<u64> + Sync,
    take: impl FnMut(&[R::Symbol], &[Fragment]) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (claimed, take) = (AtomicUsize::new(0), Mutex::new(take));
    let work = |_| {
        let claims = std::iter::repeat_with(|| claimed.fetch_add(CLAIM, Relaxed));
        let mine = claims.flat_map(|first| first..first + CLAIM).take_while(|&walk| walk < walks);
        let starts = &mut mine.filter_map(|walk| Some((walk, start(walk)?))).fuse();
        lanes::walk(rows, stops, starts, &mut |symbols, fragments| {
            take.lock().expect("taking a round does not panic")(symbols, fragments)
        })
    };
    threads::map(threads, 0..threads, work).into_iter().collect()
}
