//! The inverse: link the rows, walk them, check that the pieces are a text, and join them.

use std::num::NonZeroUsize;

use super::links::{self, Keys};
use super::memory::Buffer;
use super::symbol::{self, Symbol, Word};
use super::walk::Pieces;
use super::{Error, Form};

/// A [`Form`], or the one further form that an [`Alphabet`](super::Alphabet) can have.
#[derive(Clone, Copy)]
pub(super) enum Ends<S> {
    Indexed(usize),
    Cyclic(usize),
    Marked(S),
    /// Like `Marked`, but the marker sorts where its value puts it.
    MarkedInPlace(S),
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

/// Inverts columns, keeping its scratch memory from one call to the next.
///
/// That memory is 4 bytes for each symbol (8 beyond 4·10⁹ symbols), one more copy of the
/// column, 28 bytes for each string, and a few words for each distinct symbol. Symbols
/// whose values exceed the column's length need 4 more bytes each, during the call.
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
    links: links::Scratch,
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
        let (links, spool) = Default::default();
        Self { threads: 1, rows_per_thread: 1 << 18, narrow_rows: 4_000_000_000, links, spool }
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
        let form = form.into();
        if let Some(pieces) = self.pieces(column, form)? {
            join(&pieces, form, text);
        }
        Ok(())
    }

    /// Replaces a column by its text. O(n).
    ///
    /// Fails, leaving the column as it was, if no text has this transform or memory runs out.
    pub fn decode_in_place<S: Symbol>(
        &mut self,
        data: &mut [S],
        form: Form<S>,
    ) -> Result<(), Error> {
        self.invert_in_place(data, form.into())
    }

    pub(super) fn invert_in_place<S: Symbol>(
        &mut self,
        data: &mut [S],
        form: Ends<S>,
    ) -> Result<(), Error> {
        if let Some(pieces) = self.pieces(data, form)? {
            join(&pieces, form, data);
        }
        Ok(())
    }

    /// The pieces of a valid column, or `None` if it is empty.
    fn pieces<S: Symbol>(
        &mut self,
        column: &[S],
        form: Ends<S>,
    ) -> Result<Option<Pieces<'_, S>>, Error> {
        let len = column.len();
        let out_of_range = |index, largest| Err(Error::IndexOutOfRange { index, largest });
        match form {
            Ends::Indexed(index) if index > len => return out_of_range(index, len),
            Ends::Cyclic(index) if index >= len.max(1) => {
                return out_of_range(index, len.max(1) - 1);
            }
            _ if len == 0 => return Ok(None),
            Ends::Marked(marker) | Ends::MarkedInPlace(marker) if !column.contains(&marker) => {
                return Err(Error::NoMarker);
            }
            _ => {}
        }

        let pieces = if let Some(bound) = symbol::dense_bound(column) {
            self.walk(&Keys { column, form, bound, symbol: S::narrow })?
        } else {
            let (distinct, ranks) = symbol::rank(column)?;
            let form = match form {
                Ends::Indexed(index) => Ends::Indexed(index),
                Ends::Cyclic(index) => Ends::Cyclic(index),
                Ends::MarkedInPlace(marker) => {
                    Ends::MarkedInPlace(distinct.partition_point(|&s| s < marker) as u32)
                }
                Ends::Marked(marker) => {
                    Ends::Marked(distinct.partition_point(|&s| s < marker) as u32)
                }
            };
            self.walk(&Keys {
                column: &ranks,
                form,
                bound: distinct.len(),
                symbol: |rank| distinct[rank],
            })?
        };

        let rows: usize = pieces.backwards().map(<[S]>::len).sum();
        let reached = rows - usize::from(matches!(form, Ends::Indexed(_)));
        // A word written r times has the word's own column, with each symbol written r times.
        let periodic = || {
            let constant = |run: &[S]| run[1..] == run[..run.len() - 1];
            len.is_multiple_of(reached) && column.chunks(len / reached).all(constant)
        };
        if reached == len || matches!(form, Ends::Cyclic(_)) && periodic() {
            Ok(Some(pieces))
        } else {
            Err(Error::ShortCycle { reached, len })
        }
    }

    fn walk<K: Word, S: Word>(
        &mut self,
        keys: &Keys<K, impl Fn(usize) -> S>,
    ) -> Result<Pieces<'_, S>, Error> {
        let threads = self.threads.min(keys.column.len() / self.rows_per_thread).max(1);
        if keys.column.len() < self.narrow_rows {
            Pieces::walk(keys.link::<u32>(&mut self.links, threads)?, &mut self.spool, threads)
        } else {
            Pieces::walk(keys.link::<u64>(&mut self.links, threads)?, &mut self.spool, threads)
        }
    }
}

