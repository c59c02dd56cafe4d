//! Blends sources by weight, keeping each within two turns of its share, starting anywhere.
//!
//! **Rule.** Build a Huffman tree over the positive weights. Of a node's first `t` turns,
//! its first child takes `t · p`, rounded half up, where `p` is that child's share of the
//! node's weight, and the other child takes the rest. Ties are settled as
//! [`naive::mix`](crate::naive::mix) shows. A later *phase* has its own tree, which it reads
//! at the absolute turn, while each source's positions carry on from where they were.
//!
//! **Invariant.** A source's positions are 0, 1, 2, … with none repeated or skipped. In the
//! first phase its count stays less than 1.68 from its share: each level adds at most ½,
//! scaled by the source's part of that subtree, and subtree weights grow at least like the
//! Fibonacci numbers, whose reciprocals sum to 3.36. Within a later phase the bound doubles.
//!
//! **Cost.** For `k` sources: O(k log k) to build a phase and O(k) memory for it. A turn
//! costs its source's depth `d`, which is under `log₂ k + 1` on average and never over 91.
//!
//! ```
//! use rondel::{Mix, Weights};
//!
//! let mix = Mix::new(&Weights::from_integers(&[3, 1])?);
//! assert!(mix.iter_from(0).map(|turn| turn.source).take(4).eq([0, 0, 1, 0]));
//!
//! let mix = mix.then(100, &Weights::from_integers(&[0, 1, 1])?)?;
//! assert_eq!(mix.counts(200), [75, 75, 50]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod error;
mod names;
mod node;
mod phase;
pub mod plan;
mod ramp;
#[cfg(feature = "serde")]
mod saved;
mod tree;

use std::sync::Arc;

use foldhash::HashSet;

pub use crate::shuffle::block_of;
use crate::weights::MAX_SOURCES;
use crate::{Turn, Weights};
pub use error::Error;
pub use names::{Matched, match_names};
use phase::{Phase, last_where};

const MAX_PHASES: usize = 100_000;
/// The most sources in all phases together. Each takes 84 bytes.
const MAX_WEIGHTS: usize = 100_000_000;

/// An order of 2⁶⁴ turns among named sources, whose weights may change along the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mix {
    names: Arc<Vec<String>>,
    /// In order of their starts, the first at turn 0 and the last with every source.
    phases: Vec<Arc<Phase>>,
}

impl Mix {
    /// Mixes sources that are named by their indices. O(k log k).
    pub fn new(weights: &Weights) -> Self {
        let names = (0..weights.as_slice().len()).map(|index| index.to_string());
        Self::first(names.collect(), weights)
    }

