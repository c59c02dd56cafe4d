//! The queue for a short window: every item in it is looked at, and survivors really move.

use std::hint::select_unpredictable;

/// Up to this window, a loop without branches beats two calls to copy (`bench/run queue`).
const SHORT: usize = 16;

/// The queue is `items[front..]` and then `items[..back]`, which have yet to lose their point.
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
        if self.front + window > self.powers.len() {
            self.unwind();
        }
        let (front, back) = (self.front, self.back);
        let (mut best, mut winner) = (self.powers[front], 0);
        for (place, &power) in self.powers[front..front + window].iter().enumerate().skip(1) {
            (best, winner) = select_unpredictable(power > best, (power, place), (best, winner));
        }
        let removed = self.indices[front + winner];
        close_up(&mut self.powers[back..front + window], window, winner);
        close_up(&mut self.indices[back..front + window], window, winner);
        (self.front, self.back) = (front + window, back + window - 1);
        removed as usize
    }

    /// Puts the front of the queue first again. This takes O(n), once in every n / window rounds.
    #[cold]
    fn unwind(&mut self) {
        fn unwind<T>(items: &mut Vec<T>, back: usize, front: usize) {
            items.drain(back..front);
            items.rotate_left(back);
        }
        self.powers[..self.back].iter_mut().for_each(|power| *power = power.saturating_sub(1));
        unwind(&mut self.powers, self.back, self.front);
        unwind(&mut self.indices, self.back, self.front);
        (self.front, self.back) = (0, 0);
    }
}

/// Moves the last `window` items to the start, leaving out the one at `winner` among them.
#[inline]
fn close_up<T: Copy>(items: &mut [T], window: usize, winner: usize) {
    let front = items.len() - window;
    if window <= SHORT {
        (0..window - 1).for_each(|to| items[to] = items[front + to + usize::from(to >= winner)]);
    } else {
        items.copy_within(front..front + winner, 0);
        items.copy_within(front + winner + 1.., winner);
    }
}
