//! Walks in the order of the text, whose symbols are still in their spool.

use super::ledger::Walked;
use super::spool::{Span, Spool};
use crate::bwt::{threads, tuning};
use crate::memory::{self, Exhausted};

/// A span, and the position in the text after its last symbol.
struct Placed {
    end: usize,
    span: Span,
}

pub struct Text {
    spool: Spool,
    spans: Vec<Placed>,
    len: usize,
    /// The bytes of the symbol that fills the gaps between spans.
    marker: Vec<u8>,
}

impl Text {
    /// Lays walks end to end. Each comes with whether a `marker` follows it.
    pub fn join(
        walked: Walked,
        walks: impl Iterator<Item = (usize, bool)>,
        marker: &[u8],
    ) -> Result<Self, Exhausted> {
        let (mut spans, mut len) = (memory::reserved(walked.len())?, 0);
        for (walk, is_marked) in walks {
            for span in walked.spans(walk) {
                len += usize::from(span.len);
                spans.push(Placed { end: len, span });
            }
            len += usize::from(is_marked);
        }
        Ok(Self { spool: walked.spool, spans, len, marker: marker.into() })
    }

    /// Joins the walks of whole strings. Those from the roots have the first numbers, and those from
    /// the cuts follow. `ends` is shown where each string ends. There is no `marker` if it is empty.
    pub fn of_strings(
        mut walked: Walked,
        strings: usize,
        marker: &[u8],
        mut ends: impl FnMut(usize),
    ) -> Result<Self, Exhausted> {
        // Each walk knows the one before it, so a string's walks come backwards.
        let (measures, mut end) = (std::mem::take(&mut walked.measures), 0);
        let (mut roots, mut waiting) =
            (0..strings, memory::reserved(measures.len() - strings + 1)?);
        let walks = std::iter::from_fn(|| {
            if waiting.is_empty() {
                let before = |&walk: &usize| measures[walk].before.map(|cut| strings + cut.get());
                waiting.extend(std::iter::successors(Some(roots.next()?), before));
                end += waiting.iter().map(|&walk| measures[walk].len).sum::<usize>();
                ends(end);
                end += usize::from(!marker.is_empty());
            }
            Some((waiting.pop()?, waiting.is_empty() && !marker.is_empty()))
        });
        Self::join(walked, walks, marker)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Fills `out` with the bytes of the symbols from position `at` on, given the memory that was
    /// `lent` to the walks. Past its end, the text starts again.
    pub fn read(&self, lent: &[u8], at: usize, out: &mut [u8]) {
        let (size, mut at) = (self.spool.size(), at % self.len.max(1));
        let once = out.len().min(self.len * size);
        let mut rest = &mut out[..once];
        while !rest.is_empty() {
            let some = rest
                .split_off_mut(..rest.len().min((self.len - at) * size))
                .expect("there is that much");
            self.read_within(lent, std::mem::take(&mut at), some);
        }
        // Double what there is, until that is enough.
        let mut done = once;
        while done < out.len() {
            let more = done.min(out.len() - done);
            out.copy_within(..more, done);
            done += more;
        }
    }

    /// The same from the start, on several threads.
    pub fn read_all(&self, lent: &[u8], out: &mut [u8], threads: usize) {
        let share = threads::share(out.len() / self.spool.size(), threads);
        let shares = out.chunks_mut(share * self.spool.size()).zip((0..).step_by(share));
        threads::map(threads, shares, |(out, at)| self.read(lent, at, out));
    }

    fn read_within(&self, lent: &[u8], mut at: usize, mut out: &mut [u8]) {
        let (size, last) = (self.spool.size(), at + out.len() / self.spool.size());
        let mut take =
            |len: usize| out.split_off_mut(..len * size).expect("there is room up to the last");
        let spans = &self.spans[self.spans.partition_point(|it| it.end <= at)..];
        for (number, &Placed { end, span }) in spans.iter().enumerate() {
            // Neighbours in the text lie far apart in the spool.
            if let Some(later) = spans.get(number + tuning::SPANS_AHEAD) {
                self.spool.prefetch(lent, later.span);
            }
            let start = end - usize::from(span.len);
            while at < start.min(last) {
                take(1).copy_from_slice(&self.marker);
                at += 1;
            }
            if at == last {
                return;
            }
            self.spool.read(lent, span, at - start, take(end.min(last) - at));
            at = end.min(last);
        }
        (at..last).for_each(|_| take(1).copy_from_slice(&self.marker));
    }
}