fn join<S: Word>(pieces: &Pieces<S>, form: Ends<S>, text: &mut [S]) {
    // The pieces spell `$one$two`. Ending one symbol early drops the first marker.
    let mut start = text.len();
    if let Ends::Marked(marker) | Ends::MarkedInPlace(marker) = form {
        start -= 1;
        text[start] = marker;
    }
    for piece in pieces.backwards() {
        let piece = &piece[piece.len().saturating_sub(start)..];
        start -= piece.len();
        text[start..][..piece.len()].copy_from_slice(piece);
    }
    // Only a periodic text is not yet complete. Double what there is until it is.
    while start > 0 {
        let (len, more) = (text.len(), start.min(text.len() - start));
        start -= more;
        text.copy_within(len - more.., start);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::naive;

    /// Narrow and wide links, on one thread and on several.
    fn decoders(threads: usize) -> [Decoder; 2] {
        [usize::MAX, 0].map(|narrow_rows| Decoder {
            threads,
            rows_per_thread: 1,
            narrow_rows,
            ..Decoder::new()
        })
    }

    fn check<S: Symbol + std::fmt::Debug>(decoders: &mut [Decoder], column: &[S], form: Form<S>) {
        let expected = naive::decode(column, form);
        for decoder in decoders {
            let mut data = column.to_vec();
            let decoded = decoder.decode_in_place(&mut data, form);
            assert_eq!(decoded.is_ok(), expected.is_some(), "{column:?}, {form:?}");
            assert_eq!(data, expected.as_deref().unwrap_or(column), "{column:?}, {form:?}");
        }
    }

    #[test]
    fn every_tiny_column_with_every_index() {
        let mut decoders = decoders(1);
        for len in 0..=7 {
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
            let keys = Keys {
                column: &column,
                form: Ends::Indexed(index),
                bound: 256,
                symbol: u8::narrow,
            };
            let links = keys.link::<u8>(&mut decoder.links, 1).unwrap();
            let mut decoded = vec![0; len];
            join(&Pieces::walk(links, &mut decoder.spool, 1).unwrap(), keys.form, &mut decoded);
            assert_eq!(decoded, text);
        }
    }

    proptest! {
        #[test]
        fn threads_and_wide_links_match_the_rule(
            word in vec(0..4u16, 1..120),
            repeats in 1..5usize,
            scale in prop_oneof![Just(1u16), Just(20_000)],
            damage in proptest::option::of(any::<prop::sample::Index>()),
            threads in 1..6usize,
        ) {
            let text: Vec<u16> = word.repeat(repeats).iter().map(|symbol| symbol * scale).collect();
            let (indexed, cyclic) = (naive::encode(&text), naive::encode_cyclic(&text));
            let marked = naive::encode_marked(&text, text[text.len() - 1]);
            for (mut column, form) in [
                (indexed.0, Form::Indexed(indexed.1)),
                (cyclic.0, Form::Cyclic(cyclic.1)),
                (marked, Form::Marked(text[text.len() - 1])),
            ] {
                match damage {
                    Some(at) => column.swap(at.index(text.len()), text.len() / 2),
                    None => prop_assert_eq!(naive::decode(&column, form), Some(text.clone())),
                }
                check(&mut decoders(threads), &column, form);
            }
        }
    }
}
