//! Where a file's documents end: by its index, or else by a separator.

use std::io;
use std::path::Path;

use super::error::{Error, Fault, invalid};
use super::file::{File, Index, required};
use super::separator::Separator;
use super::{datatrove, dolma, megatron, plausible, scan};

/// The bytes that are scanned between two reports of progress.
const STRETCH: usize = 1 << 24;

/// The documents of an index that are compared with a separator, if there are both.
const COMPARED: usize = 16;

impl File {
    /// Where each document ends, in tokens. Each starts where the one before it ends.
    ///
    /// `load` is as for [`open`](Self::open), and `progress` is told of each stretch of bytes that
    /// has been scanned. Fails if the index is damaged or contradicts the separator, if there is
    /// neither, if the type cannot hold the separator, or if that gives implausible documents.
    pub fn ends<B: AsRef<[u8]>>(
        &self,
        separator: Option<Separator>,
        load: impl Fn(&Path) -> io::Result<B>,
        progress: impl FnMut(usize),
    ) -> Result<Vec<u64>, Error> {
        let mut listed = None;
        if let Some((kind, path)) = &self.index {
            let ends = self.listed(*kind, required(path, &load)?.as_ref());
            listed = Some(ends.map_err(|fault| fault.at(path))?);
        }
        let Some(separator) = separator else {
            return listed.ok_or_else(|| Fault::NoSeparator.at(&self.path));
        };
        let bytes = required(&self.path, &load)?;
        let find = || {
            let (bytes, stored) = (self.tokens_in(bytes.as_ref())?, self.stored(separator)?);
            match listed {
                Some(ends) => compare(&ends, bytes, separator, &stored).map(|()| ends),
                None => {
                    let ends = scanned(bytes, separator, &stored, progress)?;
                    if !self.is_trusted {
                        let is_at_edge = has_it(bytes, separator, &stored);
                        plausible::check_documents(&ends, separator, is_at_edge)?;
                    }
                    Ok(ends)
                }
            }
        };
        find().map_err(|fault| fault.at(&self.path))
    }

    fn listed(&self, kind: Index, index: &[u8]) -> Result<Vec<u64>, Fault> {
        let ends = match kind {
            Index::Megatron => megatron::Index::open(index)?.ends()?,
            Index::Datatrove => datatrove::ends(index)?,
            Index::Dolma => dolma::ends(index)?,
        };
        let (listed, tokens) = (ends.last().copied().unwrap_or(0), self.tokens());
        if listed != tokens {
            let (path, dtype) = (self.path.display(), self.dtype);
            return invalid(format!(
                "it lists {listed} tokens, but {path} has {tokens} of {dtype}"
            ));
        }
        Ok(ends)
    }

    fn tokens_in<'a>(&self, file: &'a [u8]) -> Result<&'a [u8], Fault> {
        match (self.bytes.end, file.len()) {
            (had, has) if had == has => Ok(&file[self.bytes()]),
            (had, has) => invalid(format!("it had {had} bytes, but now has {has}")),
        }
    }

    fn stored(&self, separator: Separator) -> Result<Vec<u8>, Fault> {
        let (Separator::Eos(token) | Separator::Bos(token)) = separator;
        match self.dtype.stored(token) {
            Some(bytes) => Ok(bytes[..self.dtype.size()].into()),
            None => invalid(format!("its type, {}, cannot hold {separator}", self.dtype)),
        }
    }
}

/// What is left at either edge of the file is a document too.
fn scanned(
    bytes: &[u8],
    separator: Separator,
    stored: &[u8],
    mut progress: impl FnMut(usize),
) -> Result<Vec<u64>, Fault> {
    let (mut ends, tokens) = (Vec::new(), (bytes.len() / stored.len()) as u64);
    // A document ends after an `eos`, or at a `bos` that is not the first token.
    let rest = match separator {
        Separator::Eos(_) => bytes,
        Separator::Bos(_) => bytes.get(stored.len()..).unwrap_or_default(),
    };
    for (stretch, first) in rest.chunks(STRETCH).zip((1..).step_by(STRETCH / stored.len())) {
        scan::find(stretch, stored, first, &mut ends)?;
        progress(stretch.len());
    }
    if ends.last().copied().unwrap_or(0) < tokens {
        ends.push(tokens);
    }
    Ok(ends)
}

/// Checks that the first few documents of an index have the separator in its place.
fn compare(ends: &[u64], bytes: &[u8], separator: Separator, stored: &[u8]) -> Result<(), Fault> {
    let mut start = 0;
    for (number, &end) in ends.iter().enumerate().take(COMPARED) {
        let end = end as usize * stored.len();
        let document = &bytes[std::mem::replace(&mut start, end)..end];
        if !has_it(document, separator, stored) && !document.is_empty() {
            return invalid(format!(
                "its index gives the documents, and number {number} has no {separator}"
            ));
        }
    }
    Ok(())
}

/// Whether some tokens have the separator where a document would.
fn has_it(bytes: &[u8], separator: Separator, stored: &[u8]) -> bool {
    match separator {
        Separator::Eos(_) => bytes.ends_with(stored),
        Separator::Bos(_) => bytes.starts_with(stored),
    }
}
