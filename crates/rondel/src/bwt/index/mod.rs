//! The sequences in an index that ropebwt, msbwt or SGA has made.
//!
//! **Rule.** An index is a column in the [`Marked`](super::Form::Marked) form, stored as runs.
//! String `i` is read backwards from row `i` to its marker.
//!
//! **Invariant.** The column is never unpacked, and only a few strings are held at a time. No string
//! is given from bytes that failed a check, and reading all of them checks that they cover every row.
//!
//! **Cost.** For `n` symbols in `r` runs: O(n) time, and the lesser of `n / 2` and about `12 r`
//! bytes. Long strings beside the first of those take `n / 4` more, if that is allowed. A few strings of an `.fmd` cost only their own length. So does a region, with samples.
//!
//! ```
//! # let sga = [&b"\xca\xca"[..], &2u64.to_le_bytes(), &8u64.to_le_bytes(), &5u64.to_le_bytes(), &[0; 4], b"\x61\x41\x02\x62\x22"].concat();
//! let index = rondel::bwt::Index::read(&sga[..])?;
//! assert_eq!((index.len(), index.get(1)?), (2, b"AGC".to_vec()));
//!
//! let (mut strings, mut fasta) = (index.strings(&[0..2])?, Vec::new());
//! while let Some(piece) = strings.next_piece()? {
//!     if piece.first {
//!         fasta.extend(format!(">{}\n", piece.string).bytes());
//!     }
//!     fasta.extend(piece.bases.iter().chain(piece.last.then_some(&b'\n')));
//! }
//! assert_eq!(fasta, b">0\nAGG\n>1\nAGC\n");
//! # Ok::<(), rondel::bwt::index::Error>(())
//! ```

mod batch;
mod bytes;
mod error;
mod marks;
mod names;
mod paired;
mod regions;
mod sieve;
mod stored;
mod strands;
mod strings;
mod table;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::num::NonZeroUsize;
use std::ops::Range;

use memmap2::Mmap;

pub use super::format::Format;
use super::kind::Kind;
use crate::memory;
use bytes::Bytes;
pub use error::Error;
pub use names::{Record, Roll};
pub use regions::{Region, Regions};
use stored::Stored;
use strings::Numbers;
pub use strings::{Piece, Strings};
use table::Context;

/// An open index. Its clones share the file, and any table that has been built.
#[derive(Clone)]
pub struct Index(Context);

impl std::fmt::Debug for Index {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "Index({}, {} strings, {} symbols)",
            self.format(),
            self.len(),
            self.symbols()
        )
    }
}

impl Index {
    /// Reads a whole index into memory, through gzip if need be.
    ///
    /// Fails if it has no known format, or is damaged. Most of an `.fmd` is checked only when used.
    pub fn read(stream: impl Read) -> Result<Self, Error> {
        Self::new(Bytes::read(stream)?)
    }

    /// Like [`read`](Self::read), but maps the file if it can, so that it takes no memory of its own.
    ///
    /// # Safety
    ///
    /// Nothing may change or shorten the file while this index, or anything made from it, lives.
    #[expect(unsafe_code, reason = "a mapped index may be larger than memory")]
    pub unsafe fn map(file: &std::fs::File) -> Result<Self, Error> {
        // SAFETY: the caller promises that the bytes stay as they are.
        match unsafe { Mmap::map(file) } {
            Ok(map) if Format::of(&map).is_some() => Self::new(Bytes::Mapped(map)),
            _ => Self::read(file),
        }
    }

    fn new(bytes: Bytes) -> Result<Self, Error> {
        Ok(Self(Context::new(Stored::new(bytes)?)))
    }

