//! What a walk asks of any kind of rows.

use bytemuck::Pod;

use super::{Landing, Place, Row, Stops};

/// Owns the memory of some rows.
pub trait Table: Sync {
    type Symbol: Pod + PartialEq + Send + Sync;

    fn rows(&self) -> impl Rows<Symbol = Self::Symbol>;
}

/// A move to the row before.
#[derive(Clone, Copy)]
pub struct Step<T> {
    pub landing: Landing,
    /// What comes before the old row's rotation in the text.
    pub read: T,
}

/// A permutation of the rows, with a symbol for each. It is a view, small enough for registers.
///
/// **Invariant.** Whatever the column, every step lands on a row, and no two land on the same one
/// unless they read markers. So every walk comes to a stop.
pub trait Rows: Copy + Sync {
    type Symbol: Pod;
    /// One symbol, or an array of them in the order of the text.
    type Read: Pod;

    /// How many walks each thread keeps going, to hide their cache misses (`bench/run bwt`).
    const LANES: usize;

    /// How many lanes go one by one, after `advance_quickly` has stopped, before it is tried again.
    const SLOWLY: usize = usize::MAX;

    /// How many lanes late a prefetch is issued. If a link takes long to work out, the prefetch would
    /// wait for it, and hold up those behind.
    const LAG: usize = 0;

    /// A bound above every place.
    fn places(&self) -> Place;

    /// Whether a number below that bound is the place of a row.
    fn has(&self, _place: Place) -> bool {
        true
    }

    /// The row after the last has a place too.
    fn place(&self, row: Row) -> Place {
        row
    }

    /// A step that reads a marker may land on any root.
    fn step(&self, place: Place) -> Step<Self::Read>;

    /// Starts loading what the step from a landing will need.
    fn prefetch(&self, landing: Landing);

    /// It may need that load, so it is asked a round later.
    #[inline(always)]
    fn settle(&self, landing: Landing) -> Place {
        landing
    }

    /// Takes a step in some of the first lanes, none of them at a stop, if it has a faster way than
    /// one by one, and says how many.
    #[inline(always)]
    fn advance_quickly(&self, _: &Stops, _: Front<Self::Read>) -> usize {
        0
    }

    /// How many symbols at the front of the step that ended at `place` are only filling.
    fn filling(&self, _place: Place) -> usize {
        0
    }

    /// The last symbol of a row, which is its entry in the column.
    #[inline(always)]
    fn symbol(&self, place: Place) -> Self::Symbol {
        *bytemuck::cast_slice(&[self.step(place).read]).last().expect("a step reads a symbol")
    }
}

/// Some lanes that are about to take a step.
pub struct Front<'a, T> {
    /// Where each has landed.
    pub landings: &'a mut [Landing],
    /// Lane `i` writes what it reads to `slots[i · strip]`.
    pub slots: &'a mut [T],
    pub strip: usize,
}
