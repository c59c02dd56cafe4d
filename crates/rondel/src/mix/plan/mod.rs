//! Says which item each turn of a training run reads, and so holds all that a run needs to resume.
//!
//! **Rule.** A [`Mix`] gives a turn's source and position. Position `p` of a source of `n` items is
//! in epoch `⌊p / n⌋`, and reads item `p mod n`, or with a seed that item of the epoch's shuffle. A
//! source may have a limit. The plan ends just before one would pass it, unless the plan *drains*:
//! then that source drops out, and the plan ends when no source with a weight has anything left.
//!
//! **Invariant.** Each epoch reads each item once. A drain has the mix's own order for as long as
//! that passes no limit, and no change from some turn on alters the turns before it.
//!
//! **Cost.** For `k` sources: O(k log k) to build for each phase, and O(log k) a turn, or
//! O(log² k) while draining. Nothing depends on the number of turns or items.
//!
//! ```
//! use rondel::mix::plan::{Options, Sample};
//! use rondel::{Mix, Plan, Weights};
//!
//! let mut options = Options::default();
//! options.drain = true;
//! let plan = Plan::new(Mix::new(&Weights::from_integers(&[1, 1])?), vec![2, 5], options)?;
//! assert_eq!(plan.length(), 7);
//! assert_eq!(plan.get(6), Some(Sample { source: 1, epoch: 0, item: 4 }));
//! assert!(plan.turns_of(0, 1)?.eq([2]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod drain;
mod order;
mod resume;

use std::num::NonZeroU64;
use std::sync::Arc;

use super::{Mix, check_len};
use crate::shuffle::{Permutation, Shuffle, epoch_key};
use crate::{Number, Turn};
use order::{END, Order};

/// Why a plan cannot be built, or a question about it answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A list does not have one entry for each source.
    #[error(transparent)]
    Mix(#[from] super::Error),
    /// Two options exclude each other, or one needs another.
    #[error("{reason}")]
    Options {
        /// Which.
        reason: &'static str,
    },
    /// A source has no item to give, and the plan does not drain.
    #[error("source '{name}' is empty, but its weight is not 0")]
    Empty {
        /// Its name.
        name: String,
    },
    /// The length would take more of a source than its limit.
    #[error("length is {length}, but source '{name}' runs out after {turns} turns")]
    RunsOut {
        /// The length that was asked for.
        length: u128,
        /// That source's name.
        name: String,
        /// The turns that can be served.
        turns: u64,
    },
    /// More turns were asked for than there are.
    #[error("that takes {needed} turns, but the plan ends after {length}")]
    PastTheEnd {
        /// The turns that the question needs.
        needed: u128,
        /// The turns that there are.
        length: u128,
    },
    /// There is no such source or item.
    #[error("there is no {what} {given}; there are {count}, numbered from 0")]
    OutOfRange {
        /// "source" or "item".
        what: &'static str,
        /// Its number.
        given: u64,
        /// How many there are.
        count: u64,
    },
    /// Going on under another plan could repeat or skip items.
    #[error("cannot resume at turn {turn}: {reason}")]
    Resume {
        /// The first turn under the new plan.
        turn: u64,
        /// What has changed.
        reason: String,
    },
}

/// How many items each source may give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limits {
    /// Each of its items once.
    #[default]
    Once,
    /// So many, for each source.
    Items(Vec<u64>),
    /// Any number: a source that runs out starts a new epoch.
    Repeat,
}

impl Limits {
    /// `⌊epochs · size⌋` items of each source. Fails unless there are epochs for each size.
    pub fn epochs(epochs: &[Number], sizes: &[u64]) -> Result<Self, Error> {
        check_len("epochs", epochs.len(), sizes.len())?;
        Ok(Self::Items(
            epochs
                .iter()
                .zip(sizes)
                .map(|(epochs, &size)| epochs.times(size).unwrap_or(u64::MAX))
                .collect(),
        ))
    }
}

/// What a plan has besides its mix and its sizes. By default it reads in order, until a source ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Ends the plan sooner. At most 2⁶⁴.
    pub length: Option<u128>,
    /// How much of each source may be read.
    pub limits: Limits,
    /// Lets a source drop out at its limit, while the others keep their proportions.
    pub drain: bool,
    /// Shuffles each epoch of each source.
    pub seed: Option<u64>,
    /// With a seed, keeps runs of this many neighbouring items close together in the order.
    pub block: Option<NonZeroU64>,
}

