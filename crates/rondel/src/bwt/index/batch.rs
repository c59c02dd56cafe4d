//! The work that one thread does at a time, and the survey that lets it be a part of a long string.

use std::cmp::Reverse;
use std::convert::Infallible;
use std::sync::Mutex;

use super::Error;
use super::table::{Context, Reader};
use crate::bwt::rows::{Cut, Ending, Stops};
use crate::bwt::walk::lanes::Start;
use crate::bwt::walk::pieces::{Measure, Measures, Pieces};
use crate::memory::{self, Exhausted};

/// One walk: a whole string, or the part of one from a root or a cut back to the next.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub string: u64,
    /// The cut at which it ends, or `None` if it ends its string.
    pub cut: Option<Cut>,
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

/// What the segments of a batch are.
#[derive(Clone, Copy)]
pub(super) enum Parts {
    /// Reading them is given up once the rounds have had room for `patience` steps: either the
    /// strings are too long to hold, or most lanes are idle.
    WholeStrings {
        patience: u64,
    },
    BetweenCuts,
}

/// Why a batch was not read.
pub(super) enum Unread {
    GaveUp,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Unread {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

fn stops(context: &Context, rows: &Reader, parts: Parts) -> Stops {
    let stride = context.tuning.index_stride(context.file.rows());
    let stride = matches!(parts, Parts::BetweenCuts).then_some(stride);
    Stops::new(0..rows.place(context.file.strings()), Ending::Marker, rows.places(), stride)
}

/// Measures the walk from every cut, without keeping the symbols.
pub(super) fn survey(context: &Context, rows: &Reader) -> Result<Measures, Error> {
    rows.report(u64::MAX)?;
    let stops = &stops(context, rows, Parts::BetweenCuts);
    let (measures, start) =
        (Mutex::new(Measures::new(stops.cuts())?), |cut| rows.start(stops, cut));
    let Ok(()) =
        rows.share(stops, context.tuning.strip, stops.cuts(), context.threads, start, |round| {
            measures.lock().expect("no thread has panicked").add(round.fragments, stops);
            context.file.progress.advance(round.len() as u64);
            Ok::<(), Infallible>(())
        });
    Ok(measures.into_inner().expect("no thread has panicked"))
}

/// The segments between the cuts of some whole strings, in the order of the text.
pub(super) fn split(
    context: &Context,
    rows: &Reader,
    strings: &[Segment],
    survey: &Measures,
) -> Result<Vec<Segment>, Error> {
    // The survey has no walk from a root, so each string's last segment is measured now.
    let (stops, mut lasts) =
        (stops(context, rows, Parts::BetweenCuts), Measures::new(strings.len())?);
    let start = |(walk, whole): (usize, &Segment)| Start { walk, place: rows.place(whole.string) };
    let starts = strings.iter().enumerate().map(start);
    let Ok(()) = rows.try_walk(&stops, context.tuning.strip, starts, |round| {
        lasts.add(round.fragments, &stops);
        Ok::<(), Infallible>(())
    });

    let mut segments = Vec::new();
    for (&Segment { string, .. }, &last) in strings.iter().zip(&lasts.0) {
        // The survey leads from a string's end to its start, so the segments come backwards.
        let (start, mut next) = (segments.len(), Some((None, last)));
        while let Some((cut, Measure { len, before })) = next {
            memory::grow(&mut segments, 1)?;
            segments.push(Segment { string, cut, first: before.is_none(), len });
            next = before.map(|cut| (Some(cut), survey.0[cut.get()]));
        }
        segments[start..].reverse();
    }
    Ok(segments)
}

impl Batch {
    /// Fills `text` with the segments end to end, and gives each its length.
    pub fn read(&mut self, context: &Context, rows: &Reader, parts: Parts) -> Result<(), Unread> {
        let Self { segments, text, spool } = self;
        let (stops, strip) = (stops(context, rows, parts), context.tuning.strip);
        // The longest go first, so that no lane is left to finish one alone.
        let mut order: Vec<usize> = (0..segments.len()).collect();
        order.sort_by_key(|&walk| Reverse(segments[walk].len));
        let start = |walk: usize| match segments[walk] {
            Segment { cut: None, string, .. } => Start { walk, place: rows.place(string) },
            Segment { cut: Some(cut), .. } => Start { walk, place: stops.place(cut.get()) },
        };

        let (mut measures, mut pieces) = (Measures::new(segments.len())?, Pieces::default());
        let (mut used, mut room) = (0, 0u64);
        rows.try_walk(&stops, strip, order.into_iter().map(start), |round| {
            let end = used + round.len();
            rows.report(end as u64)?;
            measures.add(round.fragments, &stops);
            pieces.add(round.fragments)?;
            round.copy_to(&mut at_least(spool, end)?[used..]);
            (used, room) = (end, room.saturating_add((rows.lanes() * strip) as u64));
            match parts {
                Parts::WholeStrings { patience } if room > patience => Err(Unread::GaveUp),
                _ => Ok(()),
            }
        })?;
        context.file.progress.advance((used + segments.len()) as u64);

        let (mut ends, mut end) = (Vec::with_capacity(segments.len()), 0);
        for (segment, Measure { len, .. }) in segments.iter_mut().zip(measures.0) {
            (segment.len, end) = (len, end + len);
            ends.push(end);
        }
        pieces.place(spool, ends, at_least(text, used)?, 1);
        Ok(())
    }
}

/// Lengthens some bytes to `len`, if they are shorter.
pub(super) fn at_least(bytes: &mut Vec<u8>, len: usize) -> Result<&mut [u8], Exhausted> {
    memory::grow(bytes, len.saturating_sub(bytes.len()))?;
    bytes.resize(len.max(bytes.len()), 0);
    Ok(bytes)
}
