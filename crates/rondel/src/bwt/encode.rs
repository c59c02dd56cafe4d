//! The forward transform. libsais sorts the suffixes, in linear time for any text.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use libsais::{
    BwtConstruction, IsValidOutputFor, LargeAlphabet, SmallAlphabet, SuffixArrayConstruction,
};

use super::Error;
use super::numbering::Numbering;
use super::symbol::{self, Symbol, Word};
use crate::memory::{self, Buffer};

/// The longest text for 32-bit suffix arrays, with room for the keys of an integer sort.
const NARROW: usize = i32::MAX as usize - 1024;

/// The column of `text`, and its index for [`Form::Indexed`](super::Form::Indexed).
///
/// O(n) time. Besides the result it needs 4 bytes a symbol for bytes and 16-bit symbols,
/// and up to 36 for wider ones that all differ; twice that beyond 2·10⁹ symbols. Fails if memory runs out.
///
/// ```
/// assert_eq!(rondel::bwt::encode(b"banana")?, (b"annbaa".to_vec(), 4));
/// # Ok::<(), rondel::bwt::Error>(())
/// ```
pub fn encode<S: Symbol>(text: &[S]) -> Result<(Vec<S>, usize), Error> {
    if text.len() <= NARROW { indexed::<S, i32>(text) } else { indexed::<S, i64>(text) }
}

/// The column of `text`, and its lowest index for [`Form::Cyclic`](super::Form::Cyclic).
///
/// Costs what [`encode`] does, and one more copy of the text. Fails if memory runs out.
pub fn encode_cyclic<S: Symbol>(text: &[S]) -> Result<(Vec<S>, usize), Error> {
    if text.len() <= NARROW { cyclic::<S, i32>(text) } else { cyclic::<S, i64>(text) }
}

/// The column for [`Form::Marked`](super::Form::Marked) of strings that each end with `marker`.
///
/// Costs what [`encode`] does and one more copy of the text, or what it does for wide
/// symbols if a string is empty. Fails if the last marker is missing or memory runs out.
pub fn encode_marked<S: Symbol>(text: &[S], marker: S) -> Result<Vec<S>, Error> {
    if text.len() <= NARROW {
        marked::<S, i32>(text, marker)
    } else {
        marked::<S, i64>(text, marker)
    }
}

/// Like [`encode_marked`], for small symbols among which the marker sorts where its value puts it.
pub(super) fn marked_in_place<S: Symbol>(text: Vec<S>, marker: S) -> Result<Vec<S>, Error> {
    if text.iter().all(|&symbol| symbol >= marker) {
        return encode_marked(&text, marker);
    }
    // Each marker becomes a symbol of its own, and those above move up to make room.
    let markers = text.iter().filter(|&&symbol| symbol == marker).count() as u64;
    let (mut keys, mut seen) = (memory::reserved::<u64>(text.len())?, 0);
    keys.extend(text.iter().map(|&symbol| {
        seen += u64::from(symbol == marker);
        symbol.into()
            + if symbol < marker {
                0
            } else if symbol == marker {
                seen
            } else {
                markers
            }
    }));
    let (marker, mut column) = (marker.into(), text);
    for (symbol, key) in column.iter_mut().zip(encode_cyclic(&keys)?.0) {
        *symbol = S::narrow(
            if key < marker { key } else { key.saturating_sub(markers).max(marker) } as usize,
        );
    }
    Ok(column)
}

fn indexed<S: Symbol, O: Offset>(text: &[S]) -> Result<(Vec<S>, usize), Error> {
    let (mut column, mut buffer) = (memory::zeros(text.len())?, Buffer::default());
    let index = match size_of::<S>() {
        _ if text.is_empty() => 0,
        1 => transform::<u8, O>(
            cast_slice(text),
            cast_slice_mut(&mut column),
            buffer.get(text.len())?,
        )?,
        2 if text.len() >= 1 << 16 => transform::<u16, O>(
            cast_slice(text),
            cast_slice_mut(&mut column),
            buffer.get(text.len())?,
        )?,
        _ => {
            let suffixes = sort::<S, O>(text, None, &mut buffer)?;
            // The marker's own row comes first, and the whole text's row is left out.
            let index = suffixes.iter().take_while(|suffix| suffix.get() != 0).count();
            suffixes[..=index].rotate_right(1);
            gather(text, suffixes, &mut column);
            index + 1
        }
    };
    Ok((column, index))
}