/// What a turn of a [`Plan`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    /// The source's index.
    pub source: usize,
    /// How many times that source has been read through before.
    pub epoch: u64,
    /// The item's index in that source.
    pub item: u64,
}

/// A mix, with the sizes of its sources and the order in which each is read.
#[derive(Clone, Debug)]
pub struct Plan {
    mix: Mix,
    sizes: Vec<u64>,
    /// Its limits are never `Once`.
    options: Options,
    order: Arc<Order>,
    length: u128,
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        let options = |plan: &Self| Options { length: Some(plan.length), ..plan.options.clone() };
        (&self.mix, &self.sizes, options(self)) == (&other.mix, &other.sizes, options(other))
    }
}

impl Eq for Plan {}

impl Plan {
    /// Fails unless there is a size for each source, if the options do not fit together, if the
    /// length cannot be served, or if an empty source has a weight and the plan does not drain.
    pub fn new(mix: Mix, sizes: Vec<u64>, mut options: Options) -> Result<Self, Error> {
        check_len("sizes", sizes.len(), mix.names.len())?;
        if options.limits == Limits::Once {
            options.limits = Limits::Items(sizes.clone());
        }
        let refuse = |reason| Err(Error::Options { reason });
        if options.block.is_some() && options.seed.is_none() {
            return refuse("a block is part of a shuffle, so it needs a seed");
        }
        let is_empty = |(&weight, &size): (&u64, &u64)| weight > 0 && size == 0;
        let empty =
            mix.phases().find_map(|(_, weights)| weights.iter().zip(&sizes).position(is_empty));
        if let Some(source) = empty.filter(|_| !options.drain) {
            return Err(Error::Empty { name: mix.names[source].clone() });
        }

        let (order, exhausted) = match &mut options.limits {
            Limits::Items(limits) => {
                check_len("limits", limits.len(), sizes.len())?;
                limits
                    .iter_mut()
                    .zip(&sizes)
                    .filter(|&(_, &size)| size == 0)
                    .for_each(|(limit, _)| *limit = 0);
                if options.drain {
                    (Order::draining(&mix, limits), None)
                } else {
                    (Order::plain(&mix), mix.until_exhausted(limits)?)
                }
            }
            _ if options.drain => {
                return refuse("a source that repeats has no limit, so it cannot drain");
            }
            _ => (Order::plain(&mix), None),
        };
        let most = exhausted.map_or(order.end, u128::from);
        match (options.length.unwrap_or(most), exhausted) {
            (length, _) if length <= most => {
                Ok(Self { mix, sizes, options, order: Arc::new(order), length })
            }
            (length, Some(turns)) => Err(Error::RunsOut {
                length,
                name: mix.names[mix.turn(turns).source].clone(),
                turns,
            }),
            (needed, None) => Err(Error::PastTheEnd { needed, length: most }),
        }
    }

    /// The mix that it was built from.
    pub fn mix(&self) -> &Mix {
        &self.mix
    }

    /// How many items each source has.
    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    /// The options that it was built with. [`Limits::Once`] has become the sizes.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// How many turns it has, which is at most 2⁶⁴.
    pub fn length(&self) -> u128 {
        self.length
    }

    /// What a turn reads, or `None` past the end.
    #[inline]
    pub fn get(&self, turn: u64) -> Option<Sample> {
        let Turn { source, position } =
            (u128::from(turn) < self.length).then(|| self.order.turn(turn))?;
        let (epoch, place) = (position / self.sizes[source], position % self.sizes[source]);
        Some(Sample {
            source,
            epoch,
            item: self.shuffle(source, epoch).map_or(place, |shuffle| shuffle.item(place)),
        })
    }

    /// How many of the first `turns` turns each source takes. O(k). Fails past the end.
    pub fn counts(&self, turns: u64) -> Result<Vec<u64>, Error> {
        self.check_reach(turns.into())?;
        Ok(self.order.counts(turns))
    }