    /// Mixes named sources. O(k log k). Fails unless there is a name for each weight.
    pub fn named(
        names: impl IntoIterator<Item = impl Into<String>>,
        weights: &Weights,
    ) -> Result<Self, Error> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        check_len("names", names.len(), weights.as_slice().len())?;
        Ok(Self::first(names, weights))
    }

    fn first(names: Vec<String>, weights: &Weights) -> Self {
        let mut mix = Self { names: Arc::new(names), phases: Vec::new() };
        mix.push(0, weights.as_slice().to_vec());
        mix
    }

    /// The mix that has new weights from `turn` on. O(k log k), plus O(1) for each phase.
    ///
    /// Earlier turns stay as they are. Phases that start at or after `turn` are dropped,
    /// though every source keeps its index. Further weights add sources, which are named by
    /// their indices, with `_` appended while another source has that name.
    ///
    /// Fails if there are fewer weights than sources, or past 100,000 phases or 10⁸ weights
    /// in all phases together.
    pub fn then(&self, turn: u64, weights: &Weights) -> Result<Self, Error> {
        let (known, given) = (self.names.len(), weights.as_slice().len());
        check_len("weights", given, given.max(known))?;
        self.changed(turn, self.new_names(given), weights.as_slice().to_vec())
    }

    /// Names for the sources that would bring their number up to `sources`.
    fn new_names(&self, sources: usize) -> Vec<String> {
        if sources <= self.names.len() {
            return Vec::new();
        }
        let taken: HashSet<&String> = self.names.iter().collect();
        let name = |index: usize| {
            let mut name = index.to_string();
            while taken.contains(&name) {
                name.push('_');
            }
            name
        };
        (self.names.len()..sources).map(name).collect()
    }

    /// Like [`then`](Self::then), with weights matched to sources by name, in any order.
    ///
    /// A new name adds a source, and a source left out gets weight 0. Also fails unless
    /// there is a name for each weight, and each stands for just one source.
    pub fn then_named(
        &self,
        turn: u64,
        names: impl IntoIterator<Item = impl Into<String>>,
        weights: &Weights,
    ) -> Result<Self, Error> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        check_len("names", names.len(), weights.as_slice().len())?;
        let Matched { places, unknown } = names::match_distinct(&self.names, &names)?;
        let weight = |place: Option<usize>| place.map_or(0, |place| weights.as_slice()[place]);
        let matched =
            places.into_iter().chain(unknown.iter().copied().map(Some)).map(weight).collect();
        self.changed(turn, unknown.into_iter().map(|place| names[place].clone()).collect(), matched)
    }

    fn changed(&self, turn: u64, added: Vec<String>, weights: Vec<u64>) -> Result<Self, Error> {
        let phases =
            self.phases[..self.phases.partition_point(|phase| phase.start < turn)].to_vec();
        check_size(phases.len() + 1, weights.len())?;
        let mut mix = Self { names: self.names.clone(), phases };
        if !added.is_empty() {
            Arc::make_mut(&mut mix.names).extend(added);
        }
        mix.push(turn, weights);
        Ok(mix)
    }

    /// Appends a phase that starts after the last, and has at least its sources.
    fn push(&mut self, start: u64, weights: Vec<u64>) {
        let sources = weights.len();
        let counts = self
            .phases
            .last()
            .map_or_else(|| vec![0; sources], |previous| previous.counts(start, sources));
        self.phases.push(Arc::new(Phase::new(start, weights, counts)));
    }

    /// The name of every source, in index order. O(1).
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each phase's first turn and whole weights, one for each source known by then.
    pub fn phases(&self) -> impl ExactSizeIterator<Item = (u64, &[u64])> {
        self.phases.iter().map(|phase| (phase.start, &phase.weights[..]))
    }

    /// The phase that `turn` is in, and those after it.
    fn phases_from(&self, turn: u64) -> &[Arc<Phase>] {
        &self.phases[self.phases.partition_point(|phase| phase.start <= turn) - 1..]
    }

    /// Who takes the given turn. O(d), after a binary search of the phases.
    pub fn turn(&self, turn: u64) -> Turn {
        self.phases_from(turn)[0].turn(turn)
    }

    /// How many of the first `turns` turns each source takes. O(k).
    pub fn counts(&self, turns: u64) -> Vec<u64> {
        self.phases_from(turns)[0].counts(turns, self.names.len())
    }

    /// Writes the source and position of each turn from `start` on. O(d) a turn, and
    /// several times as fast as asking for each.
    ///
    /// Fails if the slices differ in length or reach past turn 2⁶⁴ − 1.
    pub fn fill(
        &self,
        start: u64,
        sources: &mut [u32],
        positions: &mut [u64],
    ) -> Result<(), Error> {
        let len = sources.len();
        check_len("positions", positions.len(), len)?;
        start.checked_add(len.saturating_sub(1) as u64).ok_or(Error::PastTheEnd { start, len })?;
        let mut done = 0;
        while done < len {
            let turn = start + done as u64;
            let phases = self.phases_from(turn);
            let end =
                phases.get(1).map_or(len, |next| (next.start - start).min(len as u64) as usize);
            let Phase { tree, shifts, .. } = &*phases[0];
            tree.fill(turn, shifts, &mut sources[done..end], &mut positions[done..end]);
            done = end;
        }
        Ok(())
    }

    /// Every turn from `start` to 2⁶⁴ − 1. O(d) a turn, in constant memory.
    pub fn iter_from(&self, start: u64) -> impl Iterator<Item = Turn> + Send + use<> {
        const BATCH: usize = 1024;
        let mix = self.clone();
        (start..=u64::MAX).step_by(BATCH).flat_map(move |first| {
            let len = (u64::MAX - first).min(BATCH as u64 - 1) as usize + 1;
            let (mut sources, mut positions) = (vec![0; len], vec![0; len]);
            mix.fill(first, &mut sources, &mut positions).expect("the batch ends by the last turn");
            let turn = |(source, position)| Turn { source: source as usize, position };
            sources.into_iter().zip(positions).map(turn)
        })
    }

    /// The first turn that would need more of a source than `sizes` says it has, which is
    /// also the number of turns that can be served. `None` if all 2⁶⁴ can. O(64 k).
    ///
    /// Fails unless there is a size for each source.
    pub fn until_exhausted(&self, sizes: &[u64]) -> Result<Option<u64>, Error> {
        check_len("sizes", sizes.len(), self.names.len())?;
        let fits = |turns| self.counts(turns).iter().zip(sizes).all(|(count, size)| count <= size);
        let turns = last_where(0, u64::MAX, fits);
        let Turn { source, position } = self.turn(turns);
        Ok((position >= sizes[source]).then_some(turns))
    }

    /// How many turns it takes until each source that ever has a weight has given as many as `sizes`
    /// says it has. `None` if 2⁶⁴ − 1 are not enough. O(k) for each phase, and O(64 k).
    ///
    /// Fails unless there is a size for each source.
    pub fn until_covered(&self, sizes: &[u64]) -> Result<Option<u64>, Error> {
        check_len("sizes", sizes.len(), self.names.len())?;
        let mut wanted = vec![0; sizes.len()];
        for (source, _) in self
            .phases()
            .flat_map(|(_, weights)| weights.iter().enumerate())
            .filter(|&(_, &weight)| weight > 0)
        {
            wanted[source] = sizes[source];
        }
        let is_short =
            |turns| self.counts(turns).iter().zip(&wanted).any(|(count, size)| count < size);
        Ok(if is_short(0) { last_where(0, u64::MAX, is_short).checked_add(1) } else { Some(0) })
    }
}

fn check_len(what: &'static str, given: usize, sources: usize) -> Result<(), Error> {
    if given == sources { Ok(()) } else { Err(Error::Length { what, given, sources }) }
}

fn check_size(phases: usize, sources: usize) -> Result<(), Error> {
    let limits = [
        ("sources", sources, MAX_SOURCES),
        ("phases", phases, MAX_PHASES),
        (
            "weights, counting every source in every phase",
            phases.saturating_mul(sources),
            MAX_WEIGHTS,
        ),
    ];
    match limits.into_iter().find(|&(_, size, limit)| size > limit) {
        Some((what, _, limit)) => Err(Error::TooLarge { what, limit }),
        None => Ok(()),
    }
}
