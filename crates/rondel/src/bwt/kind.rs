//! The kinds of rows.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// 8 bytes for each run of equal symbols.
    Runs,
    /// ½ byte a row, for a column that is nearly all four symbols.
    Packed,
    /// A little over a byte a row, for bytes of which few different ones stand together.
    Lines,
    /// 4 bytes a row, for any column.
    Links,
    /// An `.fmd` as it lies, with no table.
    Fmd,
}

impl Kind {
    /// From the best, where each suits, to the worst.
    pub const ALL: [Self; 5] = [Self::Runs, Self::Packed, Self::Lines, Self::Links, Self::Fmd];

    /// The kind with this name, in any case. Panics if there is none.
    pub fn named(name: &str) -> Self {
        let is_named = |kind: &Self| format!("{kind:?}").eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_named).expect("a kind of rows has that name")
    }
}
