//! The two-source rule at one node of the tree, in exact fixed point.
//!
//! With weights `a + b = w` and `h = ⌊w/2⌋`, the first child takes `⌊(t·a + h) / w⌋` of the
//! first `t` turns, which is `t·a / w` rounded half up. Solving for `t`, its turn number `j`
//! is the node's turn `⌊(j·w + w − h − 1) / a⌋`, and the second child's is `⌊(j·w + h) / b⌋`.
//!
//! Each of these adds up at most 2⁶⁴ + 1 fractions with one 64-bit denominator `d`. Rounded
//! up to 128 binary places, they gain less than `(2⁶⁴ + 1) / 2¹²⁸ < 1 / d` together, which
//! never reaches the next whole number. So the results are exact.

use std::hint::select_unpredictable;

/// From this many turns on, `spread` is worth the divisions that it begins with (`bench/run mix`).
const SPREAD: usize = 128;

/// In place of a node.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Node {
    /// `a / w` and `h / w`.
    share: u128,
    half: u128,
    weights: [u64; 2],
    pub children: [u32; 2],
    /// `NONE` for the root.
    pub parent: u32,
}

/// `top / bottom`, which is below 1, rounded up to 128 binary places.
fn fraction(top: u64, bottom: u64) -> u128 {
    let (top, bottom) = (u128::from(top) << 64, u128::from(bottom));
    ((top / bottom) << 64) + ((top % bottom) << 64).div_ceil(bottom)
}

impl Node {
    pub fn new(children: [u32; 2], [a, b]: [u64; 2]) -> Self {
        let (share, half) = (fraction(a, a + b), fraction((a + b) / 2, a + b));
        Self { share, half, weights: [a, b], children, parent: NONE }
    }

    /// `fraction + turns · share`, as its whole part and its fraction.
    #[inline]
    fn advance(&self, fraction: u128, turns: u64) -> (u64, u128) {
        let times = |word: u64, plus: u64| u128::from(turns) * u128::from(word) + u128::from(plus);
        let low = times(self.share as u64, fraction as u64);
        let high = times((self.share >> 64) as u64, (fraction >> 64) as u64) + (low >> 64);
        ((high >> 64) as u64, (high << 64) | u128::from(low as u64))
    }

    /// The first child's part of `turns` turns, and whether it takes the next one.
    #[inline]
    pub fn split(&self, turns: u64) -> (u64, bool) {
        let (taken, fraction) = self.advance(self.half, turns);
        (taken, fraction.overflowing_add(self.share).1)
    }

    /// The first child's part of the `len` turns from `start` on.
    pub fn firsts(&self, start: u64, len: usize) -> usize {
        self.advance(self.advance(self.half, start).1, len as u64).0 as usize
    }

    /// Writes the turns from `start` on to `order`. `turns` has the first child's `firsts`
    /// and then the second child's.
    pub fn interleave<T: Copy>(&self, start: u64, turns: &[T], firsts: usize, order: &mut [T]) {
        let (taken, mut fraction) = self.advance(self.half, start);
        if order.len() >= SPREAD {
            let ([a, b], w) = (self.weights, self.weights[0] + self.weights[1]);
            // A child's next turn is less than a step away, so this is below `w`.
            let ahead = |j: u64, plus: u64, weight: u64| {
                j.wrapping_mul(w).wrapping_add(plus).wrapping_sub(start.wrapping_mul(weight))
            };
            spread(&turns[..firsts], ahead(taken, w - w / 2 - 1, a), w, a, order);
            return spread(&turns[firsts..], ahead(start - taken, w / 2, b), w, b, order);
        }
        let (mut taken, mut first) = (0, false);
        for (turn, second) in order.iter_mut().zip(firsts..) {
            taken += usize::from(first);
            (fraction, first) = fraction.overflowing_add(self.share);
            *turn = turns[select_unpredictable(first, taken, second - taken)];
        }
    }
}

/// Puts `turns[i]` at `order[⌊(first + i · step) / bottom⌋]`.
#[inline(never)]
fn spread<T: Copy>(turns: &[T], first: u64, step: u64, bottom: u64, order: &mut [T]) {
    let divide = |top: u64| ((top / bottom) as usize, fraction(top % bottom, bottom));
    let ((mut at, mut rest), step) = (divide(first), divide(step));
    let mut put = |&turn: &T| {
        order[at] = turn;
        let carry;
        (rest, carry) = rest.overflowing_add(step.1);
        at = at.wrapping_add(step.0).wrapping_add(carry.into());
    };
    // Bounds checks keep the compiler from unrolling this by itself.
    let (fours, others) = turns.as_chunks::<4>();
    fours.iter().for_each(|four| four.iter().for_each(&mut put));
    others.iter().for_each(put);
}
