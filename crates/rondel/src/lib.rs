//! Exact, fast algorithms for things that take turns.
//!
//! Each algorithm is defined by a slow rule, which [`naive`] acts out step by step,
//! and gives the same answer without acting it out.
//!
//! | Question | Answer |
//! |---|---|
//! | Who takes turn `n`, among workers of different speeds or weights? | [`Schedule`] |
//! | The same, keeping every source within two turns of its share? | [`Mix`] |
//! | Which item of which data set does that turn read, with epochs and a shuffle? | [`Plan`] |
//! | Which pieces of which documents fill row `n`? | [`pack`], [`tokens`] |
//! | What does a training run hold out, skip and leave unread, and may it resume? | [`run`] |
//! | Who leaves a rotating, decaying queue next? | [`Queue`] |
//! | Which text has these sorted rotations, and which sequences are in this index? | [`bwt`] |
//!
//! ```
//! use rondel::{Mix, Turn, Weights};
//!
//! let mix = Mix::new(&Weights::parse(["0.67", "0.15", "0.18"])?);
//! assert_eq!(mix.counts(1_000_000_000_000), [670_000_000_000, 150_000_000_000, 180_000_000_000]);
//! assert_eq!(mix.turn(1_000_000_000_000), Turn { source: 0, position: 670_000_000_000 });
//! # Ok::<(), rondel::weights::Error>(())
//! ```
//!
//! Indices, turns and positions count from 0.
//!
//! # Features
//!
//! - `encode` (default): the forward Burrows–Wheeler transform. It needs a C compiler.
//! - `serde`: saving and loading a [`Mix`] or a [`Plan`].
//! - `recipe`: reading a run's recipe, from YAML or JSON.

pub mod bwt;
mod cpu;
pub mod digest;
mod memory;
pub mod mix;
pub mod naive;
mod npy;
pub mod number;
pub mod pack;
pub mod queue;
#[cfg(feature = "recipe")]
pub mod recipe;
pub mod run;
pub mod schedule;
mod shuffle;
pub mod tokens;
#[cfg(feature = "recipe")]
pub mod tree;
pub mod weights;

pub use mix::Mix;
pub use mix::plan::Plan;
pub use number::Number;
pub use queue::Queue;
pub use schedule::{Rule, Schedule};
pub use weights::Weights;

/// Bytes that several owners may share, such as those of a mapped file.
pub type Bytes = std::sync::Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Who takes a turn of a [`Schedule`] or a [`Mix`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    /// The source's index.
    pub source: usize,
    /// How many turns that source took before this one.
    pub position: u64,
}

/// The readme's examples run as tests.
#[cfg(all(doctest, feature = "encode"))]
#[doc = include_str!("../README.md")]
struct Readme;
