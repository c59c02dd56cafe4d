//! The inverse of a column in memory: choose its rows, walk them, and join the text.

use std::num::NonZeroUsize;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::column::Column;
use super::form::Ends;
use super::rows::Kind;
use super::table::{self, Build, Built, Scratch};
use super::tuning::Tuning;
use super::walk::text::Spooled;
use super::{Error, Form, Symbol, threads};
use crate::memory::{self, Buffer};

/// Recovers the text of a column, on one thread. O(n). A [`Decoder`] can use more threads,
/// keep its memory between calls, and work in place.
///
/// Fails if no text has this transform, or if memory runs out.
pub fn decode<S: Symbol>(column: &[S], form: Form<S>) -> Result<Vec<S>, Error> {
    let mut text = memory::reserved(column.len())?;
    text.extend_from_slice(column);
    Decoder::new().decode_in_place(&mut text, form)?;
    Ok(text)
}

/// Inverts columns, keeping most of its scratch memory from one call to the next.
///
/// It needs 4 bytes for each symbol (8 beyond 4·10⁹ symbols), 40 bytes for each string, a few
/// words for each distinct symbol, and unless it works in place one more copy of the column.
/// Symbols whose values exceed the column's length need 4 more bytes each. DNA and very repetitive
/// bytes need at most 1.6 bytes a symbol in all.
///
/// ```
/// use rondel::bwt::{Decoder, Form};
///
/// let mut decoder = Decoder::new().threads(std::thread::available_parallelism()?);
/// let mut data = *b"annbaa";
/// decoder.decode_in_place(&mut data, Form::Indexed(4))?;
/// assert_eq!(&data, b"banana");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Decoder {
    pub(super) threads: usize,
    pub(super) tuning: Tuning,
    /// For links or pairs, and for whatever else a call needs.
    room: Buffer,
    spare: Buffer,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}

impl Decoder {
    /// A decoder that uses one thread and has allocated nothing yet.
    pub fn new() -> Self {
        let (room, spare) = Default::default();
        Self { threads: 1, tuning: Tuning::SHIPPED, room, spare }
    }

    /// Uses up to this many threads, and at most 256. Results do not depend on it.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: threads.get().min(256), ..self }
    }

    /// Uses the kind of rows with this name where it can. This is for the benchmarks, and is no
    /// part of the stable interface.
    #[doc(hidden)]
    #[must_use]
    pub fn rows(self, name: &str) -> Self {
        Self { tuning: Tuning { forced: Kind::named(name), ..self.tuning }, ..self }
    }

    /// Writes the text of `column` to `text`. O(n).
    ///
    /// Fails, leaving `text` as it was, if the two differ in length, if no text has this
    /// transform, or if memory runs out.
    pub fn decode<S: Symbol>(
        &mut self,
        column: &[S],
        form: Form<S>,
        text: &mut [S],
    ) -> Result<(), Error> {
        if text.len() != column.len() {
            return Err(Error::Length { room: text.len(), len: column.len() });
        }
        self.invert(Some(column), text, form.into())
    }

    /// Replaces a column by its text. O(n).
    ///
    /// Fails, leaving the column as it was, if no text has this transform or memory runs out.
    pub fn decode_in_place<S: Symbol>(
        &mut self,
        data: &mut [S],
        form: Form<S>,
    ) -> Result<(), Error> {
        self.invert(None, data, form.into())
    }

    /// Writes the text to `data`, which is also the column unless that is given apart.
    pub(super) fn invert<S: Symbol>(
        &mut self,
        apart: Option<&[S]>,
        data: &mut [S],
        ends: Ends<S>,
    ) -> Result<(), Error> {
        if size_of::<S>() == 1 {
            self.run(apart.map(cast_slice), cast_slice_mut(data), ends.map(cast), table::of_bytes)
        } else {
            self.run(apart, data, ends, table::of_symbols)
        }
    }

    pub(super) fn run<S: Symbol>(
        &mut self,
        apart: Option<&[S]>,
        data: &mut [S],
        ends: Ends<S>,
        build: Build<S>,
    ) -> Result<(), Error> {
        let (len, threads) = (data.len(), self.threads_for(data.len()));
        let Self { tuning, room, spare, .. } = self;

        // 1. Choose the rows, and build them. They hold all that the column did.
        let Some(column) = Column::new(apart.unwrap_or(data), ends, threads)? else {
            return Ok(());
        };
        let Built { kind, table } = build(&column, Scratch { room, spare, tuning, threads })?;
        let roots = table.place(column.shape.roots.start)..table.place(column.shape.roots.end);
        let (stops, shape) = (column.stops(roots, table.places(), tuning), column.shape);

        // 2. Walk them into a spool. To save memory beside a large table, a column that has been
        //    given up is the spool. The text then needs the table's room, so it must fit that.
        let is_large = matches!(kind, Kind::Links | Kind::Pairs);
        let overwrites = apart.is_none() && is_large && size_of::<S>() <= size_of::<u32>();
        let spool = if overwrites { &mut *data } else { spare.get(len)? };
        let spooled = Spooled::new(&*table, &stops, &shape, spool, tuning.strip, threads);
        if spooled.is_err() && overwrites {
            table.write_column(ends.removed(), spool);
        }
        drop(table);

        // 3. Join the pieces.
        if overwrites {
            let text = room.get(len)?;
            spooled?.join(data, text, threads);
            let share = threads::share(len, threads);
            let parts = data.chunks_mut(share).zip(text.chunks(share));
            threads::map(threads, parts, |(to, from)| to.copy_from_slice(from));
        } else {
            spooled?.join(spare.items(), data, threads);
        }
        Ok(())
    }

    /// How many threads are worth starting, for work on so many symbols.
    pub(super) fn threads_for(&self, len: usize) -> usize {
        self.threads.min(len / self.tuning.rows_per_thread).max(1)
    }
}
