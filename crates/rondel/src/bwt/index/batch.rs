//! The work that one thread does at a time, and the survey that lets it be a part of a long string.

use super::{Error, File};
use crate::bwt::memory;
use crate::bwt::rows::Rows;
use crate::bwt::walk::pieces::{self, Lengths, Pieces};
use crate::bwt::walk::{Stops, lanes};

/// One walk: a whole string, or the part of one from a root or a cut back to the next.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub string: u64,
    /// The cut at which it ends, or 0 if it ends its string.
    pub cut: usize,
    /// Whether it begins its string.
    pub first: bool,
    /// 0 until it has been measured.
    pub len: usize,
}

/// Segments, and once they have been read, their text. Its memory serves batch after batch.
#[derive(Default)]
pub(super) struct Batch {
    pub segments: Vec<Segment>,
    pub text: Vec<u8>,
    spool: Vec<u8>,
}

/// The length of the walk from each cut, and the cut before it.
pub(super) struct Survey(Lengths);

/// The average length of a segment. A survey has at most a few million, unless they get very long.
pub(super) fn stride(rows: u64) -> u32 {
    if cfg!(test) { 4 } else { (rows >> 20).clamp(1 << 10, 1 << 14) as u32 }
}

/// What [`Strings`](super::Strings) needs of any kind of rows.
pub(super) trait Walker: Sync {
    fn lanes(&self) -> u64;

    /// Reads a batch of whole strings. Gives up, and returns `false`, once its rounds have had room
    /// for `patience` steps: either the strings are too long to hold, or most lanes are idle.
    fn read_strings(&self, batch: &mut Batch, patience: u64) -> Result<bool, Error>;

    /// Walks from every cut, without keeping the symbols.
    fn survey(&self, threads: usize) -> Result<Survey, Error>;

    /// The segments of some whole strings, in the order of the text.
    fn split(&self, strings: &[Segment], survey: &Survey) -> Result<Vec<Segment>, Error>;

    /// Reads a batch of those.
    fn read_segments(&self, batch: &mut Batch) -> Result<(), Error>;
}

impl<R: Rows<Symbol = u8>> Walker for (R, &File) {
    fn lanes(&self) -> u64 {
        R::LANES as u64
    }

    fn read_strings(&self, batch: &mut Batch, patience: u64) -> Result<bool, Error> {
        read(&self.0, self.1, &stops(&self.0, self.1, false), batch, patience)
    }

    fn survey(&self, threads: usize) -> Result<Survey, Error> {
        let (rows, file) = self;
        check(rows, file, u64::MAX)?;
        let stops = stops(rows, file, true);
        let mut lengths = Lengths::new(stops.cuts())?;
        pieces::share(
            rows,
            &stops,
            (stops.cuts(), threads),
            |cut| stops.start(cut, rows),
            |_, fragments| {
                lengths.add(fragments, &stops);
                file.advance(fragments.iter().map(|fragment| fragment.symbols.len() as u64).sum());
                Ok::<(), Error>(())
            },
        )?;
        Ok(Survey(lengths))
    }

    fn split(&self, strings: &[Segment], survey: &Survey) -> Result<Vec<Segment>, Error> {
        let (rows, stops) = (&self.0, stops(&self.0, self.1, true));
        let mut ends = Lengths::new(strings.len())?;
        let starts = &mut strings.iter().map(|segment| rows.place(segment.string)).enumerate();
        lanes::walk(rows, &stops, starts, &mut |_, fragments| {
            ends.add(fragments, &stops);
            Ok::<(), Error>(())
        })?;

        let mut segments = Vec::new();
        for (&Segment { string, .. }, &end) in strings.iter().zip(&ends.0) {
            // The survey leads from a string's end to its start, so the segments come backwards.
            let (start, mut next) = (segments.len(), Some((0, end)));
            while let Some((cut, [len, before])) = next {
                memory::grow(&mut segments, 1)?;
                segments.push(Segment { string, cut, first: before == 0, len });
                next = (before > 0).then(|| (before, survey.0.0[before]));
            }
            segments[start..].reverse();
        }
        Ok(segments)
    }

    fn read_segments(&self, batch: &mut Batch) -> Result<(), Error> {
        read(&self.0, self.1, &stops(&self.0, self.1, true), batch, u64::MAX).map(drop)
    }
}

fn stops(rows: &impl Rows, file: &File, cut: bool) -> Stops {
    let stride = cut.then(|| stride(file.counts.iter().sum()));
    Stops::new(0..rows.place(file.counts[0]), true, rows.places(), stride)
}

/// Reports damage that the rows have met. Once the steps have cost as much as checking the whole
/// file would, that is done, because damage elsewhere could keep a walk from ever ending.
fn check(rows: &impl Rows, file: &File, steps: u64) -> Result<(), Error> {
    rows.check(steps > file.bytes.len() as u64 / 256).map_err(|fault| fault.of(file.format))
}

fn read<R: Rows<Symbol = u8>>(
    rows: &R,
    file: &File,
    stops: &Stops,
    batch: &mut Batch,
    patience: u64,
) -> Result<bool, Error> {
    let Batch { segments, text, spool } = batch;
    // The longest go first, so that no lane is left to finish one alone.
    let mut order: Vec<usize> = (0..segments.len()).collect();
    order.sort_by_key(|&walk| std::cmp::Reverse(segments[walk].len));
    let start = |walk: usize| match segments[walk] {
        Segment { cut: 0, string, .. } => (walk, rows.place(string)),
        Segment { cut, .. } => {
            (walk, stops.start(cut, rows).expect("a walk has stopped at this cut"))
        }
    };

    let (mut lengths, mut pieces) = (Lengths::new(segments.len())?, Pieces::default());
    let (mut used, mut room) = (0, 0u64);
    let walked =
        lanes::walk(rows, stops, &mut order.into_iter().map(start), &mut |symbols, fragments| {
            let more: usize = fragments.iter().map(|fragment| fragment.symbols.len()).sum();
            check(rows, file, (used + more) as u64)?;
            lengths.add(fragments, stops);
            pieces
                .add(symbols, fragments, &mut at_least(spool, used + more)?[used..])
                .map_err(Error::from)?;
            (used, room) = (used + more, room.saturating_add(lanes::round::<R>()));
            if room <= patience { Ok(()) } else { Err(None) }
        });
    match walked {
        Err(None) => return Ok(false),
        Err(Some(error)) => return Err(error),
        Ok(()) => file.advance((used + segments.len()) as u64),
    }

    let (mut ends, mut end) = (Vec::with_capacity(segments.len()), 0);
    for (segment, [len, _]) in segments.iter_mut().zip(lengths.0) {
        (segment.len, end) = (len, end + len);
        ends.push(end);
    }
    pieces.place(spool, &mut ends, at_least(text, used)?);
    Ok(true)
}

/// Lengthens some bytes to `len`, if they are shorter.
fn at_least(bytes: &mut Vec<u8>, len: usize) -> Result<&mut [u8], Error> {
    memory::grow(bytes, len.saturating_sub(bytes.len()))?;
    bytes.resize(len.max(bytes.len()), 0);
    Ok(bytes)
}
