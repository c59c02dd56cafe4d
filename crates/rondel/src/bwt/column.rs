//! A column, checked against its form, and the walk that gives its text.

use std::ops::Range;

use super::Error;
use super::form::Ends;
use super::rows::{Ending, Row, Stops};
use super::store::Store;
use super::symbol::Symbol;
use super::tuning::Tuning;
use super::walk::{Halt, Job, Start, Text, Walker};

/// What the walks of a column must add up to. It outlives the column's own symbols.
#[derive(Clone)]
pub struct Shape<S> {
    pub ends: Ends<S>,
    /// Above 0.
    pub len: usize,
    /// The rows at which its strings end.
    roots: Range<u64>,
    /// The text may be a word written `r` times, for any `r` that divides this.
    repeats: usize,
}

impl<S: Symbol> Shape<S> {
    /// `None` if the column is empty, which is valid. Fails if its index or its marker is not there.
    pub fn of(column: Store<S>, ends: Ends<S>, threads: usize) -> Result<Option<Self>, Error> {
        let len = column.len();
        let one_root = |index: usize, largest: usize, root: usize| match index <= largest {
            true => Ok(root as u64..root as u64 + 1),
            false => Err(Error::IndexOutOfRange { index, largest }),
        };
        let roots = match ends {
            Ends::Indexed(index) => one_root(index, len, 0)?,
            Ends::Cyclic(index) => one_root(index, len.saturating_sub(1), index)?,
            Ends::Marked(marker) => 0..column.count(threads, |it| it == marker)?,
            Ends::MarkedInPlace(marker) => {
                column.count(threads, |it| it < marker)?
                    ..column.count(threads, |it| it <= marker)?
            }
        };
        if len == 0 {
            return Ok(None);
        } else if roots.is_empty() {
            return Err(Error::NoMarker);
        }
        let repeats = if let Ends::Cyclic(_) = ends { repeats(column)? } else { 1 };
        Ok(Some(Self { ends, len, roots, repeats }))
    }

    /// With the row of a removed marker.
    pub fn rows(&self) -> usize {
        self.len + usize::from(self.ends.removed().is_some())
    }

    /// Walks every row into the `lent` memory. Fails unless they are a text.
    pub fn walk(
        &self,
        table: &dyn Walker<S>,
        lent: &mut [u8],
        tuning: &Tuning,
        threads: usize,
    ) -> Result<Text, Error> {
        let ending = if let Ends::Cyclic(_) = self.ends { Ending::Symbol } else { Ending::Marker };
        let root = |string: usize| table.place(Row(self.roots.start + string as u64));
        let (strings, stride) =
            ((self.roots.end - self.roots.start) as usize, tuning.column_stride(self.len as u64));
        let stops = &Stops::new(root(0)..root(strings), ending, table.places(), Some(stride));
        let start = &|walk: usize| match walk.checked_sub(strings) {
            None => Some(Start { walk, place: root(walk) }),
            Some(cut) => Some(Start { walk, place: table.start(stops, cut)? }),
        };
        let (walks, strip, progress) = (strings + stops.cuts(), tuning.strip, &0.into());
        let job = Job { stops, walks, start, threads, strip, patience: u64::MAX, progress };
        let walked = table.walk(&job, Some(lent)).map_err(|halt| match halt {
            Halt::Memory(exhausted) => exhausted,
            Halt::Damage(_) | Halt::GaveUp => {
                unreachable!("a column's rows are sound, and its walks patient")
            }
        })?;

        let marker = self.ends.marker();
        let text =
            Text::of_strings(walked, strings, bytemuck::cast_slice(marker.as_slice()), |_| {})?;
        let (reached, len) = (text.len(), self.len);
        if len.is_multiple_of(reached) && self.repeats.is_multiple_of(len / reached) {
            Ok(text)
        } else {
            Err(Error::ShortCycle { reached, len })
        }
    }
}

/// The greatest number that divides the length of every run. A word written `r` times has the
/// word's own column, with each symbol written `r` times. Most columns give 1 after a few runs.
fn repeats<S: Symbol>(column: Store<S>) -> Result<usize, Error> {
    // That number divides the column's length, and the place of every change of symbol.
    let (mut common, mut start) = (column.len(), 0);
    while common > 1 && start + 1 < column.len() {
        let (end, mut last) = (column.len().min(2 * start + 64), None);
        column.visit(start..end, |symbols| {
            for run in symbols.chunk_by(|a, b| a == b) {
                if last.replace(run[0]).is_some_and(|last| last != run[0]) {
                    common = num_integer::gcd(common, start);
                }
                start += run.len();
            }
        })?;
        start = end - 1;
    }
    Ok(common)
}
