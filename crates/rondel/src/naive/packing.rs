//! The rules of packing.

use std::cmp::Reverse;

use crate::pack::{Long, Method, Piece};

/// Every row of a [`Packing`](crate::pack::Packing). O(rows) a piece, or O(1) a token.
pub fn pack(lengths: &[u64], length: u64, method: Method) -> Vec<Vec<Piece>> {
    match method {
        Method::BestFit(long) => best_fit(lengths, length, long),
        Method::Concatenate => concatenate(lengths, length),
    }
}

fn best_fit(lengths: &[u64], length: u64, long: Long) -> Vec<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (document, &tokens) in (0..).zip(lengths) {
        let kept = match long {
            Long::Truncate if tokens > length => length,
            Long::Drop if tokens > length => 0,
            _ => tokens,
        };
        for start in (0..kept.div_ceil(length)).map(|piece| piece * length) {
            pieces.push(Piece { document, tokens: start..kept.min(start + length) });
        }
    }
    let size = |piece: &Piece| piece.tokens.end - piece.tokens.start;
    pieces.sort_by_key(|piece| (Reverse(size(piece)), piece.document, piece.tokens.start));

    let mut rows: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces {
        let room = |row: &Vec<Piece>| length - row.iter().map(size).sum::<u64>();
        match rows.iter_mut().filter(|row| room(row) >= size(&piece)).min_by_key(|row| room(row)) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    rows
}

fn concatenate(lengths: &[u64], length: u64) -> Vec<Vec<Piece>> {
    let tokens = |(document, &tokens)| (0..tokens).map(move |token| (document, token));
    let all: Vec<(u64, u64)> = (0..).zip(lengths).flat_map(tokens).collect();
    let piece = |run: &[(u64, u64)]| Piece {
        document: run[0].0,
        tokens: run[0].1..run[0].1 + run.len() as u64,
    };
    let row = |row: &[(u64, u64)]| row.chunk_by(|a, b| a.0 == b.0).map(piece).collect();
    all.chunks(length as usize).map(row).collect()
}
