//! One set of weights as a Huffman tree, each of whose nodes splits its turns in two.

use std::hint::select_unpredictable;

/// A child with this bit set is a source, and any other is a node.
const SOURCE: u32 = 1 << 31;

/// Turns that go down the tree together. Larger blocks visit each node less often,
/// and smaller ones stay in the first-level cache (`bench/run mix`).
const BLOCK: usize = 1 << 13;

/// Gives its first child `⌊(t · a + ⌊w/2⌋) / w⌋` of its first `t` turns, where `a` of its
/// weight `w` is that child's. That is `t · a / w` rounded half up.
///
/// Both fractions are stored rounded up to 128 binary places. For `t ≤ 2⁶⁴` the excess is
/// below `(t + 1) / 2¹²⁸ < 1 / w`, so it never reaches the next whole number: the result
/// is exact, with no division.
#[derive(Debug, PartialEq, Eq)]
struct Node {
    share: u128,
    half: u128,
    children: [u32; 2],
}

impl Node {
    fn new(children: [u32; 2], first: u64, weight: u64) -> Self {
        let fraction = |top: u64| {
            let (top, bottom) = (u128::from(top) << 64, u128::from(weight));
            ((top / bottom) << 64) + ((top % bottom) << 64).div_ceil(bottom)
        };
        Self { share: fraction(first), half: fraction(weight / 2), children }
    }

    /// The first child's part of `turns` turns, and the fraction of a turn left over.
    /// The next turn is the first child's if adding `share` to that fraction carries.
    #[inline]
    fn split(&self, turns: u64) -> (u64, u128) {
        let times = |word: u64, plus: u64| u128::from(turns) * u128::from(word) + u128::from(plus);
        let low = times(self.share as u64, self.half as u64);
        let high = times((self.share >> 64) as u64, (self.half >> 64) as u64) + (low >> 64);
        ((high >> 64) as u64, (high << 64) | u128::from(low as u64))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    root: u32,
}

impl Tree {
    /// Needs fewer than 2³¹ weights, with a sum in `1..2⁶⁴`.
    pub fn new(weights: &[u64]) -> Self {
        #[derive(Clone, Copy)]
        struct Subtree {
            weight: u64,
            lowest: u32,
            id: u32,
        }
        let source = |(&weight, index)| Subtree { weight, lowest: index, id: index | SOURCE };
        let mut sources: Vec<_> =
            weights.iter().zip(0..).map(source).filter(|s| s.weight > 0).collect();
        sources.sort_unstable_by_key(|source| (source.weight, source.lowest));

        // Merged subtrees come out no lighter than the last, so two queues replace a heap.
        let merges = sources.len() - 1;
        let (mut merged, mut nodes) = (Vec::with_capacity(merges), Vec::with_capacity(merges));
        let (mut next_source, mut next_merged) = (0, 0);
        for id in 0..merges as u32 {
            let mut pair = [(); 2].map(|()| {
                let weight = |queue: &[Subtree], at| {
                    queue.get(at).map_or(u64::MAX, |tree: &Subtree| tree.weight)
                };
                let lighter = weight(&merged, next_merged) < weight(&sources, next_source);
                let (queue, next) = if lighter {
                    (&merged, &mut next_merged)
                } else {
                    (&sources, &mut next_source)
                };
                *next += 1;
                queue[*next - 1]
            });
            pair.sort_by_key(|tree| tree.lowest);
            let weight = pair[0].weight + pair[1].weight;
            nodes.push(Node::new(pair.map(|tree| tree.id), pair[0].weight, weight));
            merged.push(Subtree { weight, lowest: pair[0].lowest, id });
        }
        Self { nodes, root: merged.last().unwrap_or(&sources[0]).id }
    }

    /// The source and position of a turn.
    #[inline]
    pub fn turn(&self, turn: u64) -> (usize, u64) {
        self.descend(self.root, turn)
    }

    #[inline]
    fn descend(&self, mut id: u32, mut turn: u64) -> (usize, u64) {
        while let Some(node) = self.nodes.get(id as usize) {
            let (taken, fraction) = node.split(turn);
            let (_, first) = fraction.overflowing_add(node.share);
            id = select_unpredictable(first, node.children[0], node.children[1]);
            turn = select_unpredictable(first, taken, turn - taken);
        }
        ((id ^ SOURCE) as usize, turn)
    }

    /// Reports each source's part of the first `turns` turns, unless its weight is 0.
    pub fn counts(&self, turns: u64, mut report: impl FnMut(usize, u64)) {
        let mut pending = vec![(self.root, turns)];
        while let Some((id, turns)) = pending.pop() {
            if let Some(node) = self.nodes.get(id as usize) {
                let (taken, _) = node.split(turns);
                pending.extend([(node.children[0], taken), (node.children[1], turns - taken)]);
            } else {
                report((id ^ SOURCE) as usize, turns);
            }
        }
    }

    /// Writes the turns from `start` on, adding each source's shift to its positions.
    pub fn fill(&self, start: u64, shifts: &[u64], sources: &mut [u32], positions: &mut [u64]) {
        let mut scratch = vec![0; 2 * sources.len().min(BLOCK)];
        let blocks = sources.chunks_mut(BLOCK).zip(positions.chunks_mut(BLOCK));
        for (index, (sources, positions)) in blocks.enumerate() {
            let (slots, spare) = scratch[..2 * sources.len()].split_at_mut(sources.len());
            slots.iter_mut().zip(0..).for_each(|(slot, index)| *slot = index);
            let mut block = Block { tree: self, shifts, sources, positions };
            block.deal(self.root, start + (index * BLOCK) as u64, slots, spare);
        }
    }
}

/// A stretch of turns on its way down the tree.
struct Block<'a> {
    tree: &'a Tree,
    shifts: &'a [u64],
    sources: &'a mut [u32],
    positions: &'a mut [u64],
}

impl Block<'_> {
    /// Gives the turns of subtree `id`, from its turn `start` on, to the places in `slots`.
    /// Both slices have one length, and both are overwritten.
    fn deal(&mut self, id: u32, start: u64, slots: &mut [u16], spare: &mut [u16]) {
        match self.tree.nodes.get(id as usize) {
            _ if slots.is_empty() => {}
            Some(node) if slots.len() > 1 => {
                let (taken, fraction) = node.split(start);
                let firsts = partition(slots, spare, fraction, node.share);
                let seconds = slots.len() - firsts;
                let (slots, spare) = (slots.split_at_mut(firsts), spare.split_at_mut(seconds));
                self.deal(node.children[0], taken, slots.0, spare.1);
                self.deal(node.children[1], start - taken, spare.0, slots.1);
            }
            _ => {
                let (source, position) = self.tree.descend(id, start);
                let mut position = position.wrapping_add(self.shifts[source]);
                for &slot in &*slots {
                    self.sources[usize::from(slot)] = source as u32;
                    self.positions[usize::from(slot)] = position;
                    position = position.wrapping_add(1);
                }
            }
        }
    }
}

/// Packs the first child's slots at the front of `slots` and counts them. The others go
/// to the front of `others`. Writing each slot to both places saves a branch.
fn partition(slots: &mut [u16], others: &mut [u16], mut fraction: u128, share: u128) -> usize {
    let mut firsts = 0;
    for at in 0..slots.len() {
        let (slot, first);
        slot = slots[at];
        (slots[firsts], others[at - firsts]) = (slot, slot);
        (fraction, first) = fraction.overflowing_add(share);
        firsts += usize::from(first);
    }
    firsts
}
