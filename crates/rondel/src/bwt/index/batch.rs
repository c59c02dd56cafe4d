//! The work that one thread does at a time, and the survey that lets it be a part of a long string.

use std::cmp::Reverse;

use super::Error;
use super::table::{Context, Reader, Survey};
use crate::bwt::kind::Kind;
use crate::bwt::rows::{Cut, Ending, Row, Stops};
use crate::bwt::walk::{Halt, Job, Measure, Start, Text, Walked};
use crate::memory::{self, Buffer, Exhausted};

/// A string, or a part of one that is read in one go.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub string: u64,
    pub origin: Origin,
    /// Whether it begins its string, and whether it ends it.
    pub first: bool,
    pub last: bool,
    /// 0 until it has been measured.
    pub len: usize,
}

/// Where a segment is read from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// It is the walk from its string's root, or from a cut.
    Root,
    Cut(Cut),
    /// It starts at this position of the survey's text.
    Spool(usize),
}

/// Where a batch's walks stop.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// At their strings' starts, unless that takes more than [`Job::patience`].
    Whole {
        patience: u64,
    },
    NextCut,
}

/// Segments, and once they have been read, their text. Its memory serves batch after batch.
#[derive(Default)]
pub(super) struct Batch {
    pub segments: Vec<Segment>,
    pub text: Vec<u8>,
    spool: Buffer,
}

/// Some walks on an index's rows.
struct Walks<'a> {
    context: &'a Context,
    rows: &'a Reader<'a>,
    stops: Stops,
    patience: u64,
}

impl<'a> Walks<'a> {
    fn new(context: &'a Context, rows: &'a Reader, reach: Reach) -> Self {
        let (stride, patience) = match reach {
            Reach::Whole { patience } => (None, patience),
            Reach::NextCut => (Some(context.tuning.index_stride(context.file.rows())), u64::MAX),
        };
        let roots = rows.place(Row(0))..rows.place(Row(context.file.strings()));
        Self {
            context,
            rows,
            stops: Stops::new(roots, Ending::Marker, rows.places(), stride),
            patience,
        }
    }

    fn at_root(&self, walk: usize, string: u64) -> Option<Start> {
        Some(Start { walk, place: self.rows.place(Row(string)) })
    }

    fn at_cut(&self, walk: usize, cut: usize) -> Option<Start> {
        Some(Start { walk, place: self.rows.start(&self.stops, cut)? })
    }

    /// `None` if they were given up.
    fn run(
        &self,
        walks: usize,
        threads: usize,
        lent: Option<&mut [u8]>,
        start: &(dyn Fn(usize) -> Option<Start> + Sync),
    ) -> Result<Option<Walked>, Error> {
        let (Context { file, tuning, .. }, Self { stops, patience, .. }) = (self.context, self);
        let job = Job {
            stops,
            walks,
            start,
            threads,
            strip: tuning.strip,
            patience: *patience,
            progress: &file.progress.done,
        };
        match self.rows.walk(&job, lent) {
            Ok(walked) => Ok(Some(walked)),
            Err(Halt::GaveUp) => Ok(None),
            Err(Halt::Memory(exhausted)) => Err(exhausted.into()),
            Err(Halt::Damage(fault)) => Err(fault.into()),
        }
    }
}

const PATIENT: &str = "walks to the next cut are never given up";

/// Walks all the rows. Their symbols are kept if there is room.
pub(super) fn survey(context: &Context, rows: &Reader) -> Result<Survey, Error> {
    let (walks, strings) =
        (Walks::new(context, rows, Reach::NextCut), context.file.strings() as usize);
    let spooled = || {
        let (mut spool, mut ends) = (Buffer::default(), memory::reserved(strings)?);
        let lent = spool.get(rows.spool_bytes(context.file.rows() as usize))?;
        let start = |walk: usize| match walk.checked_sub(strings) {
            None => walks.at_root(walk, walk as u64),
            Some(cut) => walks.at_cut(walk, cut),
        };
        let walked =
            walks.run(strings + walks.stops.cuts(), context.threads, Some(lent), &start)?;
        let text = Text::of_strings(walked.expect(PATIENT), strings, &[], |end| ends.push(end))?;
        Ok(Survey::Spooled { text, spool, ends })
    };
    // Runs are far smaller than any spool, and an `.fmd` has no table only for want of memory.
    if rows.kind() == Kind::Packed && context.has_room_to_spool() {
        match spooled() {
            Err(Error::Memory(_)) => {}
            spooled => return spooled,
        }
    }
    let walked =
        walks.run(walks.stops.cuts(), context.threads, None, &|cut| walks.at_cut(cut, cut))?;
    Ok(Survey::Measured(walked.expect(PATIENT).measures))
}

