//! Chooses the kind of rows, for a column or an index alike, and builds a column's.

mod bytes;
mod choice;
mod symbols;

pub use bytes::compact;
pub use choice::Profile;
#[cfg(test)]
pub use symbols::links;
pub use symbols::{Built, Scratch, linked};