fn cyclic<S: Symbol, O: Offset>(text: &[S]) -> Result<(Vec<S>, usize), Error> {
    let mut column = memory::zeros(text.len())?;
    if text.is_empty() {
        return Ok((column, 0));
    }
    // The least rotation repeats a Lyndon word, whose rotations sort like its suffixes.
    let (start, period) = least_rotation(text);
    let mut word = memory::reserved(period)?;
    word.extend(text[start..].iter().chain(text).take(period));
    let mut buffer = Buffer::default();
    let suffixes = sort::<S, O>(&word, None, &mut buffer)?;
    gather(&word, suffixes, &mut column);

    let repeats = text.len() / period;
    if repeats > 1 {
        for row in (0..period).rev() {
            let symbol = column[row];
            column[row * repeats..][..repeats].fill(symbol);
        }
    }
    let whole = (text.len() - start) % period;
    Ok((column, suffixes.iter().take_while(|suffix| suffix.get() != whole).count() * repeats))
}

fn marked<S: Symbol, O: Offset>(text: &[S], marker: S) -> Result<Vec<S>, Error> {
    let mut column = memory::zeros(text.len())?;
    match text.last() {
        None => return Ok(column),
        Some(&last) if last != marker => return Err(Error::NoMarker),
        Some(_) => {}
    }
    gather(text, sort::<S, O>(text, Some(marker), &mut Buffer::default())?, &mut column);
    Ok(column)
}

/// Where the least rotation starts, and the text's shortest whole period. This is Duval's
/// factorisation of the text written twice.
fn least_rotation<S: Word>(text: &[S]) -> (usize, usize) {
    let len = text.len();
    let twice = |at: usize| text[if at < len { at } else { at - len }];
    let mut start = 0;
    loop {
        let (mut behind, mut ahead) = (start, start + 1);
        while ahead < 2 * len && twice(behind) <= twice(ahead) {
            behind = if twice(behind) < twice(ahead) { start } else { behind + 1 };
            ahead += 1;
        }
        let period = ahead - behind;
        let next = start + ((behind - start) / period + 1) * period;
        if next >= len {
            return (start, period);
        }
        start = next;
    }
}

/// Writes the symbol before each suffix, going round from the start to the end.
fn gather<S: Word, O: Offset>(text: &[S], suffixes: &[O], column: &mut [S]) {
    for (symbol, suffix) in column.iter_mut().zip(suffixes) {
        *symbol = text[suffix.get().checked_sub(1).unwrap_or(text.len() - 1)];
    }
}

/// Sorts the suffixes of a text that is not empty. Markers come first, in their own order.
fn sort<'a, S: Symbol, O: Offset>(
    text: &[S],
    marker: Option<S>,
    room: &'a mut Buffer,
) -> Result<&'a mut [O], Error> {
    // The direct sorts have a table for every value, and refuse empty strings.
    let small = size_of::<S>() == 1 || size_of::<S>() == 2 && text.len() >= 1 << 16;
    let has_empty = |marker| text[0] == marker || text.windows(2).any(|pair| pair == [marker; 2]);
    if !small || marker.is_some_and(has_empty) {
        return sort_integers(text, marker, room);
    }
    let mut buffer = Buffer::default();
    let mut text = text;
    if let Some(marker) = marker {
        // libsais ends strings with 0, so the symbols below the marker move up.
        let shifted = buffer.get(text.len())?;
        for (new, &old) in shifted.iter_mut().zip(text) {
            *new = if old == marker {
                S::zeroed()
            } else {
                S::narrow(old.widen() + usize::from(old < marker))
            };
        }
        text = shifted;
    }
    let suffixes = room.get(text.len())?;
    match size_of::<S>() {
        1 => sort_small::<u8, O>(cast_slice(text), marker.is_some(), suffixes)?,
        _ => sort_small::<u16, O>(cast_slice(text), marker.is_some(), suffixes)?,
    }
    Ok(suffixes)
}

/// Sorts the text as small integers: a number for each marker, and then keys for the symbols.
fn sort_integers<'a, S: Symbol, O: Offset>(
    text: &[S],
    marker: Option<S>,
    room: &'a mut Buffer,
) -> Result<&'a mut [O], Error> {
    let (markers, mut buffer) =
        (text.iter().filter(|&&symbol| Some(symbol) == marker).count(), Buffer::default());
    let integers = buffer.get::<O>(text.len())?;
    // Ranks and markers together are no more than the symbols, so they fit if values do not.
    let bound = match symbol::dense_bound(text).filter(|bound| markers + bound <= O::LARGEST) {
        Some(bound) => {
            integers
                .iter_mut()
                .zip(text)
                .for_each(|(integer, symbol)| *integer = O::new(markers + symbol.widen()));
            bound
        }
        None => {
            let numbering = Numbering::new(text, room)?;
            let ranks = numbering.ranks()?;
            integers.iter_mut().zip(numbering.keys).for_each(|(integer, &key)| {
                *integer = O::new(markers + ranks[key as usize].widen())
            });
            ranks.len()
        }
    };
    let places = integers.iter_mut().zip(text).filter(|&(_, &symbol)| Some(symbol) == marker);
    places.enumerate().for_each(|(number, (integer, _))| *integer = O::new(number));

    // libsais is fastest with six spare words for each integer value.
    let suffixes = room.get((text.len() + 6 * (markers + bound)).min(O::LARGEST))?;
    let sort = SuffixArrayConstruction::for_text_mut(integers).in_borrowed_buffer(suffixes);
    sort.single_threaded().run().map_err(|_| memory::exhausted::<O>(text.len()))?;
    Ok(&mut suffixes[..text.len()])
}