    /// Uses up to this many threads, and at most 256. Results do not depend on it.
    #[must_use]
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.0.threads = threads.get().min(256);
        self
    }

    /// Reads an `.fmd` without a table, many times more slowly, if that would need more than this
    /// many bytes or cannot be allocated. The other formats always need one.
    ///
    /// Long strings are walked twice if a quarter of a byte for each symbol would not fit as well.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.0.memory = bytes;
        self
    }

    /// Uses the kind of rows with this name where it can. This is for the benchmarks, and is no
    /// part of the stable interface.
    #[doc(hidden)]
    #[must_use]
    pub fn rows(mut self, name: &str) -> Self {
        self.0.tuning.forced = Some(Kind::named(name));
        self
    }

    /// The kind of file.
    pub fn format(&self) -> Format {
        self.0.file.format
    }

    /// How many strings there are. With both strands, that is twice the sequences.
    pub fn len(&self) -> u64 {
        self.0.file.strings()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of the column, which has a marker for each string.
    pub fn symbols(&self) -> u64 {
        self.0.file.rows()
    }

    /// How often a letter of `ACGTN` occurs. Any other character occurs 0 times.
    pub fn count(&self, letter: char) -> u64 {
        self.0.file.count(letter)
    }

    /// How many runs of equal symbols the column has. This reads and checks the whole file.
    pub fn runs(&self) -> Result<u64, Error> {
        Ok(self.0.file.census(1)?.runs)
    }

    /// One string, whole.
    pub fn get(&self, string: u64) -> Result<Vec<u8>, Error> {
        self.0.file.check_number(string)?;
        let (mut strings, mut bases) = (self.strings(&[string..string + 1])?, Vec::new());
        while let Some(piece) = strings.next_piece()? {
            append(&mut bases, piece)?;
        }
        Ok(bases)
    }

    /// The strings with these numbers, in this order. Fails at once if one is not there.
    pub fn strings(&self, numbers: &[Range<u64>]) -> Result<Strings, Error> {
        Ok(Strings::new(&self.0, Numbers::new(self.checked(numbers)?, 1)))
    }

    /// The even ones of those, which are the sequences that ropebwt was given.
    ///
    /// Also fails, now or later, if an odd string is not the reverse complement of the even. A few
    /// pairs are compared whole, and every pair by its first bases.
    pub fn forward_strings(&self, numbers: &[Range<u64>]) -> Result<Strings, Error> {
        let even = |range: Range<u64>| range.start.next_multiple_of(2)..range.end;
        let strings = Strings::new(&self.0, Numbers::new(self.checked(numbers)?.map(even), 2));
        paired::check(&self.0, &strings)?;
        Ok(strings)
    }

    /// The bases of one region. See [`regions`](Self::regions).
    pub fn fetch(&self, region: Region, samples: Option<&mut dyn Read>) -> Result<Vec<u8>, Error> {
        let (mut regions, mut bases) = (self.regions(&[region], samples)?, Vec::new());
        while let Some(piece) = regions.next_piece()? {
            append(&mut bases, piece)?;
        }
        Ok(bases)
    }

    /// These regions, in this order. `samples` is the `.ssa` that ropebwt3 made for this index,
    /// gzipped or not, and is read once. Without it, each string is first walked from end to start.
    ///
    /// Fails at once if a region is reversed or starts past its string's end, or if the samples
    /// are damaged or belong to another index.
    pub fn regions(
        &self,
        regions: &[Region],
        samples: Option<&mut dyn Read>,
    ) -> Result<Regions, Error> {
        Regions::new(&self.0, regions, samples)
    }

    /// How many strings each of some names is for: 1, or 2 if its other strand follows it.
    ///
    /// Fails if they cannot be this index's names, in its order. Check each length as it is read, too.
    pub fn check_names(&self, names: &Roll) -> Result<u64, Error> {
        names.check(&self.0)
    }

    /// The share that is done of the work asked for so far. Another thread may ask while it runs.
    pub fn progress(&self) -> f64 {
        self.0.file.progress.share()
    }

    fn checked(&self, numbers: &[Range<u64>]) -> Result<impl Iterator<Item = Range<u64>>, Error> {
        let filled = numbers.iter().filter(|range| !range.is_empty()).cloned();
        filled.clone().try_for_each(|range| self.0.file.check_number(range.end - 1))?;
        Ok(filled)
    }
}

fn append(bases: &mut Vec<u8>, piece: Piece) -> Result<(), Error> {
    memory::grow(bases, piece.bases.len())?;
    bases.extend_from_slice(piece.bases);
    Ok(())
}
