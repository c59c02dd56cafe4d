//! A whole text from its rows: walk them all, check that the walks are a text, and join them.

use std::ops::Range;

use bytemuck::Pod;

use super::rows::Rows;
use super::walk::Stops;
use super::walk::pieces::{self, Lengths, Pieces, UNWANTED};
use super::{Error, memory};

/// A [`Form`](super::Form), or the one further form that an [`Alphabet`](super::Alphabet) can have.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ends<S> {
    Indexed(usize),
    Cyclic(usize),
    Marked(S),
    /// Like `Marked`, but the marker sorts where its value puts it.
    MarkedInPlace(S),
}

impl<S: Copy> Ends<S> {
    pub fn marker(self) -> Option<S> {
        match self {
            Self::Marked(marker) | Self::MarkedInPlace(marker) => Some(marker),
            _ => None,
        }
    }

    /// The row from which the marker was removed.
    pub fn removed(self) -> Option<usize> {
        if let Self::Indexed(index) = self { Some(index) } else { None }
    }

    pub fn map<T>(self, convert: impl FnOnce(S) -> T) -> Ends<T> {
        match self {
            Self::Indexed(index) => Ends::Indexed(index),
            Self::Cyclic(index) => Ends::Cyclic(index),
            Self::Marked(marker) => Ends::Marked(convert(marker)),
            Self::MarkedInPlace(marker) => Ends::MarkedInPlace(convert(marker)),
        }
    }

    /// The rows at which strings end, given the bucket of the markers that are in place.
    pub fn roots(self, marked: impl FnOnce(S) -> Range<u64>) -> Range<u64> {
        match self {
            Self::Indexed(_) => 0..1,
            Self::Cyclic(index) => index as u64..index as u64 + 1,
            Self::Marked(marker) | Self::MarkedInPlace(marker) => marked(marker),
        }
    }

    /// The stops for a column of `len` symbols, whose roots are these of its `places`.
    pub fn stops(self, roots: Range<u64>, places: u64, len: usize) -> Stops {
        // Short walks cost a mispredicted branch each, and long ones leave lanes idle at the end.
        // A stride that grows like √len balances the two (`bench/run bwt`).
        let stride = if cfg!(test) { 2 } else { len.isqrt().max(32) };
        Stops::new(roots, !matches!(self, Self::Cyclic(_)), places, Some(stride as u32))
    }
}

/// A text that is still in its spool.
pub(super) struct Spooled<S> {
    pieces: Pieces,
    /// Where each walk ends in the text: first one for each string, and then one for each cut.
    ends: Vec<usize>,
    strings: usize,
    /// How many symbols the walks give. The text repeats them if it is longer.
    reached: usize,
    marker: Option<S>,
}

impl<S: Pod + PartialEq + Send + Sync> Spooled<S> {
    /// Reads every row into `spool`, which is as long as the column. Fails unless they are a text.
    pub fn new<R: Rows<Symbol = S>>(
        rows: &R,
        (form, roots, stops): (Ends<S>, Range<u64>, &Stops),
        spool: &mut [S],
        threads: usize,
    ) -> Result<Self, Error> {
        let (len, strings) = (spool.len(), (roots.end - roots.start) as usize);
        let (mut lengths, mut pieces) = (Lengths::new(strings + stops.cuts())?, Pieces::default());
        let start = |walk: usize| match walk.checked_sub(strings) {
            None => Some(rows.place(roots.start + walk as u64)),
            Some(cut) => stops.start(cut, rows),
        };
        let mut unused = spool;
        pieces::share(rows, stops, (lengths.0.len(), threads), start, |symbols, fragments| {
            lengths.add(fragments, stops);
            pieces.add(symbols, fragments, std::mem::take(&mut unused)).map(|rest| unused = rest)
        })?;

        // From the end of the text: each string's marker, its root's walk, and the walks before that.
        let (mut ends, mut end) = (memory::reserved(lengths.0.len())?, len);
        ends.resize(lengths.0.len(), UNWANTED);
        for root in (0..strings).rev() {
            end -= usize::from(form.marker().is_some());
            let mut next = Some(root);
            while let Some(walk) = next {
                let [len, cut] = lengths.0[walk];
                (ends[walk], end) = (end, end - len);
                next = (cut > 0).then_some(strings + cut);
            }
        }

        // A word written r times has the word's own column, with each symbol written r times.
        let reached = len - end;
        let periodic = || {
            let pairs = column(rows, None).zip(column(rows, None).skip(1));
            let is_border = |row: usize| row.is_multiple_of(len / reached);
            len.is_multiple_of(reached)
                && pairs.zip(1..).all(|((a, b), row)| a == b || is_border(row))
        };
        if reached == len || matches!(form, Ends::Cyclic(_)) && periodic() {
            Ok(Self { pieces, ends, strings, reached, marker: form.marker() })
        } else {
            Err(Error::ShortCycle { reached, len })
        }
    }

    pub fn join(mut self, spool: &[S], text: &mut [S]) {
        if let Some(marker) = self.marker {
            self.ends[..self.strings].iter().for_each(|&end| text[end] = marker);
        }
        self.pieces.place(spool, &mut self.ends, text);
        // Only a periodic text is not yet complete. Double what there is until it is.
        let (len, mut start) = (text.len(), text.len() - self.reached);
        while start > 0 {
            let more = start.min(len - start);
            start -= more;
            text.copy_within(len - more.., start);
        }
    }
}

/// The column that `rows` were made from, without the row of a `removed` marker.
pub(super) fn column<R: Rows>(rows: &R, removed: Option<usize>) -> impl Iterator<Item = R::Symbol> {
    let removed = removed.map(|row| rows.place(row as u64));
    let places = (0..rows.places()).filter(move |&place| rows.has(place) && Some(place) != removed);
    places.map(|place| {
        *bytemuck::cast_slice(&[rows.step(place).1]).last().expect("a step has a symbol")
    })
}
