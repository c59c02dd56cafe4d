//! A column in memory, checked against its form.

use std::ops::Range;

use super::form::Ends;
use super::rows::{Ending, Place, Row, Stops};
use super::symbol::Symbol;
use super::tuning::Tuning;
use super::walk::text::Shape;
use super::{Error, threads};

pub struct Column<'a, S> {
    /// Never empty.
    pub symbols: &'a [S],
    pub ends: Ends<S>,
    pub shape: Shape<S>,
}

impl<'a, S: Symbol> Column<'a, S> {
    /// `None` if it is empty, which is valid. Fails if its index or its marker is not there.
    pub fn new(symbols: &'a [S], ends: Ends<S>, threads: usize) -> Result<Option<Self>, Error> {
        let one_root = |index: usize, largest: usize, root: usize| match index <= largest {
            true => Ok(root as Row..root as Row + 1),
            false => Err(Error::IndexOutOfRange { index, largest }),
        };
        let roots = match ends {
            Ends::Indexed(index) => one_root(index, symbols.len(), 0)?,
            Ends::Cyclic(index) => one_root(index, symbols.len().saturating_sub(1), index)?,
            Ends::Marked(marker) => 0..count(symbols, threads, |it| it == marker),
            Ends::MarkedInPlace(marker) => {
                count(symbols, threads, |it| it < marker)..count(symbols, threads, |it| {
                    it <= marker
                })
            }
        };
        if symbols.is_empty() {
            return Ok(None);
        } else if roots.is_empty() {
            return Err(Error::NoMarker);
        }
        let repeats = if let Ends::Cyclic(_) = ends { repeats(symbols) } else { 1 };
        Ok(Some(Self { symbols, ends, shape: Shape { roots, marker: ends.marker(), repeats } }))
    }

    /// With the row of a removed marker.
    pub fn rows(&self) -> usize {
        self.symbols.len() + usize::from(self.ends.removed().is_some())
    }

    /// The stops in a table that has so many `places`, and has the roots at these.
    pub fn stops(&self, roots: Range<Place>, places: Place, tuning: &Tuning) -> Stops {
        let ending = if let Ends::Cyclic(_) = self.ends { Ending::Symbol } else { Ending::Marker };
        Stops::new(roots, ending, places, Some(tuning.column_stride(self.symbols.len() as u64)))
    }
}

/// How many symbols pass a test.
pub fn count<S: Symbol>(symbols: &[S], threads: usize, test: impl Fn(S) -> bool + Sync) -> u64 {
    // A count that fits a byte can be made a whole vector at a time.
    let in_block = |block: &[S]| u64::from(block.iter().map(|&it| u8::from(test(it))).sum::<u8>());
    let parts = symbols.chunks(threads::share(symbols.len(), threads));
    threads::map(threads, parts, |part| part.chunks(128).map(in_block).sum::<u64>()).iter().sum()
}

/// The greatest number that divides the length of every run. A word written `r` times has the
/// word's own column, with each symbol written `r` times. Most columns give 1 after a few runs.
fn repeats<S: Symbol>(symbols: &[S]) -> usize {
    let mut common = 0;
    for run in symbols.chunk_by(|a, b| a == b) {
        common = num_integer::gcd(common, run.len());
        if common == 1 {
            break;
        }
    }
    common
}
