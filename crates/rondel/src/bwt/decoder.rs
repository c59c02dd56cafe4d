//! The inverse of a column: choose its rows, walk them, and read the text out of the spool.

use std::num::NonZeroUsize;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::column::Shape;
use super::form::Ends;
use super::kind::Kind;
use super::store::Store;
use super::table::{self, Built, Scratch};
use super::tuning::Tuning;
use super::walk::Text;
use super::{Error, Form, Symbol};
use crate::memory::{self, Buffer};

/// Builds rows that are better than links, if there are any: see [`table::compact`].
type Compact<S> = for<'a> fn(
    Store<S>,
    &Shape<S>,
    &'a mut Buffer,
    &Tuning,
    usize,
) -> Result<Option<Built<'a, S>>, Error>;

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
/// For text and code it needs about 1.3 bytes a symbol, and for DNA or very repetitive bytes at most
/// 1.5. Other columns need 4 (8 beyond 4·10⁹ symbols), a few words for each distinct symbol, and 4
/// more for each symbol if their values exceed the column's length. Besides, it needs 60 bytes for
/// each string, and unless it works in place up to one more copy of the column.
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
    /// The kind of rows that the latest call used.
    pub(super) kind: Option<Kind>,
    /// For links or lines, and for whatever else a call needs.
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
        Self { threads: 1, tuning: Tuning::SHIPPED, kind: None, room, spare }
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
        Self { tuning: Tuning { forced: Some(Kind::named(name)), ..self.tuning }, ..self }
    }

    /// Whether the latest call used the kind of rows with this name. This is for the benchmarks too.
    #[doc(hidden)]
    pub fn has_used(&self, name: &str) -> bool {
        self.kind == Some(Kind::named(name))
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
        // To save memory beside a large table, a column that has been given up is the spool. The
        // text then goes by way of the table's room, so it must fit that.
        let is_large =
            |kind| matches!(kind, Kind::Links | Kind::Lines) && size_of::<S>() <= size_of::<u32>();
        let overwrites = |kind| apart.is_none() && is_large(kind);
        let Some(text) = self.walk_held(apart, data, ends, &overwrites)? else { return Ok(()) };
        let (threads, data) = (self.threads_for(data.len()), cast_slice_mut(data));
        if self.kind.is_some_and(overwrites) {
            let copy = self.room.get(data.len())?;
            text.read_all(data, copy, threads);
            Store::Held(copy).load(data, threads)
        } else {
            text.read_all(self.spare.items(), data, threads);
            Ok(())
        }
    }

    /// Builds the rows of a column in memory, and walks them. `None` if it is empty.
    ///
    /// The spool is `data` if this kind of rows `overwrites` that, and is otherwise the spare buffer.
    /// After a failure, `data` is as it was.
    pub(super) fn walk_held<S: Symbol>(
        &mut self,
        apart: Option<&[S]>,
        data: &mut [S],
        ends: Ends<S>,
        overwrites: &dyn Fn(Kind) -> bool,
    ) -> Result<Option<Text>, Error> {
        if size_of::<S>() > 1 {
            return self.walk_with(apart, data, ends, overwrites, |_, _, _, _, _| Ok(None));
        }
        self.walk_with(
            apart.map(cast_slice),
            cast_slice_mut(data),
            ends.map(cast),
            overwrites,
            table::compact,
        )
    }

    pub(super) fn walk_with<S: Symbol>(
        &mut self,
        apart: Option<&[S]>,
        data: &mut [S],
        ends: Ends<S>,
        overwrites: &dyn Fn(Kind) -> bool,
        compact: Compact<S>,
    ) -> Result<Option<Text>, Error> {
        let (column, threads) = (apart.unwrap_or(data), self.threads_for(data.len()));
        let Some(shape) = Shape::of(Store::Held(column), ends, threads)? else { return Ok(None) };
        let Self { tuning, room, spare, kind: used, .. } = self;
        let mut walk = |Built { kind, table }: Built<S>, data: &mut [S], spare: &mut Buffer| {
            *used = Some(kind);
            if !overwrites(kind) {
                return shape.walk(
                    &*table,
                    spare.get(table.spool_bytes(shape.rows()))?,
                    tuning,
                    threads,
                );
            }
            let text = shape.walk(&*table, cast_slice_mut(data), tuning, threads);
            text.inspect_err(|_| table.write_column(ends.removed(), data))
        };
        if let Some(built) = compact(Store::Held(column), &shape, room, tuning, threads)? {
            return walk(built, data, spare).map(Some);
        }
        let built = table::linked(column, ends, Scratch { room, spare, tuning, threads })?;
        walk(built, data, spare).map(Some)
    }

    /// Walks a column of bytes into `spool` without ever holding it, unless it is empty or needs links.
    pub(super) fn walk_filed(
        &mut self,
        column: Store<u8>,
        ends: Ends<u8>,
        spool: &mut Buffer,
    ) -> Result<Option<Text>, Error> {
        let threads = self.threads_for(column.len());
        let Some(shape) = Shape::of(column, ends, threads)? else { return Ok(None) };
        let Some(Built { kind, table }) =
            table::compact(column, &shape, &mut self.room, &self.tuning, threads)?
        else {
            return Ok(None);
        };
        self.kind = Some(kind);
        shape
            .walk(&*table, spool.get(table.spool_bytes(shape.rows()))?, &self.tuning, threads)
            .map(Some)
    }

    /// How many threads are worth starting, for work on so many symbols.
    pub(super) fn threads_for(&self, len: usize) -> usize {
        self.threads.min(len / self.tuning.rows_per_thread).max(1)
    }
}
