//! Parts of documents, such as a run has left unread.

use std::ops::Range;
use std::sync::Arc;

use super::rule::{Error, Piece};
use crate::memory;

/// Pieces of a source's documents, in order, of which no two overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parts {
    documents: u64,
    pieces: Arc<Vec<Piece>>,
}

impl Parts {
    /// `None` if a piece is empty, is out of order, or is of none of the `documents`.
    pub fn new(documents: u64, pieces: Vec<Piece>) -> Option<Self> {
        let is_valid = pieces.iter().all(|it| it.document < documents && !it.tokens.is_empty())
            && pieces
                .is_sorted_by(|a, b| (a.document, a.tokens.end) <= (b.document, b.tokens.start));
        is_valid.then(|| Self { documents, pieces: Arc::new(pieces) })
    }

    /// How many documents the source has, even those with no piece here.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// The pieces, by document and then by start.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The numbers of a document's parts.
    pub(super) fn of(&self, document: u64) -> Range<u64> {
        let before = |document| self.pieces.partition_point(|it| it.document < document) as u64;
        before(document)..before(document + 1)
    }

    /// Turns a piece of a part into one of its document.
    pub(super) fn in_document(&self, piece: Piece) -> Piece {
        let Piece { document, tokens: part } = &self.pieces[piece.document as usize];
        let tokens = part.start + piece.tokens.start..part.start + piece.tokens.end;
        Piece { document: *document, tokens }
    }
}

/// Adds a piece, and joins it to the last if they are neighbours in a document.
pub(super) fn append(pieces: &mut Vec<Piece>, piece: Piece) -> Result<(), Error> {
    match pieces.last_mut() {
        Some(last) if (last.document, last.tokens.end) == (piece.document, piece.tokens.start) => {
            last.tokens.end = piece.tokens.end;
        }
        _ => {
            memory::grow(pieces, 1)?;
            pieces.push(piece);
        }
    }
    Ok(())
}
