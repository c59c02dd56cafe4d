//! The three rules that say when a source is due.

use std::fmt;

/// Where in each of its periods a source takes its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// At the start (δ = 0), so every source gets a turn before any gets two.
    Adams,
    /// In the middle (δ = ½), which favours neither large nor small. Also called Webster.
    SainteLague,
    /// At the end (δ = 1), which favours large sources. Also called Jefferson.
    DHondt,
}

impl Rule {
    /// Twice δ.
    pub(super) fn halves(self) -> u128 {
        match self {
            Self::Adams => 0,
            Self::SainteLague => 1,
            Self::DHondt => 2,
        }
    }
}

/// Writes `adams`, `sainte-lague` or `dhondt`.
impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Adams => "adams",
            Self::SainteLague => "sainte-lague",
            Self::DHondt => "dhondt",
        })
    }
}
