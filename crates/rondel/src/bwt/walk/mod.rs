//! Follows the links of any [`Table`](super::rows::Table), many at a time.
//!
//! Plainly: start at the row where a string ends, and follow links until its marker. But each link
//! is a cache miss that waits for the last. So the chain is cut, and the parts are walked at once:
//!
//! 1. A *walk* begins at a *root*, where a string ends, or at a *cut*, which is a pseudo-random row.
//!    It ends at the next of either. The links are a permutation, whatever the column, so every walk
//!    ends and no two share a row.
//! 2. [`lanes`]: each thread keeps dozens of walks going in lockstep, so their misses overlap.
//! 3. [`pieces`]: their symbols are spooled as they come. Once it is known which walk comes before
//!    which, and how long each is, the pieces are copied to their positions.
//!
//! [`text`] does all that for a whole column. [`legs`] is for walks whose ends are known beforehand.

pub mod lanes;
pub mod legs;
pub mod pieces;
pub mod text;
mod walker;

pub use walker::Walker;
