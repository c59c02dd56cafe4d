//! Which walks to do, and why they may not get done.

use std::sync::atomic::AtomicU64;

use crate::bwt::format::Fault;
use crate::bwt::rows::{Place, Stops};
use crate::memory::Exhausted;

/// A walk's number, and where it begins.
#[derive(Clone, Copy)]
pub struct Start {
    pub walk: usize,
    pub place: Place,
}

pub struct Job<'a> {
    pub stops: &'a Stops,
    /// Above the number of every walk.
    pub walks: usize,
    /// The walk to begin `n`th, for each `n` below that, unless there is none.
    pub start: &'a (dyn Fn(usize) -> Option<Start> + Sync),
    pub threads: usize,
    /// About how many bytes a lane writes in a round.
    pub strip: usize,
    /// A thread gives up once its rounds have had room for so many steps: either the walks are too
    /// long to hold, or most lanes are idle.
    pub patience: u64,
    /// Counts the steps, for another thread to see.
    pub progress: &'a AtomicU64,
}

pub enum Halt {
    Memory(Exhausted),
    Damage(Fault),
    GaveUp,
}

impl From<Exhausted> for Halt {
    fn from(exhausted: Exhausted) -> Self {
        Self::Memory(exhausted)
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Damage(fault)
    }
}