// Their arguments being right, these calls can fail only for want of memory.

fn sort_small<I: SmallAlphabet, O: Offset + IsValidOutputFor<I>>(
    text: &[I],
    strings: bool,
    suffixes: &mut [O],
) -> Result<(), Error> {
    let sort =
        SuffixArrayConstruction::for_text(text).in_borrowed_buffer(suffixes).single_threaded();
    let sort = if strings { sort.generalized_suffix_array() } else { sort };
    sort.run().map(drop).map_err(|_| memory::exhausted::<O>(text.len()).into())
}

fn transform<I: SmallAlphabet, O: Offset>(
    text: &[I],
    column: &mut [I],
    scratch: &mut [O],
) -> Result<usize, Error> {
    let transform = BwtConstruction::for_text(text).in_borrowed_buffer(column);
    let done = transform.with_borrowed_temporary_array_buffer(scratch).single_threaded().run();
    done.map(|done| done.primary_index()).map_err(|_| memory::exhausted::<O>(text.len()).into())
}

/// An entry of a suffix array.
trait Offset:
    LargeAlphabet + IsValidOutputFor<Self> + IsValidOutputFor<u8> + IsValidOutputFor<u16> + Pod
{
    const LARGEST: usize;
    fn new(value: usize) -> Self;
    fn get(self) -> usize;
}

macro_rules! offsets {
    ($($type:ty),*) => {$(
        impl Offset for $type {
            const LARGEST: usize = Self::MAX as usize;
            fn new(value: usize) -> Self {
                value as Self
            }
            fn get(self) -> usize {
                self as usize
            }
        }
    )*};
}
offsets!(i32, i64);

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::naive;

    fn check<S: Symbol + std::fmt::Debug, O: Offset>(text: &[S]) {
        assert_eq!(indexed::<S, O>(text), Ok(naive::encode(text)), "{text:?}");
        assert_eq!(cyclic::<S, O>(text), Ok(naive::encode_cyclic(text)), "{text:?}");
        let marker = text.last().copied().unwrap_or(S::zeroed());
        assert_eq!(
            marked::<S, O>(text, marker),
            Ok(naive::encode_marked(text, marker)),
            "{text:?}"
        );
    }

    fn check_every_width(digits: &[usize]) {
        fn both<S: Symbol + std::fmt::Debug>(digits: &[usize], symbols: [S; 3]) {
            let text: Vec<S> = digits.iter().map(|&digit| symbols[digit]).collect();
            check::<S, i32>(&text);
            check::<S, i64>(&text);
        }
        both(digits, [0, 7, u8::MAX]);
        both(digits, [0, 7, u16::MAX]);
        both(digits, [0, 1, 2u32]);
        both(digits, [0, 7, u64::MAX]);
    }

    #[test]
    fn every_tiny_text() {
        for len in 0..=7 {
            for code in 0..3usize.pow(len) {
                check_every_width(&(0..len).map(|i| code / 3usize.pow(i) % 3).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn direct_16_bit_sorts_match_the_integer_sort() {
        let text: Vec<u16> = (0..70_000u32)
            .map(|i| (i % 9 * 8191 + i / 1000 % 2 * (i % 9).min(1)) as u16)
            .chain([16_382])
            .collect();
        let wide: Vec<u32> = text.iter().map(|&symbol| symbol.into()).collect();
        let widen = |(column, index): (Vec<u16>, usize)| {
            (column.into_iter().map(u32::from).collect(), index)
        };
        assert_eq!(indexed::<_, i64>(&text).map(widen), encode(&wide));
        assert_eq!(encode(&text).map(widen), encode(&wide));
        assert_eq!(encode_cyclic(&text).map(widen), encode_cyclic(&wide));
        assert_eq!(
            widen((encode_marked(&text, 16_382).unwrap(), 0)).0,
            encode_marked(&wide, 16_382).unwrap()
        );
    }

    proptest! {
        #[test]
        fn periodic_and_random_texts(word in vec(0..3usize, 1..40), repeats in 1..4usize) {
            check_every_width(&word.repeat(repeats));
        }
    }
}