/// The segments of some whole strings, in the order of the text.
pub(super) fn split(
    context: &Context,
    rows: &Reader,
    strings: &[u64],
    survey: &Survey,
) -> Result<Vec<Segment>, Error> {
    let mut segments = Vec::new();
    let cuts = match survey {
        Survey::Measured(cuts) => cuts,
        Survey::Spooled { ends, .. } => {
            for &string in strings {
                let (start, end) = (
                    string.checked_sub(1).map_or(0, |it| ends[it as usize]),
                    ends[string as usize],
                );
                // Even an empty string has a segment.
                for at in (start..end.max(start + 1)).step_by(context.tuning.batch as usize) {
                    let len = (end - at).min(context.tuning.batch as usize);
                    memory::grow(&mut segments, 1)?;
                    segments.push(Segment {
                        string,
                        origin: Origin::Spool(at),
                        first: at == start,
                        last: at + len == end,
                        len,
                    });
                }
            }
            return Ok(segments);
        }
    };

    // The survey has no walk from a root, so each string's last segment is measured now.
    let walks = Walks::new(context, rows, Reach::NextCut);
    let lasts = walks.run(strings.len(), 1, None, &|walk| walks.at_root(walk, strings[walk]))?;
    for (&string, last) in strings.iter().zip(lasts.expect(PATIENT).measures) {
        // The survey leads from a string's end to its start, so the segments come backwards.
        let (start, mut next) = (segments.len(), Some((Origin::Root, last)));
        while let Some((origin, Measure { len, before })) = next {
            let (first, last) = (before.is_none(), segments.len() == start);
            memory::grow(&mut segments, 1)?;
            segments.push(Segment { string, origin, first, last, len });
            next = before.map(|cut| (Origin::Cut(cut), cuts[cut.get()]));
        }
        segments[start..].reverse();
    }
    Ok(segments)
}

impl Batch {
    /// Fills `text` with the segments end to end, and gives each its length. `false` if it gave up.
    pub fn read(&mut self, context: &Context, rows: &Reader, reach: Reach) -> Result<bool, Error> {
        let Self { segments, text, spool } = self;
        debug_assert!(!segments.is_empty());
        if let (Origin::Spool(_), Some(Ok(Survey::Spooled { text: whole, spool, .. }))) =
            (segments[0].origin, context.survey().get())
        {
            let mut room = at_least(text, segments.iter().map(|segment| segment.len).sum())?;
            for &Segment { origin, len, .. } in &*segments {
                let Origin::Spool(at) = origin else { unreachable!("an index has one survey") };
                whole.read(
                    spool.items(),
                    at,
                    room.split_off_mut(..len).expect("they were counted"),
                );
            }
            return Ok(true);
        }

        // The longest go first, so that no lane is left to finish one alone.
        let (walks, mut order) =
            (Walks::new(context, rows, reach), Vec::from_iter(0..segments.len()));
        order.sort_by_key(|&walk| Reverse(segments[walk].len));
        let start = |number: usize| match (order[number], segments[order[number]]) {
            (walk, Segment { origin: Origin::Cut(cut), .. }) => walks.at_cut(walk, cut.get()),
            (walk, Segment { string, .. }) => walks.at_root(walk, string),
        };
        let expected = match reach {
            Reach::Whole { patience } => (segments.len() as u64)
                .saturating_mul(context.file.average())
                .min(patience) as usize,
            Reach::NextCut => segments.iter().map(|segment| segment.len + 1).sum(),
        };
        let spool = spool.get(rows.spool_bytes(expected))?;
        let Some(walked) = walks.run(segments.len(), 1, Some(spool), &start)? else {
            return Ok(false);
        };
        for (segment, measure) in segments.iter_mut().zip(&walked.measures) {
            debug_assert!([0, measure.len].contains(&segment.len), "a walk is as it was measured");
            segment.len = measure.len;
        }
        let joined = Text::join(walked, (0..segments.len()).map(|walk| (walk, false)), &[])?;
        joined.read(spool, 0, &mut at_least(text, joined.len())?[..joined.len()]);
        Ok(true)
    }
}

/// Lengthens some bytes to `len`, if they are shorter.
pub(super) fn at_least(bytes: &mut Vec<u8>, len: usize) -> Result<&mut [u8], Exhausted> {
    memory::grow(bytes, len.saturating_sub(bytes.len()))?;
    bytes.resize(len.max(bytes.len()), 0);
    Ok(bytes)
}
