//! What a walk asks of any kind of rows.

use bytemuck::{Pod, Zeroable};

use super::{Landing, Place, Row, Stops};
use crate::bwt::format::Fault;

/// Owns the memory of some rows.
pub trait Table: Sync {
    type Symbol: Pod + PartialEq + Send + Sync;

    fn rows(&self) -> impl Rows<Symbol = Self::Symbol>;
}

/// A move to the row before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<S> {
    pub landing: Landing,
    /// What comes before the old row's rotation in the text.
    pub symbol: S,
}

/// A permutation of the rows, with a symbol for each. It is a view, small enough for registers.
///
/// **Invariant.** Whatever the column, every step lands on a row, and no two land on the same one
/// unless they read markers. So every walk comes to a stop, or else `check` comes to fail.
pub trait Rows: Copy + Sync {
    type Symbol: Pod;

    /// How many walks each thread keeps going, to hide their cache misses.
    const LANES: usize;

    /// The bits of a symbol's `code`.
    const BITS: u32 = 8 * size_of::<Self::Symbol>() as u32;

    /// A bound above every place.
    fn places(&self) -> Place;

    /// Whether something below that bound is the place of a row.
    fn has(&self, _: Place) -> bool {
        true
    }

    /// The row after the last has a place too.
    fn place(&self, row: Row) -> Place {
        Place(row.0)
    }

    /// A step that reads a marker may land on any root.
    fn step(&self, place: Place) -> Step<Self::Symbol>;

    /// Starts loading what the step from a landing will need. Any number is harmless.
    fn prefetch(&self, landing: Landing);

    /// Once that has come, starts loading whatever it leads to.
    #[inline(always)]
    fn prefetch_more(&self, _: Landing) {}

    /// Asks for it again, just before the step. That pays where the rows outgrow the cache.
    #[inline(always)]
    fn recall(&self, _: Landing) {}

    /// It may need what was prefetched, so it is asked a round later.
    #[inline(always)]
    fn settle(&self, landing: Landing) -> Place {
        Place(landing.0)
    }

    /// How a spool keeps a symbol. `None` if it is *rare*, and goes in a list instead.
    #[inline(always)]
    fn code(&self, symbol: Self::Symbol) -> Option<u64> {
        let mut bytes = [0; 8];
        bytes[..size_of_val(&symbol)].copy_from_slice(bytemuck::bytes_of(&symbol));
        Some(u64::from_le_bytes(bytes))
    }

    /// The symbol of each code, if codes have two bits.
    fn letters(&self) -> Option<[u8; 4]> {
        None
    }

    /// Steps some of a group's first lanes, if it has a faster way than one by one, and says how many.
    #[inline(always)]
    fn advance(&self, _: &Stops, _: &mut Group) -> usize {
        0
    }

    /// Completes the steps that `advance` left `pending`, once their loads have had some time.
    #[inline(always)]
    fn finish(&self, _: &mut Group) {}

    /// Fails if the rows have proved to be damaged, when a walk has taken so many more `steps`.
    /// Every walk asks now and then, and at its end.
    fn check(&self, _steps: u64) -> Result<(), Fault> {
        Ok(())
    }
}

/// The lanes in a [`Group`].
pub const GROUP: usize = 64;

/// Some lanes that take their steps together.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Group {
    /// Where each has landed.
    pub landings: [Landing; GROUP],
    /// The codes that each has read. The latest is in the lowest bits.
    pub words: [u64; GROUP],
    /// Where the latest step was from, for the lanes that are `left`.
    pub places: [Place; GROUP],
    /// How many lanes are busy.
    pub len: usize,
    /// A bit for each lane that was at a stop, or at a rare symbol. Its word has moved on, but its
    /// latest code and its landing are nonsense.
    pub left: u64,
    /// A bit for each lane whose step is only half done. Its latest code is 0 so far.
    pub pending: u64,
}
