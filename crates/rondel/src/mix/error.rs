//! Why a mix cannot be built, or a question about it answered.

/// Why a mix cannot be built, or a question about it answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A list does not have one entry for each source.
    #[error("there are {sources} sources but {given} {what}; expected one for each source")]
    Length {
        /// What the list holds, such as "weights".
        what: &'static str,
        /// The list's length.
        given: usize,
        /// The number of sources.
        sources: usize,
    },
    /// A weight cannot be matched to a source by its name.
    #[error("the name {name:?} is used twice, so it does not identify a source")]
    RepeatedName {
        /// That name.
        name: String,
    },
    /// The mix would be larger than is supported.
    #[error("the mix would have more than {limit} {what}")]
    TooLarge {
        /// What there is too much of, such as "phases".
        what: &'static str,
        /// How much is allowed.
        limit: usize,
    },
    /// A batch would run past turn 2⁶⁴ − 1.
    #[error("{len} turns from turn {start} would pass the last turn, {}", u64::MAX)]
    PastTheEnd {
        /// The batch's first turn.
        start: u64,
        /// Its length.
        len: usize,
    },
    /// A ramp runs backwards, or has no steps.
    #[error(
        "a ramp from turn {start} to {stop} has {steps} steps; expected it to run forwards, in at least one"
    )]
    Ramp {
        /// Its first turn.
        start: u64,
        /// The turn after its last.
        stop: u64,
        /// Its phases.
        steps: u64,
    },
    /// Phases are to be taken from a mix that this one did not come from.
    #[error("the earlier mix has other sources")]
    OtherSources,
}
