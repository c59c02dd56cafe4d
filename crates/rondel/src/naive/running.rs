//! The rules of a run.

use std::collections::BTreeSet;
use std::ops::Range;

use super::mixing::{permuted, splitmix};
use crate::pack::Piece;

/// The `count` documents that a [`Holdout`](crate::run::Holdout) chooses. O(documents).
pub fn held_out(count: u64, documents: u64) -> Vec<u64> {
    permuted(&Vec::from_iter(0..documents), splitmix(0))[..count as usize].into()
}

/// The turns that some [`Skips`](crate::run::Skips) keep. O(skips) a turn.
pub fn kept_turns(skips: &[Range<u64>]) -> impl Iterator<Item = u64> {
    (0..).filter(|turn| !skips.iter().any(|skip| skip.contains(turn)))
}

/// [`Run::unread`](crate::run::Run::unread), from a source's `rows`. O(log n) a token.
///
/// `read` has the epoch and the row of each turn that the source has had, even a skipped one.
pub fn unread(rows: &[Vec<Piece>], read: &[(u64, u64)], excluded: &[u64]) -> Vec<Piece> {
    let epoch = read.last().map_or(0, |&(epoch, _)| epoch);
    let left = (0..).zip(rows).filter(|&(row, _)| !read.contains(&(epoch, row)));
    let pieces = left.flat_map(|(_, pieces)| pieces).filter(|it| !excluded.contains(&it.document));
    let tokens: BTreeSet<(u64, u64)> =
        pieces.flat_map(|it| it.tokens.clone().map(|token| (it.document, token))).collect();
    let piece = |run: &[(u64, u64)]| Piece {
        document: run[0].0,
        tokens: run[0].1..run[0].1 + run.len() as u64,
    };
    Vec::from_iter(tokens).chunk_by(|a, b| (a.0, a.1 + 1) == *b).map(piece).collect()
}
