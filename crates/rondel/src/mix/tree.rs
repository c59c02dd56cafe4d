//! One set of weights as a Huffman tree, each of whose nodes splits its turns in two.

use std::hint::select_unpredictable;

use super::node::{NONE, Node};

/// A child with this bit set is a source, and any other is a node.
const SOURCE: u32 = 1 << 31;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Tree {
    /// Each comes after its children.
    pub nodes: Vec<Node>,
    pub root: u32,
    /// The node above each source, or `NONE`.
    parents: Vec<u32>,
}

/// A rule for sharing each node's turns between its children.
pub(super) trait Split {
    /// The first child's part of a node's first `turns` turns, and whether it takes the next one.
    fn split(&self, node: usize, turns: u64) -> (u64, bool);
}

/// The plain rule, by weight.
impl Split for Tree {
    #[inline(always)]
    fn split(&self, node: usize, turns: u64) -> (u64, bool) {
        self.nodes[node].split(turns)
    }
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
        let (mut next_source, mut next_merged, mut parents) = (0, 0, vec![NONE; weights.len()]);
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
            for child in pair {
                let node = nodes.get_mut(child.id as usize).map(|node: &mut Node| &mut node.parent);
                *node.unwrap_or_else(|| &mut parents[(child.id ^ SOURCE) as usize]) = id;
            }
            let weight = pair[0].weight + pair[1].weight;
            nodes.push(Node::new(pair.map(|tree| tree.id), pair.map(|tree| tree.weight)));
            merged.push(Subtree { weight, lowest: pair[0].lowest, id });
        }
        Self { nodes, root: merged.last().unwrap_or(&sources[0]).id, parents }
    }

    /// The source and position of a turn.
    #[inline]
    pub fn turn(&self, rule: &impl Split, turn: u64) -> (usize, u64) {
        self.descend(rule, self.root, turn)
    }

    /// The same, for a turn of the subtree `id`.
    #[inline]
    pub fn descend(&self, rule: &impl Split, mut id: u32, mut turn: u64) -> (usize, u64) {
        while let Some(node) = self.nodes.get(id as usize) {
            let (taken, first) = rule.split(id as usize, turn);
            id = select_unpredictable(first, node.children[0], node.children[1]);
            turn = select_unpredictable(first, taken, turn - taken);
        }
        ((id ^ SOURCE) as usize, turn)
    }

    /// Reports each source's part of the first `turns` turns, unless its weight is 0.
    pub fn counts(&self, rule: &impl Split, turns: u64, mut report: impl FnMut(usize, u64)) {
        let mut pending = vec![(self.root, turns)];
        while let Some((id, turns)) = pending.pop() {
            if let Some(node) = self.nodes.get(id as usize) {
                let (taken, _) = rule.split(id as usize, turns);
                pending.extend([(node.children[0], taken), (node.children[1], turns - taken)]);
            } else {
                report((id ^ SOURCE) as usize, turns);
            }
        }
    }

    /// One source's part of them, found along its own path.
    pub fn count(&self, rule: &impl Split, source: usize, turns: u64) -> u64 {
        self.part(
            rule,
            source as u32 | SOURCE,
            self.parents.get(source).copied().unwrap_or(NONE),
            turns,
        )
    }

    fn part(&self, rule: &impl Split, id: u32, parent: u32, turns: u64) -> u64 {
        let Some(node) = self.nodes.get(parent as usize) else {
            return if id == self.root { turns } else { 0 };
        };
        let turns = self.part(rule, parent, node.parent, turns);
        let (taken, _) = rule.split(parent as usize, turns);
        if id == node.children[0] { taken } else { turns - taken }
    }

    /// Makes a value for each source, and joins those of each node's children, in the order of the nodes.
    pub fn fold<T>(&self, leaf: impl Fn(usize) -> T, mut join: impl FnMut([T; 2]) -> T) {
        let mut values: Vec<Option<T>> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let children = node.children.map(|id| match values.get_mut(id as usize) {
                Some(value) => value.take().expect("a node has one parent"),
                None => leaf((id ^ SOURCE) as usize),
            });
            values.push(Some(join(children)));
        }
    }
}
