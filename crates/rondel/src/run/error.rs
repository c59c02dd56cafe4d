//! Why a run cannot be built, asked or resumed.

use std::ops::Range;

use crate::mix::plan;
use crate::pack;

/// Why a run cannot be built, asked or resumed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Its plan refuses.
    #[error(transparent)]
    Plan(#[from] plan::Error),
    /// Documents cannot be packed.
    #[error(transparent)]
    Pack(#[from] pack::Error),
    /// A text is no holdout.
    #[error("holdout is {text:?}; expected a share such as 1%, or a number of documents")]
    Holdout {
        /// That text.
        text: String,
    },
    /// More documents are to be held out than there are.
    #[error("holdout is {wanted}, but there are only {documents} documents")]
    TooFewDocuments {
        /// How many are to be held out.
        wanted: u64,
        /// How many there are.
        documents: u64,
    },
    /// A skip runs backwards, or has no turn.
    #[error("the skip {turns:?} has no turn; expected its end to be after its start")]
    EmptySkip {
        /// That skip.
        turns: Range<u64>,
    },
    /// A skip has turns that the plan does not.
    #[error("the skip {turns:?} goes past the end of the run, which has {length} turns")]
    SkipsPastTheEnd {
        /// That skip.
        turns: Range<u64>,
        /// The turns that there are.
        length: u128,
    },
    /// There is no such document.
    #[error("source '{name}' has no document {document}; it has {documents}, numbered from 0")]
    NoDocument {
        /// The source's name.
        name: String,
        /// The document's number.
        document: u64,
        /// How many there are.
        documents: u64,
    },
    /// The sources are not those that the plan was made for.
    #[error("the sources do not have the plan's sizes")]
    OtherSources,
    /// The question is about documents, and the source has only items.
    #[error("source {index} is not packed")]
    NotPacked {
        /// The source's index.
        index: usize,
    },
}
