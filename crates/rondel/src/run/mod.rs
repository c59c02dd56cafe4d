//! A training run: a [`Plan`] over packed sources, less what it holds out, skips and excludes.
//!
//! **Rule.** A [`Holdout`] chooses documents, and each side packs the other's as empty. A skipped
//! turn reads nothing, and all others keep their numbers. An excluded document keeps its place in
//! its rows. A source has *left unread* the pieces in the rows that its epoch under way has not
//! reached, without those of excluded documents.
//!
//! **Invariant.** No token is on both sides of a holdout, and none that a run has read in its epoch
//! under way is among those that it has left unread.
//!
//! **Cost.** For a source of `n` documents, O(n) to hold some out or to find what is unread. With
//! `s` skips, O(log s) to step over them.
//!
//! ```
//! use rondel::mix::plan::Options;
//! use rondel::pack::{Method, Packing, Piece};
//! use rondel::run::{Run, Skips, Source};
//! use rondel::{Mix, Plan, Weights};
//!
//! let packing = Packing::new([10, 2], 4, Method::Concatenate)?;
//! let plan = Plan::new(Mix::new(&Weights::from_integers(&[1])?), vec![3], Options::default())?;
//! let run = Run::new(plan, Skips::default(), vec![Some(Source { packing, excluded: vec![1] })])?;
//! assert_eq!(run.unread(0, 1)?.pieces(), [Piece { document: 0, tokens: 4..10 }]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod holdout;
mod layout;
mod skips;
mod state;

pub use error::Error;
pub use holdout::Holdout;
pub use layout::{Layout, Selection};
pub use skips::Skips;
pub use state::{Identity, State};

use crate::Plan;
use crate::pack::{Packing, Parts, Piece};

/// A source whose items are the rows of a packing.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its rows.
    pub packing: Packing,
    /// The documents whose tokens become padding.
    pub excluded: Vec<u64>,
}

/// Says which pieces of which documents each turn reads.
#[derive(Clone, Debug)]
pub struct Run {
    plan: Plan,
    skips: Skips,
    /// `None` where a source is not packed. Each one's exclusions are sorted.
    sources: Vec<Option<Source>>,
}

impl Run {
    /// `sources` has `None` for one that is not packed. Fails unless they have the plan's sizes, or
    /// if a skipped turn or an excluded document does not exist.
    pub fn new(plan: Plan, skips: Skips, mut sources: Vec<Option<Source>>) -> Result<Self, Error> {
        let fits = |(source, &size): (&Option<Source>, &u64)| {
            source.as_ref().is_none_or(|source| source.packing.len() == size)
        };
        if sources.len() != plan.sizes().len() || !sources.iter().zip(plan.sizes()).all(fits) {
            return Err(Error::OtherSources);
        }
        if let Some(turns) = skips.ranges().last().filter(|it| u128::from(it.end) > plan.length()) {
            return Err(Error::SkipsPastTheEnd { turns: turns.clone(), length: plan.length() });
        }
        for (source, name) in sources.iter_mut().zip(plan.mix().names()) {
            if let Some(Source { packing, excluded }) = source {
                excluded.sort_unstable();
                excluded.last().map_or(Ok(()), |&last| check_document(name, last, packing))?;
            }
        }
        Ok(Self { plan, skips, sources })
    }

    /// Its plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The turns that it steps over.
    pub fn skips(&self) -> &Skips {
        &self.skips
    }

    /// A turn's source and pieces. `None` if it is skipped, past the end, or not of a packed source.
    pub fn pieces(&self, turn: u64) -> Option<(usize, Vec<Piece>)> {
        let sample = self.plan.get(turn).filter(|_| !self.skips.contains(turn))?;
        Some((sample.source, self.sources[sample.source].as_ref()?.packing.row(sample.item)?))
    }

    /// Every turn that reads a piece of a document, in order. Fails if there is no such document.
    ///
    /// In a source that is not packed, the documents are the items.
    pub fn turns_of(&self, source: usize, document: u64) -> Result<Vec<u64>, Error> {
        let mut items = vec![document];
        if let Some(Some(Source { packing, .. })) = self.sources.get(source) {
            check_document(&self.plan.mix().names()[source], document, packing)?;
            items = packing.rows_of(document).into_iter().flatten().collect();
        }
        let mut turns = Vec::new();
        for item in items {
            for turn in self.plan.turns_of(source, item)?.filter(|&it| !self.skips.contains(it)) {
                crate::memory::grow(&mut turns, 1).map_err(crate::pack::Error::from)?;
                turns.push(turn);
            }
        }
        turns.sort_unstable();
        // Two parts of a document may share a row.
        turns.dedup();
        Ok(turns)
    }

    /// How many of the first `turns` turns each source takes, without the skipped ones.
    pub fn counts(&self, turns: u64) -> Result<Vec<u64>, Error> {
        let mut counts = self.plan.counts(turns)?;
        for skipped in self.skips.before(turns) {
            let (from, to) = (self.plan.counts(skipped.start)?, self.plan.counts(skipped.end)?);
            counts
                .iter_mut()
                .zip(from.iter().zip(to))
                .for_each(|(count, (from, to))| *count -= to - from);
        }
        Ok(counts)
    }

    /// The tokens that each packed source gives in the first `turns` turns, if each of its rows is
    /// as full as their mean. That is exact for whole epochs.
    pub fn trained(&self, turns: u64) -> Result<Vec<Option<u128>>, Error> {
        let tokens = |(count, source): (u64, &Option<Source>)| {
            let packing = &source.as_ref()?.packing;
            Some(
                u128::from(count) * u128::from(packing.tokens()) / u128::from(packing.len().max(1)),
            )
        };
        Ok(self.counts(turns)?.into_iter().zip(&self.sources).map(tokens).collect())
    }

    /// What a source has left unread after `turns` turns. Fails past the end, or unless it is packed.
    pub fn unread(&self, source: usize, turns: u64) -> Result<Parts, Error> {
        let Source { packing, excluded } = self
            .sources
            .get(source)
            .and_then(Option::as_ref)
            .ok_or(Error::NotPacked { index: source })?;
        let kept = |document| excluded.binary_search(&document).is_err();
        Ok(packing.parts_in(self.plan.left(source, turns)?, kept)?)
    }
}

fn check_document(name: &str, document: u64, packing: &Packing) -> Result<(), Error> {
    match packing.documents() {
        documents if document < documents => Ok(()),
        documents => Err(Error::NoDocument { name: name.into(), document, documents }),
    }
}
