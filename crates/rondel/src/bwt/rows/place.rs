//! Three names for a row. They are one type, so that vectors can hold them, but do not mix.

/// A rotation's number in sorted order.
pub type Row = u64;

/// A table's own name for a row. Places rise with rows, and for most tables are just the rows.
pub type Place = u64;

/// Where a step arrives. It becomes a place once it is *settled*, which may need a load from memory.
pub type Landing = u64;

/// A bit that a table may set in the place of a stop, to say how it was reached.
pub const TAG: Place = 1 << 63;
