//! A source's first turn from some tick on, estimated in floats and settled in integers.
//!
//! Plainly, a source of speed `top / bottom` has taken `⌈tick · top / bottom − δ⌉` turns, but that
//! division has 128 bits. So guess the count, and work out how long after the tick that turn is due.
//! The guess is right just if that *wait* is at least 0 and less than a period. The wait is small,
//! so wrapping arithmetic gives it exactly, and floats decide only how many corrections are needed.

use super::Rule;

/// Below this tick, a guess in floats is off by one at the most.
const FLOAT_TICKS: u128 = 1 << 50;

#[derive(Clone, Copy)]
pub(super) struct Tick {
    /// At most 2⁶⁴.
    exact: u128,
    float: Option<f64>,
}

/// A turn of one source. Times are counted so that a tick is `2 · top` and a period `2 · bottom`.
pub(super) struct Due {
    pub position: u128,
    wait: i128,
    top: u64,
    period: i128,
}

impl Tick {
    pub fn new(exact: u128) -> Self {
        Self { exact, float: (exact < FLOAT_TICKS).then_some(exact as f64) }
    }

    /// The first turn that is due at this tick or later. The speed is at most 1.
    #[inline]
    pub fn next_turn(self, (top, bottom): (u64, u64), rule: Rule) -> Due {
        let (passed, halves) = (self.exact * u128::from(top), rule.halves());
        let position = match self.float {
            Some(tick) => {
                let rounding = 1.0 - halves as u8 as f64 / 2.0;
                // Weights share their `bottom`, so in this order one division serves them all.
                (tick / bottom as f64 * top as f64 + rounding) as i64 as u128
            }
            None => passed / u128::from(bottom),
        };
        let due = (2 * position + halves).wrapping_mul(bottom.into());
        let wait = due.wrapping_sub(passed << 1) as i128;
        let mut next = Due { position, wait, top, period: 2 * i128::from(bottom) };
        while next.wait < 0 {
            next.advance();
        }
        while next.wait >= next.period && next.position > 0 {
            (next.position, next.wait) = (next.position - 1, next.wait - next.period);
        }
        next
    }
}

impl Due {
    /// Whether it comes less than so many ticks after the tick. There must be fewer than 2⁶².
    #[inline]
    pub fn is_within(&self, ticks: u64) -> bool {
        self.wait < i128::from(2 * ticks) * i128::from(self.top)
    }

    /// Moves on to the source's next turn.
    #[inline]
    pub fn advance(&mut self) {
        (self.position, self.wait) = (self.position + 1, self.wait + self.period);
    }
}
