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
//! sources of average depth `d` there are `k · d` pieces. A turn takes a search at the root, and
//! seldom another: see [`Descent`].

use std::cell::Cell;
use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::super::tree::{Split, Tree};

/// A stretch of a node's turns during which no source below it ends.
#[derive(Debug)]
#[repr(align(64))] // one cache line
struct Piece {
    start: u64,
    /// The next piece's start, or `u64::MAX`.
    end: u64,
    /// The items of the sources that have ended: below the node, and below its first child.
    ended: [u64; 2],
    /// The weight of the others, likewise.
    live: [u64; 2],
    /// For each child that is a node, its piece in which the same sources have ended.
    below: [u32; 2],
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
    pieces: Vec<Piece>,
}

/// What a node is built from.
struct Subtree {
    /// Its turns when the drain began.
    taken: u64,
    /// In the order that they end.
    sources: Vec<Source>,
    pieces: Range<usize>,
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
        let mut drain = Self { nodes: Vec::new(), pieces: Vec::new() };
        let leaf = |source: usize| {
            let limit = (u128::from(counts[source]) + u128::from(left[source])).min(1 << 64);
            let sources = vec![Source { weight: weights[source], limit, in_first: false }];
            Subtree { taken: counts[source], sources, pieces: 0..0 }
        };
        tree.fold(leaf, |children| drain.add_node(children));
        drain
    }

    fn add_node(&mut self, [first, second]: [Subtree; 2]) -> Subtree {
        let weight = |sources: &[Source]| sources.iter().map(|source| source.weight).sum::<u64>();
        let mut live = [weight(&first.sources) + weight(&second.sources), weight(&first.sources)];
        let mut sources = first.sources;
        sources.iter_mut().for_each(|source| source.in_first = true);
        sources.extend(second.sources.iter().map(|&source| Source { in_first: false, ..source }));
        sources.sort_by(Source::cmp_end);

        let (begin, mut start, mut ended) = (self.pieces.len(), 0, [0u128; 2]);
        let mut below = [first.pieces, second.pieces];
        for source in &sources {
            let mut piece = Piece {
                start,
                end: u64::MAX,
                ended: ended.map(|items| items as u64),
                live,
                below: below.each_ref().map(|pieces| pieces.start as u32),
            };
            for side in 0..1 + usize::from(source.in_first) {
                (ended[side], live[side]) =
                    (ended[side] + source.limit, live[side] - source.weight);
            }
            let child = &mut below[usize::from(!source.in_first)];
            child.start += usize::from(child.len() > 1);
            // When this source ends, the node has ideally had `ended + live · τ` turns.
            let end = (u128::from(live[0]) * source.limit).div_ceil(source.weight.into());
            let end = u64::try_from(ended[0].saturating_add(end)).ok().filter(|_| live[0] > 0);
            piece.end = end.unwrap_or(u64::MAX);
            self.pieces.push(piece);
            // A piece that starts past the last turn is never needed. Before that, `ended ≤ start`.
            let Some(end) = end else { break };
            start = end;
        }
        let pieces = begin..self.pieces.len();
        self.nodes.push(Node { pieces: pieces.clone(), taken: [first.taken, second.taken] });
        Subtree { taken: first.taken + second.taken, sources, pieces }
    }

    /// The source and position of a turn.
    #[inline]
    pub fn turn(&self, tree: &Tree, turn: u64) -> (usize, u64) {
        tree.turn(&Descent { drain: self, guess: Cell::new(usize::MAX) }, turn)
    }

    #[inline]
    fn search(&self, node: usize, turns: u64) -> &Piece {
        let pieces = &self.pieces[self.nodes[node].pieces.clone()];
        &pieces[pieces.partition_point(|piece| piece.start <= turns) - 1]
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
    fn split(&self, node: usize, turns: u64) -> (u64, bool) {
        Descent { drain: self, guess: Cell::new(usize::MAX) }.split(node, turns)
    }
}

/// A way down the tree that guesses each node's piece from its parent's.
///
/// A child's clock differs from its parent's only by rounding, so the same sources have nearly always
/// ended for both. A level then costs one cache line and one division.
struct Descent<'a> {
    drain: &'a Drain,
    /// A piece of the node that comes next, or none at all.
    guess: Cell<usize>,
}

impl Split for Descent<'_> {
    #[inline(always)]
    fn split(&self, node: usize, turns: u64) -> (u64, bool) {
        let Self { drain, guess } = self;
        let piece = match drain.pieces.get(guess.get()) {
            Some(piece) if (piece.start..piece.end).contains(&turns) => piece,
            _ => drain.search(node, turns),
        };
        // The ideal part, and whether it rises with the next turn, which may be in another piece.
        let (now, remainder) = piece.part(turns);
        let rises = if turns == piece.end.wrapping_sub(1) {
            drain.search(node, piece.end).part(piece.end).0 > now
        } else {
            remainder >= piece.live[0] - piece.live[1]
        };
        // The bounds hold it back only in the drain's first turns. The lower never rises, and the
        // upper always does.
        let [first, second] = drain.nodes[node].taken;
        let (least, most) = (first, turns - second);
        let (taken, rises) = if now < least {
            (least, false)
        } else if now > most {
            (most, true)
        } else {
            (now, rises)
        };
        guess.set(select_unpredictable(rises, piece.below[0], piece.below[1]) as usize);
        (taken, rises)
    }
}
