//! Three ways to name a row. Each is one word, so that vectors can hold them.

use bytemuck::{Pod, Zeroable};

/// A rotation's number in sorted order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row(pub u64);

/// A table's own name for a row. Places rise with rows, and for most tables are just the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Place(pub u64);

/// Where a step arrives. It becomes a place once it is *settled*, which may need a load from memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Landing(pub u64);

impl From<Place> for Landing {
    /// Settling it gives the place again.
    fn from(place: Place) -> Self {
        Self(place.0)
    }
}
