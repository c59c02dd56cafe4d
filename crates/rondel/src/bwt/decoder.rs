//! The inverse of a column in memory: choose its rows, build them, and hand them to the walk.

use std::num::NonZeroUsize;
use std::ops::Range;

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};

use super::choice::{Bytes, Kind};
use super::memory::Buffer;
use super::rows::Rows;
use super::rows::links::{Keys, Links};
use super::rows::pairs::Pairs;
use super::symbol::{self, Numbering, Symbol, Word};
use super::text::{self, Ends, Spooled};
use super::walk::Stops;
use super::{Error, Form};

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
    threads: usize,
    /// Below this many rows, a thread costs more to start than it saves.
    rows_per_thread: usize,
    /// Up to this many rows, 32-bit links leave enough room for padding.
    narrow_rows: usize,
    /// The kind of rows for bytes, where a test chooses it.
    forced: Option<Kind>,
    table: Buffer,
    spool: Buffer,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}

impl Decoder {
    /// A decoder that uses one thread and has allocated nothing yet.
    pub fn new() -> Self {
        let (forced, table, spool) = Default::default();
        Self {
            threads: 1,
            rows_per_thread: 1 << 18,
            narrow_rows: 4_000_000_000,
            forced,
            table,
            spool,
        }
    }

    /// Uses up to this many threads, and at most 256. Results do not depend on it.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: threads.get().min(256), ..self }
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
        form: Ends<S>,
    ) -> Result<(), Error> {
        let (column, len) = (apart.unwrap_or(data), data.len());
        let out_of_range = |index, largest| Err(Error::IndexOutOfRange { index, largest });
        match form {
            Ends::Indexed(index) if index > len => return out_of_range(index, len),
            Ends::Cyclic(index) if index >= len.max(1) => {
                return out_of_range(index, len.max(1) - 1);
            }
            _ if len == 0 => return Ok(()),
            _ if form.marker().is_some_and(|marker| !column.contains(&marker)) => {
                return Err(Error::NoMarker);
            }
            _ => {}
        }
        let threads = self.threads.min(len / self.rows_per_thread).max(1);
        if size_of::<S>() == 1 {
            let job = Job {
                apart: apart.map(cast_slice),
                data: cast_slice_mut(data),
                form: form.map(cast),
                threads,
            };
            if self.invert_bytes(job)? {
                return Ok(());
            }
        }
        let job = Job { apart, data, form, threads };
        if len < self.narrow_rows {
            self.invert_links::<S, u32>(job)
        } else {
            self.invert_links::<S, u64>(job)
        }
    }

    /// Returns `false`, having done nothing, if plain links suit the column best.
    fn invert_bytes(&mut self, mut job: Job<u8>) -> Result<bool, Error> {
        if self.forced.is_none() && !Bytes::is_worth_a_look(job.column()) {
            return Ok(false);
        }
        let (form, threads, len) = (job.form, job.threads, job.data.len());
        let bytes = Bytes::new(job.apart.unwrap_or(job.data), form);
        for kind in self.forced.map_or_else(|| bytes.kinds().collect(), |kind| vec![kind]) {
            if kind == Kind::Runs
                && let Some((runs, roots)) = bytes.runs()?
            {
                job.walk_apart(&runs.view(), roots, &mut self.spool)?;
            } else if kind == Kind::Packed
                && let Some((packed, roots)) = bytes.packed(threads)?
            {
                job.walk_apart(&packed.view(), roots, &mut self.spool)?;
            } else if kind == Kind::Pairs && bytes.allows_pairs() {
                let order =
                    Bytes::order(if let Ends::Marked(marker) = form { Some(marker) } else { None });
                let mut roots = 0..0;
                let stops = |starts: &[u64; 256]| {
                    roots = form.roots(|marker| {
                        starts[usize::from(marker)]..starts[usize::from(marker)] + 1
                    });
                    form.stops(roots.clone(), len as u64 + 1, len)
                };
                let (pairs, stops) = Pairs::new(
                    job.column(),
                    form.removed(),
                    &order,
                    stops,
                    &mut self.table,
                    threads,
                )?;
                let spooled = job.walk_over(&pairs.view(), roots, &stops, &mut self.spool)?;
                job.join_through(spooled, &mut self.table)?;
            } else {
                continue;
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn invert_links<S: Symbol, W: Word>(&mut self, mut job: Job<S>) -> Result<(), Error> {
        let (column, form, threads) = (job.column(), job.form, job.threads);
        let (removed, first) =
            (form.removed(), if let Ends::Marked(marker) = form { Some(marker) } else { None });
        let links: Links<S, W> = if let Some(bound) = symbol::dense_bound(column) {
            let others = (0..bound).map(S::narrow).filter(|&symbol| Some(symbol) != first);
            let order = first.into_iter().chain(others).map(|symbol| (symbol.widen(), symbol));
            let keys = Keys { column, bound, removed, marker: form.marker().map(S::widen) };
            Links::new(&keys, order, &mut self.table, threads)?
        } else {
            // The keys are done with before the spool is needed.
            let Numbering { keys, mut sorted } = Numbering::new(column, &mut self.spool)?;
            let rank = |sorted: &[(S, u32)], marker: S| {
                sorted.partition_point(|&(symbol, _)| symbol < marker)
            };
            let marker = form.marker().map(|marker| sorted[rank(&sorted, marker)].1.widen());
            if let Some(rank) = first.map(|marker| rank(&sorted, marker)) {
                sorted[..=rank].rotate_right(1);
            }
            let keys = Keys { column: keys, bound: sorted.len(), removed, marker };
            Links::new(
                &keys,
                sorted.iter().map(|&(symbol, key)| (key.widen(), symbol)),
                &mut self.table,
                threads,
            )?
        };
        let roots = form.roots(|_| links.marked.clone());
        if size_of::<S>() > size_of::<W>() {
            return job.walk_apart(&links.view(), roots, &mut self.spool);
        }
        let stops = form.stops(roots.clone(), links.view().places(), job.data.len());
        let spooled = job.walk_over(&links.view(), roots, &stops, &mut self.spool)?;
        job.join_through(spooled, &mut self.table)
    }
}

impl<S> From<Form<S>> for Ends<S> {
    fn from(form: Form<S>) -> Self {
        match form {
            Form::Indexed(index) => Self::Indexed(index),
            Form::Cyclic(index) => Self::Cyclic(index),
            Form::Marked(marker) => Self::Marked(marker),
        }
    }
}

/// One call. `data` gets the text, and holds the column until then unless that is `apart`.
struct Job<'a, S> {
    apart: Option<&'a [S]>,
    data: &'a mut [S],
    form: Ends<S>,
    threads: usize,
}

impl<S: Pod + PartialEq + Send + Sync> Job<'_, S> {
    fn column(&self) -> &[S] {
        self.apart.unwrap_or(self.data)
    }

    /// Walks into a spool of its own, and joins the text from there.
    fn walk_apart(
        &mut self,
        rows: &impl Rows<Symbol = S>,
        roots: Range<u64>,
        spool: &mut Buffer,
    ) -> Result<(), Error> {
        let places = rows.place(roots.start)..rows.place(roots.end);
        let stops = self.form.stops(places, rows.places(), self.data.len());
        self.walk_with(rows, roots, &stops, spool)
    }

    fn walk_with(
        &mut self,
        rows: &impl Rows<Symbol = S>,
        roots: Range<u64>,
        stops: &Stops,
        spool: &mut Buffer,
    ) -> Result<(), Error> {
        let spool = spool.get(self.data.len())?;
        Spooled::new(rows, (self.form, roots, stops), spool, self.threads)?.join(spool, self.data);
        Ok(())
    }

    /// Uses the column as the spool if it has been given up, and then leaves the text to be joined.
    fn walk_over(
        &mut self,
        rows: &impl Rows<Symbol = S>,
        roots: Range<u64>,
        stops: &Stops,
        spool: &mut Buffer,
    ) -> Result<Option<Spooled<S>>, Error> {
        if self.apart.is_some() {
            return self.walk_with(rows, roots, stops, spool).map(|()| None);
        }
        let spooled = Spooled::new(rows, (self.form, roots, stops), self.data, self.threads);
        // The rows still know every symbol, so a failure can put the column back.
        if spooled.is_err() {
            self.data
                .iter_mut()
                .zip(text::column(rows, self.form.removed()))
                .for_each(|(slot, symbol)| *slot = symbol);
        }
        spooled.map(Some)
    }

    /// Joins a text that is spooled over its column in the table, which is no longer needed.
    fn join_through(
        &mut self,
        spooled: Option<Spooled<S>>,
        table: &mut Buffer,
    ) -> Result<(), Error> {
        if let Some(spooled) = spooled {
            let text = table.get(self.data.len())?;
            spooled.join(self.data, text);
            self.data.copy_from_slice(text);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::naive;

    /// Every kind of rows, and wide links too.
    fn decoders(threads: usize) -> [Decoder; 5] {
        let narrow =
            [Kind::Links, Kind::Pairs, Kind::Packed, Kind::Runs].map(|kind| (kind, usize::MAX));
        let all = [narrow[0], narrow[1], narrow[2], narrow[3], (Kind::Links, 0)];
        all.map(|(kind, narrow_rows)| Decoder {
            threads,
            rows_per_thread: 1,
            narrow_rows,
            forced: Some(kind),
            ..Decoder::new()
        })
    }

    fn check<S: Symbol + std::fmt::Debug>(decoders: &mut [Decoder], column: &[S], form: Form<S>) {
        let expected = naive::decode(column, form);
        for decoder in
            decoders.iter_mut().filter(|it| size_of::<S>() == 1 || it.forced == Some(Kind::Links))
        {
            let (mut data, mut text) = (column.to_vec(), column.to_vec());
            let decoded = decoder.decode_in_place(&mut data, form);
            assert_eq!(
                decoded.is_ok(),
                expected.is_some(),
                "{column:?}, {form:?}, {:?}",
                decoder.forced
            );
            assert_eq!(
                data,
                expected.as_deref().unwrap_or(column),
                "{column:?}, {form:?}, {:?}",
                decoder.forced
            );
            if column.len() > 5 {
                assert_eq!((decoder.decode(column, form, &mut text), text), (decoded, data));
            }
        }
    }

    #[test]
    fn every_tiny_column_with_every_index() {
        let mut decoders = decoders(1);
        for len in 0..=6 {
            for code in 0..3usize.pow(len) {
                let digits = || (0..len).map(|i| code / 3usize.pow(i) % 3);
                let bytes: Vec<u8> = digits().map(|digit| [0, 1, 255][digit]).collect();
                let sparse: Vec<u64> = digits().map(|digit| [0, 1, u64::MAX][digit]).collect();
                for index in (0..len as usize + 2).chain([usize::MAX]) {
                    check(&mut decoders, &bytes, Form::Indexed(index));
                    check(&mut decoders, &bytes, Form::Cyclic(index));
                    check(&mut decoders, &sparse, Form::Indexed(index));
                    check(&mut decoders, &sparse, Form::Cyclic(index));
                }
                for marker in [0, 1, 7, u64::MAX] {
                    check(&mut decoders, &bytes, Form::Marked(marker as u8));
                    check(&mut decoders, &sparse, Form::Marked(marker));
                }
            }
        }
    }

    /// Links so narrow that the padding has little room, as 32-bit ones have near their limit.
    #[test]
    fn links_fit_when_rows_nearly_fill_the_word() {
        for len in 100..254 {
            let text: Vec<u8> = (0..len).map(|i| (i * i % 251 % 9) as u8).collect();
            let ((column, index), mut decoder) = (naive::encode(&text), Decoder::new());
            let mut decoded = column;
            let job =
                Job { apart: None, data: &mut decoded, form: Ends::Indexed(index), threads: 1 };
            decoder.invert_links::<u8, u8>(job).unwrap();
            assert_eq!(decoded, text);
        }
    }

    fn check_forms<S: Symbol + std::fmt::Debug>(
        text: &[S],
        damage: Option<prop::sample::Index>,
        threads: usize,
    ) {
        let (indexed, cyclic, marker) =
            (naive::encode(text), naive::encode_cyclic(text), text[text.len() - 1]);
        for (mut column, form) in [
            (indexed.0, Form::Indexed(indexed.1)),
            (cyclic.0, Form::Cyclic(cyclic.1)),
            (naive::encode_marked(text, marker), Form::Marked(marker)),
        ] {
            match damage {
                Some(at) => column.swap(at.index(text.len()), text.len() / 2),
                None => assert_eq!(naive::decode(&column, form).as_deref(), Some(text)),
            }
            check(&mut decoders(threads), &column, form);
        }
    }

    proptest! {
        #[test]
        fn every_kind_of_rows_matches_the_rule_on_any_threads(
            word in vec(prop_oneof![9 => 0..4u8, 1 => 0..12u8, 1 => 250..=255u8], 1..120),
            repeats in 1..5usize,
            end in proptest::option::of(99..100u8),
            scale in prop_oneof![Just(1u16), Just(250)],
            damage in proptest::option::of(any::<prop::sample::Index>()),
            threads in 1..6usize,
            portable: bool,
        ) {
            crate::cpu::PORTABLE.set(portable);
            let text: Vec<u8> = word.repeat(repeats).into_iter().chain(end).collect();
            check_forms(&text, damage, threads);
            check_forms(&text.iter().map(|&symbol| u16::from(symbol) * scale).collect::<Vec<_>>(), damage, threads);
        }
    }

    /// Every byte occurs, so none can stand in for the removed marker.
    #[test]
    fn a_column_may_use_every_byte() {
        check_forms(&(0..=255).chain([7; 40]).collect::<Vec<u8>>(), None, 2);
    }
}
