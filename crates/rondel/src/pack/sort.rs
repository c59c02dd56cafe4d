//! Cuts documents into pieces, and puts those in the order in which best fit takes them.
//!
//! A piece is *whole* if it fills a row. Those come first, in the order of their documents, so they
//! are a stream of spans, just as in concatenation. Each document has at most one other piece, its
//! *rest*. A counting sort puts the rests longest first, and keeps equal ones in order.

use std::cmp::Reverse;

use super::rule::{Error, Long};
use super::tables::{Class, Header, Span, Tables};
use crate::memory;

/// Up to this row length, a counter for each length costs too little to notice.
const FEW_LENGTHS: u64 = 1 << 16;

/// The tokens of a document that go into whole pieces, and into its rest.
struct Cut {
    whole: u64,
    rest: u64,
}

impl Cut {
    #[inline(always)]
    fn new(tokens: u64, length: u64, long: Long) -> Self {
        let (whole, rest) = match long {
            _ if tokens < length => (0, tokens),
            Long::Split => (tokens - tokens % length, tokens % length),
            Long::Drop if tokens > length => (0, 0),
            Long::Drop | Long::Truncate => (length, 0),
        };
        Self { whole, rest }
    }
}

/// Every document that is not empty is a span.
pub fn concatenated(
    lengths: impl Iterator<Item = u64> + Clone,
    length: u64,
) -> Result<Tables, Error> {
    let (mut header, mut all) = (Header { length, ..Header::default() }, 0u128);
    let mut room = length;
    for tokens in lengths.clone() {
        header.documents += 1;
        header.spans += u64::from(tokens > 0);
        header.split += u64::from(tokens > room);
        room = if tokens < room { room - tokens } else { length - (tokens - room) % length };
        all += u128::from(tokens);
    }
    header.check(all)?;
    header.tokens = all as u64;
    Tables::new(header, |lists| {
        let (filled, mut end) = ((0..).zip(lengths).filter(|&(_, tokens)| tokens > 0), 0);
        for (span, (document, tokens)) in lists.spans.iter_mut().zip(filled) {
            end += tokens;
            *span = Span { document, end };
        }
    })
}

pub fn sorted(
    lengths: impl Iterator<Item = u64> + Clone,
    length: u64,
    long: Long,
) -> Result<Tables, Error> {
    if length <= FEW_LENGTHS {
        return sort(
            lengths,
            length,
            long,
            length as usize,
            |rest| rest as usize,
            |key| key as u64,
        );
    }
    // Rows may be too long to count every length, so only those that occur get a counter.
    let mut known = foldhash::HashSet::from_iter([0]);
    known.extend(lengths.clone().map(|tokens| Cut::new(tokens, length, long).rest));
    let mut known = Vec::from_iter(known);
    known.sort_unstable();
    let keys: foldhash::HashMap<u64, usize> = known.iter().copied().zip(0..).collect();
    sort(lengths, length, long, known.len(), |rest| keys[&rest], |key| known[key])
}

/// Each length of a rest has one of `keys` keys, which rise with it. Key 0 is for no rest.
fn sort(
    lengths: impl Iterator<Item = u64> + Clone,
    length: u64,
    long: Long,
    keys: usize,
    key_of: impl Fn(u64) -> usize,
    length_of: impl Fn(usize) -> u64,
) -> Result<Tables, Error> {
    // 1. Count the rests of each length, and the documents that have whole pieces.
    let (mut header, mut all) = (Header { length, ..Header::default() }, 0u128);
    let mut next = memory::zeros::<u64>(keys)?;
    for tokens in lengths.clone() {
        let Cut { whole, rest } = Cut::new(tokens, length, long);
        header.documents += 1;
        // Nearly all are empty in the rows of a holdout, and each count would wait for the last.
        if rest > 0 {
            next[key_of(rest)] += 1;
        }
        all += u128::from(tokens);
        if tokens >= length {
            header.spans += u64::from(whole > 0);
            header.split += u64::from(whole + rest > length);
            header.dropped = header.dropped.wrapping_add(tokens - whole - rest);
        }
    }
    header.check(all)?;
    header.tokens = all as u64 - header.dropped;

    // 2. Lay out the classes, longest first, and turn each count into its first place.
    let mut classes = Vec::new();
    for (key, counter) in next.iter_mut().enumerate().skip(1).rev().filter(|(_, count)| **count > 0)
    {
        header.rests += std::mem::replace(counter, header.rests);
        classes.push(Class { length: length_of(key), end: header.rests });
    }
    header.classes = classes.len() as u64;
    debug_assert!(classes.is_sorted_by_key(|class| Reverse(class.length)));

    // 3. Give each document its places.
    Tables::new(header, |lists| {
        lists.classes.copy_from_slice(&classes);
        let (mut spans, mut end) = (lists.spans.iter_mut(), 0);
        for (document, tokens) in (0..).zip(lengths) {
            let Cut { whole, rest } = Cut::new(tokens, length, long);
            if whole > 0 {
                end += whole;
                *spans.next().expect("the spans were counted") = Span { document, end };
            }
            if rest > 0 {
                let place = &mut next[key_of(rest)];
                lists.rests[*place as usize] = document as u32;
                *place += 1;
            }
        }
    })
}
