//! Any table behind one pointer, so that only the inner loops are compiled for each kind.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::job::{Halt, Job, Start};
use super::lanes;
use super::ledger::{Ledger, Walked};
use super::legs::{self, Leg};
use super::spool::Spool;
use crate::bwt::format::Fault;
use crate::bwt::rows::{Place, Row, Rows, Stops, Table};
use crate::bwt::{threads, tuning};

pub trait Walker<S>: Sync {
    fn lanes(&self) -> usize;
    fn places(&self) -> Place;
    fn place(&self, row: Row) -> Place;

    /// About how many bytes of spool so many symbols take.
    fn spool_bytes(&self, symbols: usize) -> usize;

    /// The place of a cut, if a walk begins there: it has a row, and that is no root.
    fn start(&self, stops: &Stops, cut: usize) -> Option<Place>;

    /// Does a job's walks. If memory is `lent`, even too little, their symbols are kept.
    fn walk(&self, job: &Job, lent: Option<&mut [u8]>) -> Result<Walked, Halt>;

    /// [`legs::walk`].
    fn walk_legs(&self, legs: &mut [Leg<S>], marker: S) -> Result<(), Fault>;

    /// Writes the column that the table was made from, without the row of a `removed` marker.
    fn write_column(&self, removed: Option<usize>, column: &mut [S]);
}

/// The constants of some rows, whose type has no name here.
fn lanes_and_bits<R: Rows>(_: R) -> (usize, u32) {
    (R::LANES, R::BITS)
}

impl<T: Table> Walker<T::Symbol> for T {
    fn lanes(&self) -> usize {
        lanes_and_bits(self.rows()).0
    }

    fn places(&self) -> Place {
        self.rows().places()
    }

    fn place(&self, row: Row) -> Place {
        self.rows().place(row)
    }

    fn spool_bytes(&self, symbols: usize) -> usize {
        symbols.div_ceil(4).saturating_mul(lanes_and_bits(self.rows()).1 as usize / 2)
    }

    fn start(&self, stops: &Stops, cut: usize) -> Option<Place> {
        let (rows, place) = (self.rows(), stops.place(cut));
        (place < rows.places() && rows.has(place) && !stops.is_root(place)).then_some(place)
    }

    fn walk(&self, job: &Job, lent: Option<&mut [u8]>) -> Result<Walked, Halt> {
        // A lane that stops early wastes the rest of its strip, so a small table gets short ones.
        let (rows, (lanes, bits)) = (self.rows(), lanes_and_bits(self.rows()));
        let strip = job
            .strip
            .min(self.spool_bytes(rows.places().0 as usize / 4 / lanes.min(job.walks.max(1))));
        let strip = strip.max(1).next_multiple_of(8);
        let ledger =
            Mutex::new(Ledger::new(job.walks, Spool::new(bits, strip, rows.letters()), lent)?);
        let claimed = AtomicUsize::new(0);
        let work = |_| {
            let claims = std::iter::repeat_with(|| claimed.fetch_add(tuning::CLAIM, Relaxed));
            let mine = claims
                .flat_map(|first| first..first + tuning::CLAIM)
                .take_while(|&it| it < job.walks);
            let starts: &mut dyn Iterator<Item = Start> = &mut mine.filter_map(job.start).fuse();
            lanes::walk(rows, job, strip, starts, &ledger)
        };
        threads::map(job.threads, 0..job.threads, work).into_iter().collect::<Result<(), _>>()?;
        Ok(ledger.into_inner().expect("no thread has panicked").walked)
    }

    fn walk_legs(&self, legs: &mut [Leg<T::Symbol>], marker: T::Symbol) -> Result<(), Fault> {
        legs::walk(self.rows(), legs, marker)
    }

    fn write_column(&self, removed: Option<usize>, column: &mut [T::Symbol]) {
        let rows = self.rows();
        let removed = removed.map(|row| rows.place(Row(row as u64)));
        let places = (0..rows.places().0)
            .map(Place)
            .filter(|&place| rows.has(place) && Some(place) != removed);
        column.iter_mut().zip(places).for_each(|(symbol, place)| *symbol = rows.step(place).symbol);
    }
}