    /// Writes what each turn from `start` on reads, several times as fast as asking for each.
    ///
    /// Fails if the slices differ in length or reach past the end.
    pub fn fill(
        &self,
        start: u64,
        sources: &mut [u32],
        epochs: &mut [u64],
        items: &mut [u64],
    ) -> Result<(), Error> {
        /// Turns whose shuffles are worked out together, in the first-level cache.
        const TOGETHER: usize = 512;
        check_len("epochs", epochs.len(), sources.len())?;
        check_len("items", items.len(), sources.len())?;
        self.check_reach(u128::from(start) + sources.len() as u128)?;
        self.order.fill(start, sources, items);
        for ((&source, epoch), item) in sources.iter().zip(&mut *epochs).zip(&mut *items) {
            let size = self.sizes[source as usize];
            (*epoch, *item) = if *item < size { (0, *item) } else { (*item / size, *item % size) };
        }

        let Some(seed) = self.options.seed else { return Ok(()) };
        let batches =
            sources.chunks(TOGETHER).zip(epochs.chunks(TOGETHER)).zip(items.chunks_mut(TOGETHER));
        for ((sources, epochs), items) in batches {
            let key = |(&source, &epoch): (&u32, &u64)| {
                (epoch_key(seed, source as usize, epoch), self.sizes[source as usize])
            };
            let keys = sources.iter().zip(epochs).map(key);
            match self.options.block.map(NonZeroU64::get) {
                None => Permutation::apply_each(
                    keys.map(|(key, size)| Permutation::new(key, size)),
                    items,
                ),
                block => items.iter_mut().zip(keys).for_each(|(item, (key, size))| {
                    *item = Shuffle::new(key, size, block).item(*item)
                }),
            }
        }
        Ok(())
    }

    /// Every turn that reads an item, in order. O(64 log k) for each, with no scan.
    ///
    /// Fails if there is no such source or item.
    pub fn turns_of(&self, source: usize, item: u64) -> Result<impl Iterator<Item = u64>, Error> {
        let missing = |what, given, count| Error::OutOfRange { what, given, count };
        let &size = self.sizes.get(source).ok_or(missing(
            "source",
            source as u64,
            self.sizes.len() as u64,
        ))?;
        if item >= size {
            return Err(missing("item", item, size));
        }
        Ok((0..=u64::MAX).map_while(move |epoch| {
            let place = self.shuffle(source, epoch).map_or(item, |shuffle| shuffle.place(item));
            let position = epoch.checked_mul(size)?.checked_add(place)?;
            self.order
                .turn_of(Turn { source, position })
                .filter(|&turn| u128::from(turn) < self.length)
        }))
    }

    /// After how many turns each source has given its limit, or without one has been read through.
    ///
    /// That may be past the plan's end. It is `None` for a source that the mix never takes so far.
    pub fn ends(&self) -> Vec<Option<u64>> {
        let limits =
            if let Limits::Items(limits) = &self.options.limits { limits } else { &self.sizes };
        let end = |(source, limit): (usize, &u64)| match limit.checked_sub(1) {
            Some(position) => self.order.turn_of(Turn { source, position })?.checked_add(1),
            None => Some(0),
        };
        limits.iter().enumerate().map(end).collect()
    }

    /// The first turn of a phase that the plan ends before, so that its weights are never used.
    ///
    /// A phase that starts just at the end does not count if it closes a ramp, which has then run
    /// its course. It is known by the even steps before it.
    pub fn unreached(&self) -> Option<u64> {
        let starts: Vec<u64> = self.mix.phases().map(|(start, _)| start).collect();
        let closes_ramp = match starts[..] {
            [.., first, second, last] => {
                u128::from(last) == self.length && (last - second).abs_diff(second - first) <= 1
            }
            _ => false,
        };
        let missed = starts[1..].iter().find(|&&start| u128::from(start) >= self.length);
        missed.copied().filter(|_| !closes_ramp)
    }

    /// The items that a source's epoch under way has left after `turns` turns. Fails past the end.
    ///
    /// That is the epoch of the last item that it gave, so one that has just ended has none left.
    pub(crate) fn left(
        &self,
        source: usize,
        turns: u64,
    ) -> Result<impl Iterator<Item = u64> + use<>, Error> {
        let (given, size) = (self.counts(turns)?[source], self.sizes[source]);
        let epoch = given.saturating_sub(1) / size.max(1);
        let shuffle = self.shuffle(source, epoch);
        let item = move |place| shuffle.as_ref().map_or(place, |shuffle| shuffle.item(place));
        Ok((given - epoch * size..size).map(item))
    }

    fn shuffle(&self, source: usize, epoch: u64) -> Option<Shuffle> {
        let key = epoch_key(self.options.seed?, source, epoch);
        Some(Shuffle::new(key, self.sizes[source], self.options.block.map(NonZeroU64::get)))
    }

    fn check_reach(&self, needed: u128) -> Result<(), Error> {
        debug_assert!(self.length <= END);
        if needed <= self.length {
            Ok(())
        } else {
            Err(Error::PastTheEnd { needed, length: self.length })
        }
    }
}
