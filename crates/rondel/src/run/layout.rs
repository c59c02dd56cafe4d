//! All that decides a source's rows, besides its documents.

use super::{Error, Identity, holdout};
use crate::pack::{self, Method, Packing, Parts};
use crate::{digest, memory};

/// Which of a source's tokens go into rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// All the documents but so many, which are held out.
    Training(u64),
    /// Just those.
    HeldOut(u64),
    /// Parts of documents, such as an earlier run left unread.
    Parts(Parts),
}

/// How a source's documents become rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The tokens in a row.
    pub length: u64,
    /// How rows are filled.
    pub method: Method,
    /// The token in places that hold no other.
    pub pad: i64,
    /// Which tokens go into rows.
    pub selection: Selection,
}

impl Layout {
    /// Packs the documents that lie between these `bounds`. Those that are left out count as empty,
    /// so every document keeps its number. Fails as [`Packing::new`] does, or if there are too few.
    pub fn pack(&self, bounds: &[u64]) -> Result<Packing, Error> {
        let Self { length, method, .. } = *self;
        Ok(match &self.selection {
            Selection::Parts(parts) => Packing::of_parts(parts.clone(), length, method),
            Selection::Training(0) => Packing::new(lengths(bounds), length, method),
            _ => {
                let is_in = self.chooser(bounds)?;
                let kept = |(document, tokens)| if is_in(document) { tokens } else { 0 };
                Packing::new(lengths(bounds).enumerate().map(kept), length, method)
            }
        }?)
    }

    /// The documents that best fit finds too long for a row.
    pub fn too_long(&self, bounds: &[u64]) -> Result<Vec<u64>, Error> {
        if let Selection::Parts(parts) = &self.selection {
            let long = parts.pieces().iter().filter(|piece| piece.size() > self.length);
            return Ok(long.map(|piece| piece.document).collect());
        }
        let is_in = self.chooser(bounds)?;
        let long =
            lengths(bounds).enumerate().filter(|&(at, tokens)| tokens > self.length && is_in(at));
        Ok(long.map(|(document, _)| document as u64).collect())
    }

    /// Says whether a document is on this side of the holdout.
    fn chooser(&self, bounds: &[u64]) -> Result<impl Fn(usize) -> bool + use<>, Error> {
        let (wanted, side) = match self.selection {
            Selection::Training(held) => (held, 0),
            Selection::HeldOut(held) => (held, 1),
            Selection::Parts(_) => (0, 0),
        };
        let documents = lengths(bounds).len() as u64;
        if wanted > documents {
            return Err(Error::TooFewDocuments { wanted, documents });
        }
        let mut bits =
            memory::zeros::<u64>(bounds.len().div_ceil(64)).map_err(pack::Error::from)?;
        holdout::chosen(wanted, documents).for_each(|it| bits[it as usize / 64] |= 1 << (it % 64));
        Ok(move |document: usize| (bits[document / 64] >> (document % 64)) & 1 == side)
    }

    /// The digest of the lengths of the documents between these `bounds`.
    pub fn lengths_digest(bounds: &[u64]) -> String {
        digest::of_words(lengths(bounds))
    }

    /// What a saved state knows the rows by, given the digest of their documents' `lengths` and a
    /// `sample` of their tokens.
    pub fn identity(&self, lengths: &str, sample: String) -> Identity {
        // States of version 1 name a `long` even beside concatenation, on which it has no effect.
        let longs = ["truncate", "drop"].into_iter().filter(|_| self.method == Method::Concatenate);
        let aliases = longs.map(|long| self.digest_with(lengths, long)).collect();
        Identity { digest: Some(self.digest(lengths)), sample: Some(sample), aliases }
    }

    /// The digest of all that decides the rows, given that of their documents' `lengths`.
    pub fn digest(&self, lengths: &str) -> String {
        self.digest_with(lengths, self.method.names().1)
    }

    fn digest_with(&self, lengths: &str, long: &str) -> String {
        let (Self { length, pad, .. }, (method, _)) = (self, self.method.names());
        let selection = match &self.selection {
            Selection::Training(0) => String::new(),
            Selection::Training(held) => format!(" without {held}"),
            Selection::HeldOut(held) => format!(" only {held}"),
            Selection::Parts(parts) => {
                let words = parts
                    .pieces()
                    .iter()
                    .flat_map(|it| [it.document, it.tokens.start, it.tokens.end]);
                format!(" parts {}", digest::of_words(words))
            }
        };
        digest::short([format!("{lengths} {length} {method} {long} {pad}{selection}")])
    }
}

fn lengths(bounds: &[u64]) -> impl ExactSizeIterator<Item = u64> + Clone {
    bounds.iter().zip(bounds.get(1..).unwrap_or_default()).map(|(start, end)| end - start)
}
