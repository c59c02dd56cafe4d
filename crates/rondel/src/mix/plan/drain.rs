//! The rest of a phase, from the turn at which it would first take more of a source than it may.
//!
//! **Rule.** The phase keeps its tree. Give that a clock τ, at which source `i` has ideally given
//! `min(wᵢ · τ, Lᵢ)`, where `Lᵢ` is the most that the tree may count for it. A node's first child
//! then has an ideal part of the node's first `t` turns. It takes that, rounded half up, but never
//! less than it had when the drain began, nor so much that the other child would have less.
//!
//! **Invariant.** The ideal part and both bounds rise by 0 to 1 a turn, so their rounded median does
//! too, which makes it a split. It begins where the plain rule left off, and ends on the limits.
//!
//! **Cost.** The ideal part is linear between the ends of the sources below the node. So for `k`
//! sources of average depth `d` there are `k · d` pieces, and a turn takes a search at each level.

use std::cmp::Ordering;
use std::ops::Range;

use super::super::tree::{Split, Tree};

/// A stretch of a node's turns during which no source below it ends.
#[derive(Debug)]
struct Piece {
    /// The items of the sources that have ended: below the node, and below its first child.
    ended: [u64; 2],
    /// The weight of the others, likewise.
    live: [u64; 2],
}

#[derive(Debug)]
struct Node {
    pieces: Range<usize>,
    /// The turns that each child had taken when the drain began.
    taken: [u64; 2],
}

#[derive(Debug)]
pub struct Drain {
    nodes: Vec<Node>,
    /// The first turn of each piece, apart from the rest so that searching touches less memory.
    starts: Vec<u64>,
    pieces: Vec<Piece>,
}

/// A source below a node.
#[derive(Clone, Copy)]
struct Source {
    weight: u64,
    /// Cut down to 2⁶⁴, which no count reaches. So its product with a weight fits.
    limit: u128,
    in_first: bool,
}

impl Source {
    /// Which ends sooner, at `τ = limit / weight`.
    fn cmp_end(&self, other: &Self) -> Ordering {
        (self.limit * u128::from(other.weight)).cmp(&(other.limit * u128::from(self.weight)))
    }
}

impl Drain {
    /// Takes over from `tree` at `turn`, when each source has so many items `left`.
    pub fn new(tree: &Tree, weights: &[u64], turn: u64, left: &[u64]) -> Self {
        let mut counts = vec![0; weights.len()];
        tree.counts(tree, turn, |source, count| counts[source] = count);
        let mut drain = Self { nodes: Vec::new(), starts: Vec::new(), pieces: Vec::new() };
        // Each subtree gives its turns so far, and its sources in the order that they end.
        let leaf = |source: usize| {
            let limit = (u128::from(counts[source]) + u128::from(left[source])).min(1 << 64);
            (counts[source], vec![Source { weight: weights[source], limit, in_first: false }])
        };
        tree.fold(leaf, |[(first_taken, mut sources), (second_taken, second)]| {
            sources.iter_mut().for_each(|source| source.in_first = true);
            sources.extend(second.into_iter().map(|source| Source { in_first: false, ..source }));
            sources.sort_by(Source::cmp_end);
            drain.add_node([first_taken, second_taken], &sources);
            (first_taken + second_taken, sources)
        });
        drain
    }

    fn add_node(&mut self, taken: [u64; 2], sources: &[Source]) {
        let weight = |in_first: bool| {
            sources.iter().filter(|it| it.in_first || !in_first).map(|it| it.weight).sum()
        };
        let (first, mut start, mut ended, mut live) =
            (self.pieces.len(), 0, [0u128; 2], [weight(false), weight(true)]);
        for source in sources {
            // A piece that starts past the last turn is never needed. Before that, `ended ≤ start`.
            let Ok(turn) = u64::try_from(start) else { break };
            self.starts.push(turn);
            self.pieces.push(Piece { ended: ended.map(|items| items as u64), live });
            for side in 0..1 + usize::from(source.in_first) {
                (ended[side], live[side]) =
                    (ended[side] + source.limit, live[side] - source.weight);
            }
            // When this source ends, the node has ideally had `ended + live · τ` turns.
            start = ended[0].saturating_add(
                (u128::from(live[0]) * source.limit).div_ceil(source.weight.into()),
            );
        }
        self.nodes.push(Node { pieces: first..self.pieces.len(), taken });
    }
}

impl Piece {
    /// The first child's ideal part of `turns`, rounded half up, and the division's remainder.
    #[inline]
    fn part(&self, turns: u64) -> (u64, u64) {
        let [all, first] = self.live;
        let scaled = u128::from(turns - self.ended[0]) * u128::from(first) + u128::from(all / 2);
        let whole = (scaled / u128::from(all)) as u64;
        (self.ended[1] + whole, (scaled as u64).wrapping_sub(whole.wrapping_mul(all)))
    }
}

impl Split for Drain {
    #[inline]
    fn split(&self, node: usize, turns: u64) -> (u64, bool) {
        let Node { pieces, taken: [first, second] } = &self.nodes[node];
        let (starts, pieces) = (&self.starts[pieces.clone()], &self.pieces[pieces.clone()]);
        let piece_at = |turns: u64| starts.partition_point(|&start| start <= turns) - 1;
        let at = piece_at(turns);
        let (now, remainder) = pieces[at].part(turns);
        let next = match starts.get(at + 1) {
            Some(&start) if start == turns + 1 => pieces[piece_at(start)].part(start).0.into(),
            _ => u128::from(now) + u128::from(remainder >= pieces[at].live[0] - pieces[at].live[1]),
        };
        let bounded =
            |part: u128, turns: u128| part.clamp((*first).into(), turns - u128::from(*second));
        let now = bounded(now.into(), turns.into());
        (now as u64, bounded(next, u128::from(turns) + 1) > now)
    }
}
