//! The queue for a long window: items stay put under a tree of maxima and live counts.
//!
//! A removed item's power is set to 0. No search can mistake it for a winner, because a
//! window whose best power is 0 goes to its first item without a search.

use std::hint::select_unpredictable;
use std::ops::Range;

/// Items under one leaf: a bit each in its mask, and four cache lines of powers.
const LEAF: usize = u32::BITS as usize;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// The greatest original power below this node, and the first item that has it.
    power: u64,
    item: u32,
    live: u32,
}

impl Node {
    fn join(self, right: Self) -> Self {
        let best = select_unpredictable(right.power > self.power, right, self);
        Self { live: self.live + right.live, ..best }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tree {
    powers: Vec<u64>,
    /// Which items of each leaf are live. The number of leaves is a power of two.
    masks: Vec<u32>,
    /// The root is node 1, and the children of node `i` are `2i` and `2i + 1`.
    nodes: Vec<Node>,
    /// The front item, and how many live items lie before it.
    cursor: usize,
    passed: usize,
    laps: u64,
}

impl Tree {
    pub fn new(powers: Vec<u64>) -> Self {
        let leaves = powers.len().div_ceil(LEAF).next_power_of_two();
        let mut masks = vec![0; leaves];
        let mut nodes = vec![Node::default(); 2 * leaves];
        for (leaf, items) in powers.chunks(LEAF).enumerate() {
            masks[leaf] = u32::MAX >> (LEAF - items.len());
            nodes[leaves + leaf] = Node { live: items.len() as u32, ..scan(items, leaf * LEAF) };
        }
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].join(nodes[2 * node + 1]);
        }
        Self { powers, masks, nodes, cursor: 0, passed: 0, laps: 0 }
    }

    /// Plays a round on `window` items, which must be at least 1 and all be there.
    pub fn round(&mut self, window: usize) -> usize {
        let (front, live) = (self.cursor, self.nodes[1].live as usize);
        let wraps = self.passed + window >= live;
        self.passed = self.passed + window - if wraps { live } else { 0 };
        self.cursor = self.nth_live(self.passed);

        let mut best = self.strongest(front..if wraps { self.powers.len() } else { self.cursor });
        if wraps {
            self.laps += 1;
            best = best.join(self.strongest(0..self.cursor));
        }
        let winner = if best.power > 0 { best.item as usize } else { front };
        self.remove(winner);
        if winner < self.cursor {
            self.passed -= 1;
        } else if winner == self.cursor && live > 1 {
            // The window was the whole queue. The next one will be too, so it may
            // begin with a wrap if the winner was the last live item.
            self.laps += u64::from(self.passed == live - 1);
            self.passed %= live - 1;
            self.cursor = self.nth_live(self.passed);
        }
        winner
    }

    /// The live item that has `rank` live items before it.
    fn nth_live(&self, rank: usize) -> usize {
        let (leaves, mut rank, mut node) = (self.masks.len(), rank as u32, 1);
        while node < leaves {
            let left = self.nodes[2 * node].live;
            node = 2 * node + usize::from(rank >= left);
            rank = rank.min(rank.wrapping_sub(left));
        }
        let mask = (0..rank).fold(self.masks[node - leaves], |mask, _| mask & (mask - 1));
        (node - leaves) * LEAF + mask.trailing_zeros() as usize
    }

    /// The first of the strongest among `items`, with its power after `laps` inspections.
    fn strongest(&self, items: Range<usize>) -> Node {
        let (leaves, first, last) = (self.masks.len(), items.start / LEAF, items.end / LEAF);
        let part = |items: Range<usize>| scan(&self.powers[items.clone()], items.start);
        let mut best = Node::default();
        if first == last {
            best = part(items);
        } else {
            let mut right = Node::default();
            let (mut low, mut high) = (leaves + first + 1, leaves + last);
            while low < high {
                best = select_unpredictable(low % 2 == 1, best.join(self.nodes[low]), best);
                right =
                    select_unpredictable(high % 2 == 1, self.nodes[high - 1].join(right), right);
                (low, high) = (low.div_ceil(2), high / 2);
            }
            best = best.join(right);
            // The two ragged ends rarely matter, and each would cost a cache miss.
            if self.nodes[leaves + first].power >= best.power {
                best = part(items.start..(first + 1) * LEAF).join(best);
            }
            if self.nodes.get(leaves + last).is_some_and(|leaf| leaf.power > best.power) {
                best = best.join(part(last * LEAF..items.end));
            }
        }
        Node { power: best.power.saturating_sub(self.laps), live: 0, ..best }
    }

    fn remove(&mut self, item: usize) {
        let (leaf, start) = (item / LEAF, item / LEAF * LEAF);
        self.powers[item] = 0;
        self.masks[leaf] &= !(1 << (item % LEAF));
        let mut node = self.masks.len() + leaf;
        let items = &self.powers[start..self.powers.len().min(start + LEAF)];
        self.nodes[node] = Node { live: self.nodes[node].live - 1, ..scan(items, start) };
        while node > 1 && self.nodes[node / 2].item == item as u32 {
            node /= 2;
            self.nodes[node] = self.nodes[2 * node].join(self.nodes[2 * node + 1]);
        }
        // Higher up, the strongest item is still there.
        while node > 1 {
            node /= 2;
            self.nodes[node].live -= 1;
        }
    }
}

/// The first of the strongest among `powers`, which belong to the items from `start` on.
fn scan(powers: &[u64], start: usize) -> Node {
    let node = |(&power, item)| Node { power, item: item as u32, live: 0 };
    powers.iter().zip(start..).map(node).fold(Node::default(), Node::join)
}
