//! One set of weights as a Huffman tree, each of whose nodes splits its turns in two.

use std::hint::select_unpredictable;

use super::node::Node;

/// A child with this bit set is a source, and any other is a node.
const SOURCE: u32 = 1 << 31;

/// Turns that are put in order together. Larger blocks visit each node less often, and
/// smaller ones stay in the cache (`bench/run mix`).
const BLOCK: usize = 1 << 15;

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
            nodes.push(Node::new(pair.map(|tree| tree.id), pair.map(|tree| tree.weight)));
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
            let (taken, first) = node.split(turn);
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
        let (mut scratch, mut runs) = (vec![0; 2 * sources.len().min(BLOCK)], Vec::new());
        let blocks = sources.chunks_mut(BLOCK).zip(positions.chunks_mut(BLOCK));
        for (index, (sources, positions)) in blocks.enumerate() {
            let (order, spare) = scratch[..2 * sources.len()].split_at_mut(sources.len());
            self.order(self.root, start + (index * BLOCK) as u64, order, spare, &mut runs);
            for (source, position) in &mut runs {
                *position = position.wrapping_add(shifts[*source]);
            }
            for ((source, position), &turn) in sources.iter_mut().zip(positions).zip(&*order) {
                let run = runs[turn as usize >> 16];
                (*source, *position) = (run.0 as u32, run.1.wrapping_add((turn as u16).into()));
            }
            runs.clear();
        }
    }

    /// Fills `order` with the turns of subtree `id` from its turn `start` on. Each source
    /// that takes any adds itself and its first position to `runs`. A turn is written as
    /// that entry's index and an offset from that position, in 16 bits each.
    fn order(
        &self,
        id: u32,
        start: u64,
        order: &mut [u32],
        spare: &mut [u32],
        runs: &mut Vec<(usize, u64)>,
    ) {
        match self.nodes.get(id as usize) {
            _ if order.is_empty() => {}
            Some(node) if order.len() > 1 => {
                let (taken, firsts) = (node.split(start).0, node.firsts(start, order.len()));
                let (children, scratch) = (spare.split_at_mut(firsts), order.split_at_mut(firsts));
                self.order(node.children[0], taken, children.0, scratch.0, runs);
                self.order(node.children[1], start - taken, children.1, scratch.1, runs);
                node.interleave(start, spare, firsts, order);
            }
            _ => {
                order
                    .iter_mut()
                    .zip((runs.len() as u32) << 16..)
                    .for_each(|(turn, code)| *turn = code);
                runs.push(self.descend(id, start));
            }
        }
    }
}
