//! Follows the links of any [`Table`](super::rows::Table), many at a time.
//!
//! Plainly: start at the row where a string ends, and follow links until its marker. But each link
//! is a cache miss that waits for the last. So the chain is cut, and the parts are walked at once:
//!
//! 1. A *walk* begins at a *root*, where a string ends, or at a *cut*, which is a pseudo-random row.
//!    It ends at the next of either. The links are a permutation, whatever the column, so every walk
//!    ends and no two share a row.
//! 2. [`lanes`]: each thread keeps many walks going in lockstep, so their misses overlap. They write
//!    what they read straight into a [`spool`].
//! 3. A [`ledger`] notes where each walk's symbols lie, and at which cut it stopped.
//! 4. That puts the walks in order. A [`Text`] then reads any part of itself out of the spool.
//!
//! [`legs`] is for walks whose ends are known beforehand.

mod job;
mod lanes;
mod ledger;
pub mod legs;
mod spool;
mod text;
mod walker;

pub use job::{Halt, Job, Start};
pub use ledger::{Measure, Walked};
pub use text::Text;
pub use walker::Walker;
