//! The sequences in an index that ropebwt, msbwt or SGA has made.
//!
//! **Rule.** An index is a column in the [`Marked`](super::Form::Marked) form, stored as runs.
//! String `i` is read backwards from row `i` to its marker.
//!
//! **Invariant.** The column is never unpacked, and only a few strings are held at a time. No string
//! is given from bytes that failed a check, and reading all of them checks that they cover every row.
//!
//! **Cost.** For `n` symbols in `r` runs: O(n) time, and the lesser of `n / 2` and about `12 r`
//! bytes. A few strings of an `.fmd` cost only their own length.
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
mod strands;
mod strings;
mod table;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use super::format::Format;
use super::format::{Counts, fmd};
use super::memory;
use bytes::Bytes;
pub use strings::{Piece, Strings};
use table::Tables;

/// Why an index cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The first bytes are those of no [`Format`].
    #[error("this is not an index; expected one of ropebwt (fmd, fmr, bre), msbwt or SGA")]
    Unknown,
    /// The file is cut short, or disagrees with itself.
    #[error("the {format} file is damaged at byte {at}: {reason}")]
    Damaged {
        /// Its format.
        format: Format,
        /// Where the fault shows, after any gzip has been unpacked.
        at: u64,
        /// What is wrong there.
        reason: String,
    },
    /// Some rows belong to no string.
    #[error("the strings cover {reached} of {rows} rows, so the index is damaged")]
    Uncovered {
        /// The symbols and markers that were found.
        reached: u64,
        /// The column's length.
        rows: u64,
    },
    /// A string was asked for that is not there.
    #[error("there is no string {string}; the index has {strings}, numbered from 0")]
    NoString {
        /// Its number.
        string: u64,
        /// How many there are.
        strings: u64,
    },
    /// The strings are not each followed by their reverse complement.
    #[error("the index does not hold both strands in turn: {reason}")]
    Unpaired {
        /// What shows that.
        reason: String,
    },
    /// The bytes could not be read, or their gzip is damaged.
    #[error("{reason}")]
    Io {
        /// What the reader said.
        reason: String,
    },
    /// Memory could not be allocated.
    #[error(transparent)]
    Memory(#[from] super::Error),
}

impl From<crate::memory::Exhausted> for Error {
    fn from(exhausted: crate::memory::Exhausted) -> Self {
        Self::Memory(exhausted.into())
    }
}

/// An open index. Its clones share the file, and any table that has been built.
#[derive(Clone)]
pub struct Index {
    file: Arc<File>,
    threads: usize,
    memory: u64,
}

struct File {
    bytes: Bytes,
    format: Format,
    counts: Counts,
    tables: Tables,
    /// Steps taken, and steps foreseen.
    done: AtomicU64,
    foreseen: AtomicU64,
}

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

    fn new(bytes: Bytes) -> Result<Self, Error> {
        let (format, mut counts) = (Format::of(&bytes).ok_or(Error::Unknown)?, [0; 6]);
        match format {
            Format::Fmd => {
                counts = fmd::File::open(&bytes).map_err(|fault| fault.of(format))?.counts
            }
            _ => format.visit(&bytes, |code, len| counts[usize::from(code)] += len)?,
        }
        if let (0, rows @ 1..) = (counts[0], counts.iter().sum()) {
            return Err(Error::Uncovered { reached: 0, rows });
        }
        let (tables, done, foreseen) = Default::default();
        let file = Arc::new(File { bytes, format, counts, tables, done, foreseen });
        Ok(Self { file, threads: 1, memory: u64::MAX })
    }

    /// Uses up to this many threads, and at most 256. Results do not depend on it.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: threads.get().min(256), ..self }
    }

    /// Reads an `.fmd` without a table, many times more slowly, if that would need more than this
    /// many bytes or cannot be allocated. The other formats always need one.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The kind of file.
    pub fn format(&self) -> Format {
        self.file.format
    }

    /// How many strings there are. With both strands, that is twice the sequences.
    pub fn len(&self) -> u64 {
        self.file.counts[0]
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of the column, which has a marker for each string.
    pub fn symbols(&self) -> u64 {
        self.file.counts.iter().sum()
    }

    /// How often a letter of `ACGTN` occurs. Any other character occurs 0 times.
    pub fn count(&self, letter: char) -> u64 {
        let mut bases = self.format().letters().iter().zip(self.file.counts).skip(1);
        bases.find(|&(&known, _)| char::from(known) == letter).map_or(0, |(_, count)| count)
    }

    /// How many runs of equal symbols the column has. This reads and checks the whole file.
    pub fn runs(&self) -> Result<u64, Error> {
        Ok(table::census(&self.file)?.runs)
    }

    /// One string, whole.
    pub fn get(&self, string: u64) -> Result<Vec<u8>, Error> {
        self.check_number(string)?;
        let (mut strings, mut bases) =
            (Strings::new(self, vec![string..string + 1], 1), Vec::new());
        while let Some(piece) = strings.next_piece()? {
            memory::grow(&mut bases, piece.bases.len())?;
            bases.extend_from_slice(piece.bases);
        }
        Ok(bases)
    }

    /// The strings with these numbers, in this order. Fails at once if one is not there.
    pub fn strings(&self, numbers: &[Range<u64>]) -> Result<Strings, Error> {
        Ok(Strings::new(self, self.checked(numbers)?, 1))
    }

    /// The even ones of those, which are the sequences that ropebwt was given.
    ///
    /// Also fails if, in a few pairs, the odd string is not the reverse complement of the even.
    pub fn forward_strings(&self, numbers: &[Range<u64>]) -> Result<Strings, Error> {
        let even = |range: Range<u64>| range.start.next_multiple_of(2)..range.end;
        let strings = Strings::new(self, self.checked(numbers)?.into_iter().map(even).collect(), 2);
        strands::check(self, &strings)?;
        Ok(strings)
    }

    /// The share that is done of the work asked for so far. Another thread may ask while it runs.
    pub fn progress(&self) -> f64 {
        (self.file.done.load(Relaxed) as f64 / self.file.foreseen.load(Relaxed).max(1) as f64)
            .min(1.0)
    }

    fn checked(&self, numbers: &[Range<u64>]) -> Result<Vec<Range<u64>>, Error> {
        let filled: Vec<_> = numbers.iter().filter(|range| !range.is_empty()).cloned().collect();
        filled.iter().try_for_each(|range| self.check_number(range.end - 1))?;
        Ok(filled)
    }

    fn check_number(&self, string: u64) -> Result<(), Error> {
        if string < self.len() {
            Ok(())
        } else {
            Err(Error::NoString { string, strings: self.len() })
        }
    }
}

impl File {
    fn foresee(&self, steps: u64) {
        let _ = self.foreseen.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(steps)));
    }

    fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}
