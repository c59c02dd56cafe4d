//! The queue for a short window: survivors really move, around a ring.

use std::hint::select_unpredictable;

#[derive(Clone, Debug)]
pub(super) struct Ring {
    powers: Vec<u64>,
    indices: Vec<u32>,
    front: usize,
    back: usize,
}

impl Ring {
    pub fn new(powers: Vec<u64>) -> Self {
        Self { indices: (0..powers.len() as u32).collect(), powers, front: 0, back: 0 }
    }

    /// Plays a round on `window` items, which must be at least 1 and all be there.
    #[inline]
    pub fn round(&mut self, window: usize) -> usize {
        let (powers, len) = (&mut self.powers[..], self.indices.len());
        let slot = |at: usize| if at < len { at } else { at - len };
        let (front, back) = (self.front, self.back);

        let (mut best, mut winner) = (powers[front], 0);
        for place in 1..window {
            let power = powers[slot(front + place)];
            (best, winner) = select_unpredictable(power > best, (power, place), (best, winner));
        }
        let removed = self.indices[slot(front + winner)];
        for place in 0..window - 1 {
            let (from, to) =
                (slot(front + place + usize::from(place >= winner)), slot(back + place));
            powers[to] = powers[from].saturating_sub(1);
            self.indices[to] = self.indices[from];
        }
        (self.front, self.back) = (slot(front + window), slot(back + window - 1));
        removed as usize
    }
}
