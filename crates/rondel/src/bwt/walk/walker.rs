//! Any table behind one pointer, so that only the inner loops are compiled for each kind.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::lanes::{self, Round, Start, Take};
use super::legs::{self, Leg};
use crate::bwt::rows::{Place, Row, Rows, Stops, Table};
use crate::bwt::threads;

/// Walks that a thread claims at once, so that short strings do not contend for them.
const CLAIM: usize = 16;

pub trait Walker<S>: Sync {
    fn lanes(&self) -> usize;
    fn places(&self) -> Place;
    fn place(&self, row: Row) -> Place;

    /// The place of a cut, if a walk begins there: it has a row, and that is no root.
    fn start(&self, stops: &Stops, cut: usize) -> Option<Place>;

    /// [`lanes::walk`].
    fn walk(
        &self,
        stops: &Stops,
        strip: usize,
        starts: &mut dyn Iterator<Item = Start>,
        take: &mut Take<S>,
    ) -> ControlFlow<()>;

    /// [`legs::walk`].
    fn walk_legs(&self, legs: &mut [Leg<S>], marker: S);

    /// Writes the column that the table was made from, without the row of a `removed` marker.
    fn write_column(&self, removed: Option<usize>, column: &mut [S]);
}

impl<T: Table> Walker<T::Symbol> for T {
    fn lanes(&self) -> usize {
        fn of<R: Rows>(_: R) -> usize {
            R::LANES
        }
        of(self.rows())
    }

    fn places(&self) -> Place {
        self.rows().places()
    }

    fn place(&self, row: Row) -> Place {
        self.rows().place(row)
    }

    fn start(&self, stops: &Stops, cut: usize) -> Option<Place> {
        let (rows, place) = (self.rows(), stops.place(cut));
        (place < rows.places() && rows.has(place) && !stops.is_root(place)).then_some(place)
    }

    fn walk(
        &self,
        stops: &Stops,
        strip: usize,
        starts: &mut dyn Iterator<Item = Start>,
        take: &mut Take<T::Symbol>,
    ) -> ControlFlow<()> {
        lanes::walk(&self.rows(), stops, strip, starts, take)
    }

    fn walk_legs(&self, legs: &mut [Leg<T::Symbol>], marker: T::Symbol) {
        legs::walk(self.rows(), legs, marker);
    }

    fn write_column(&self, removed: Option<usize>, column: &mut [T::Symbol]) {
        let rows = self.rows();
        let removed = removed.map(|row| rows.place(row as Row));
        let places = (0..rows.places()).filter(|&place| rows.has(place) && Some(place) != removed);
        column.iter_mut().zip(places).for_each(|(symbol, place)| *symbol = rows.symbol(place));
    }
}

impl<S> dyn Walker<S> + '_ {
    /// Like `walk`, until `take` fails.
    pub fn try_walk<E>(
        &self,
        stops: &Stops,
        strip: usize,
        mut starts: impl Iterator<Item = Start>,
        mut take: impl FnMut(Round<S>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut taken = Ok(());
        let _ = self.walk(stops, strip, &mut starts, &mut |round| {
            taken = take(round);
            if taken.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        taken
    }

    /// Does walks `0..walks` on several threads. `start` gives a walk's place, if it has one.
    pub fn share<E: Send>(
        &self,
        stops: &Stops,
        strip: usize,
        walks: usize,
        threads: usize,
        start: impl Fn(usize) -> Option<Place> + Sync,
        take: impl Fn(Round<S>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let claimed = AtomicUsize::new(0);
        let work = |_| {
            let claims = std::iter::repeat_with(|| claimed.fetch_add(CLAIM, Relaxed));
            let mine = claims.flat_map(|first| first..first + CLAIM).take_while(|&it| it < walks);
            let starts = mine.filter_map(|walk| Some(Start { walk, place: start(walk)? }));
            self.try_walk(stops, strip, starts.fuse(), &take)
        };
        threads::map(threads, 0..threads, work).into_iter().collect()
    }
}
