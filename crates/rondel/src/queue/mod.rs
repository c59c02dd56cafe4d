//! Repeatedly takes the strongest item from the front of a rotating queue.
//!
//! **Rule.** A round inspects the first `window` items, or all if fewer remain, and
//! removes the strongest, the earliest on a tie. The others lose one point of power,
//! never going below zero, and rejoin at the back in order.
//!
//! **Invariant.** Survivors keep their cyclic order, so nothing moves but a cursor.
//! An item has been inspected `laps` times, or once more if it lies before the cursor.
//!
//! **Cost.** For `n` items: O(n) to build, O(log n) a round, O(n) memory.
//!
//! ```
//! let queue = rondel::Queue::new(&[1, 2, 2, 3, 4, 5], 5)?;
//! assert!(queue.take(3).eq([4, 5, 3]));
//! # Ok::<(), rondel::queue::Error>(())
//! ```

mod ring;
mod tree;

use ring::Ring;
use tree::Tree;

/// Up to this window, looking at every item beats the tree (`bench/run queue`).
const SCAN_WINDOW: usize = 96;

/// Why a queue cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A round would have nothing to choose from.
    #[error("the window is 0; expected at least 1")]
    ZeroWindow,
    /// There are more than 2³² − 1 items.
    #[error("there are more than {} items", u32::MAX)]
    TooMany,
}

/// An iterator over the items' original indices, in the order that they are removed.
#[derive(Clone, Debug)]
pub struct Queue {
    engine: Engine,
    window: usize,
    len: usize,
}

#[derive(Clone, Debug)]
enum Engine {
    Ring(Ring),
    Tree(Tree),
}

impl Queue {
    /// Lines up items with the given powers, front first. O(n); a `Vec` is not copied.
    ///
    /// Fails if `window` is 0 or there are more than 2³² − 1 items.
    pub fn new(powers: impl Into<Vec<u64>>, window: usize) -> Result<Self, Error> {
        Self::with_engine(powers.into(), window, window <= SCAN_WINDOW)
    }

    fn with_engine(powers: Vec<u64>, window: usize, scan: bool) -> Result<Self, Error> {
        let len = powers.len();
        u32::try_from(len).map_err(|_| Error::TooMany)?;
        if window == 0 {
            return Err(Error::ZeroWindow);
        }
        let engine =
            if scan { Engine::Ring(Ring::new(powers)) } else { Engine::Tree(Tree::new(powers)) };
        Ok(Self { engine, window, len })
    }
}

impl Iterator for Queue {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let window = self.window.min(self.len);
        self.len = self.len.checked_sub(1)?;
        Some(match &mut self.engine {
            Engine::Ring(ring) => ring.round(window),
            Engine::Tree(tree) => tree.round(window),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Queue {}
impl std::iter::FusedIterator for Queue {}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::naive;

    fn check(powers: &[u64], window: usize) {
        let expected: Vec<usize> = naive::Queue::new(powers, window).collect();
        for scan in [false, true] {
            let queue = Queue::with_engine(powers.to_vec(), window, scan).unwrap();
            assert_eq!(queue.len(), powers.len());
            assert_eq!(queue.collect::<Vec<_>>(), expected, "{powers:?}, {window}, scan: {scan}");
        }
    }

    #[test]
    fn every_tiny_queue() {
        for len in 0..=7 {
            for code in 0..4u64.pow(len) {
                let powers: Vec<u64> = (0..len).map(|i| code >> (2 * i) & 3).collect();
                (1..=len as usize + 1).for_each(|window| check(&powers, window));
            }
        }
    }

    #[test]
    fn limits() {
        check(&[u64::MAX - 1, u64::MAX, 0, u64::MAX], usize::MAX);
        assert_eq!(Queue::new([1], 0).unwrap_err(), Error::ZeroWindow);
    }

    proptest! {
        #[test]
        fn both_engines_match_the_rule(
            powers in vec(any::<u64>(), 0..700),
            spread in prop_oneof![1..8u64, 1..500u64, Just(u64::MAX)],
            high: bool,
            window in prop_oneof![1..10usize, 1..800usize],
        ) {
            let power = |power| if high { u64::MAX - power % spread } else { power % spread };
            check(&powers.into_iter().map(power).collect::<Vec<_>>(), window);
        }
    }
}
