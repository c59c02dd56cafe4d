//! Many neighbouring turns of a tree at once.
//!
//! Plainly, each turn descends the tree. Here each node is visited once for a whole block of turns:
//! it has its two children put their own turns in order, and then interleaves the two lists. At the
//! bottom, a source's turns in the block have consecutive positions, so they are one [`Run`].

use super::tree::Tree;

/// Turns that are put in order together. Larger blocks visit each node less often, and
/// smaller ones stay in the cache (`bench/run mix`).
const BLOCK: usize = 1 << 15;

/// The turns that one source takes in a block.
struct Run {
    source: usize,
    first_position: u64,
}

/// A turn within a block: which run it belongs to, and how far into that run. Every level of the
/// tree copies it, so it is kept to four bytes.
#[derive(Clone, Copy, Default)]
struct PackedTurn(u32);
const _: () = assert!(BLOCK <= 1 << 16, "each half has 16 bits");

impl PackedTurn {
    fn new(run: usize, offset: usize) -> Self {
        Self(((run << 16) + offset) as u32)
    }

    fn run(self) -> usize {
        self.0 as usize >> 16
    }

    fn offset(self) -> u64 {
        (self.0 as u16).into()
    }
}

impl Tree {
    /// Writes the turns from `start` on, adding each source's shift to its positions.
    pub fn fill(&self, start: u64, shifts: &[u64], sources: &mut [u32], positions: &mut [u64]) {
        let (mut scratch, mut runs) =
            (vec![PackedTurn::default(); 2 * sources.len().min(BLOCK)], Vec::new());
        let blocks = sources.chunks_mut(BLOCK).zip(positions.chunks_mut(BLOCK));
        for (index, (sources, positions)) in blocks.enumerate() {
            let (order, spare) = scratch[..2 * sources.len()].split_at_mut(sources.len());
            self.order(self.root, start + (index * BLOCK) as u64, order, spare, &mut runs);
            for Run { source, first_position } in &mut runs {
                *first_position = first_position.wrapping_add(shifts[*source]);
            }
            for ((source, position), turn) in sources.iter_mut().zip(positions).zip(&*order) {
                let run = &runs[turn.run()];
                (*source, *position) =
                    (run.source as u32, run.first_position.wrapping_add(turn.offset()));
            }
            runs.clear();
        }
    }

    /// Fills `order` with the turns of subtree `id` from its turn `start` on, and adds their runs.
    /// `spare` is as long, and the two swap roles at each level.
    fn order(
        &self,
        id: u32,
        start: u64,
        order: &mut [PackedTurn],
        spare: &mut [PackedTurn],
        runs: &mut Vec<Run>,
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
            // A source, or a lone turn, which is quicker to look up.
            _ => {
                let (run, (source, first_position)) = (runs.len(), self.descend(self, id, start));
                order
                    .iter_mut()
                    .enumerate()
                    .for_each(|(offset, turn)| *turn = PackedTurn::new(run, offset));
                runs.push(Run { source, first_position });
            }
        }
    }
}
