//! The transform of Unicode strings, in a chosen order of characters.
//!
//! Characters are replaced by their ranks, in the narrowest type that holds them, and put back
//! afterwards. An ASCII column is its own array of ranks, so it is decoded where it lies.

use super::form::Ends;
use super::symbol::{Symbol, Word};
use super::{Decoder, Error};
use crate::memory;

/// A marker, and the order in which characters sort.
///
/// ```
/// use rondel::bwt::{Alphabet, Decoder};
///
/// let decoder = &mut Decoder::new();
/// assert_eq!(Alphabet::dna('$').decode("GC$$GGAA", decoder)?, "AGG$AGC$");
/// assert_eq!(Alphabet::by_code_point('|').decode("BNN^AA|A", decoder)?, "^BANANA|");
/// # Ok::<(), rondel::bwt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    marker: char,
    order: Order,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Order {
    /// The marker, then the others by code point.
    MarkerFirst,
    ByCodePoint,
    /// These, among which is the marker.
    Listed(Vec<char>),
    /// The same, with other letters raised or made `N` when encoding.
    Dna(Vec<char>),
}

/// Evaluates `$body` with `$S` as the narrowest type for the ranks of `$order`.
macro_rules! narrowest {
    ($order:expr, $S:ident => $body:expr) => {
        match $order.len() {
            ..=0x100 => {
                type $S = u8;
                $body
            }
            0x101..=0x1_0000 => {
                type $S = u16;
                $body
            }
            _ => {
                type $S = u32;
                $body
            }
        }
    };
}

impl Alphabet {
    /// Characters sort as `order` lists them, or else by code point. The marker sorts first,
    /// unless `order` lists it elsewhere. O(a log a) for `a` characters.
    ///
    /// Fails if `order` repeats a character.
    pub fn new(marker: char, order: Option<&str>) -> Result<Self, Error> {
        let Some(order) = order else { return Ok(Self { marker, order: Order::MarkerFirst }) };
        let listed = with_marker(marker, order);
        let mut sorted = listed.clone();
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::RepeatedCharacter { character: pair[0] }),
            None => Ok(Self { marker, order: Order::Listed(listed) }),
        }
    }

    /// Every character sorts by its code point, the marker too, as in a plain sort of rotations.
    pub fn by_code_point(marker: char) -> Self {
        Self { marker, order: Order::ByCodePoint }
    }

    /// The marker and then `ACGTN`, as in ropebwt. Like ropebwt, encoding raises lower case and
    /// turns other letters into `N`.
    pub fn dna(marker: char) -> Self {
        Self { marker, order: Order::Dna(with_marker(marker, "ACGTN")) }
    }

    /// The column of some strings, with a marker for each. O(n).
    ///
    /// Fails if a string holds the marker or an unlisted character, or if memory runs out.
    #[cfg(feature = "encode")]
    pub fn encode(&self, strings: &[impl AsRef<str>]) -> Result<String, Error> {
        let order = self.order(strings, true);
        narrowest!(order, S => {
            let marker = self.marker_rank::<S>(&order);
            let text = ranked(&self.lenient(ranks(&order)), strings, Some(marker))?;
            spelled(&order, &super::encode::marked_in_place(text, marker)?)
        })
    }

    /// The column of one text without a marker, and its index for
    /// [`Form::Cyclic`](super::Form::Cyclic). The marker is a character like any other. O(n).
    ///
    /// Fails on an unlisted character, or if memory runs out.
    #[cfg(feature = "encode")]
    pub fn encode_cyclic(&self, text: &str) -> Result<(String, usize), Error> {
        let order = self.order(&[text], false);
        narrowest!(order, S => {
            let text = ranked::<S>(&self.lenient(ranks(&order)), &[text], None)?;
            let (column, index) = super::encode_cyclic(&text)?;
            Ok((spelled(&order, &column)?, index))
        })
    }

    /// The strings of a column, each followed by the marker. O(n).
    ///
    /// Fails on an unlisted character, if no strings have this column, or if memory runs out.
    pub fn decode(&self, column: &str, decoder: &mut Decoder) -> Result<String, Error> {
        self.invert(column, None, decoder)
    }

    /// Like [`decode`](Self::decode), but needs no copy of a column that is all ASCII. On failure
    /// the column is as it was.
    pub fn decode_in_place(&self, column: &mut String, decoder: &mut Decoder) -> Result<(), Error> {
        let order = self.order(&[&*column], true);
        if !column.is_ascii() || !order.iter().all(char::is_ascii) {
            *column = self.decode(column, decoder)?;
            return Ok(());
        }
        // Any byte may be looked up. One that is not listed gets a rank of its own, and its top bit.
        let mut ranks: [u8; 256] = std::array::from_fn(|byte| byte as u8 | 0x80);
        let mut bytes: [u8; 256] = std::array::from_fn(|rank| rank as u8 & 0x7f);
        for (rank, &character) in order.iter().enumerate() {
            (ranks[character as usize], bytes[rank]) = (rank as u8, character as u8);
        }
        let translate = |data: &mut [u8], table: &[u8; 256]| {
            data.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
        };
        let mut data = std::mem::take(column).into_bytes();
        translate(&mut data, &ranks);
        let decoded = if data.is_ascii() {
            decoder.invert(None, &mut data, Ends::MarkedInPlace(self.marker_rank(&order)))
        } else {
            let offset = data.iter().take_while(|rank| rank.is_ascii()).count();
            let character = char::from(data[offset] & 0x7f);
            Err(Error::Character { string: 0, offset, character, reason: UNLISTED })
        };
        translate(&mut data, &bytes);
        *column = String::from_utf8(data).expect("every byte is ASCII");
        decoded
    }

    /// The text that [`encode_cyclic`](Self::encode_cyclic) turns into `column` and `index`. O(n).
    ///
    /// Fails on an unlisted character, if no text has this column, or if memory runs out.
    pub fn decode_cyclic(
        &self,
        column: &str,
        index: usize,
        decoder: &mut Decoder,
    ) -> Result<String, Error> {
        self.invert(column, Some(index), decoder)
    }

    fn invert(
        &self,
        column: &str,
        index: Option<usize>,
        decoder: &mut Decoder,
    ) -> Result<String, Error> {
        let order = self.order(&[column], index.is_none());
        narrowest!(order, S => {
            let mut data = ranked::<S>(&ranks(&order), &[column], None)?;
            let ends = index.map_or_else(|| Ends::MarkedInPlace(self.marker_rank(&order)), Ends::Cyclic);
            decoder.invert(None, &mut data, ends)?;
            spelled(&order, &data)
        })
    }

    /// The characters in order. Without a list, they are all of ASCII and every other in use.
    fn order(&self, strings: &[impl AsRef<str>], marked: bool) -> Vec<char> {
        if let Order::Listed(listed) | Order::Dna(listed) = &self.order {
            return listed.clone();
        }
        let mut used = vec![true; 128];
        let wide = strings.iter().map(AsRef::as_ref).filter(|string| !string.is_ascii());
        for character in wide.flat_map(str::chars).chain([self.marker]) {
            used.resize(used.len().max(character as usize + 1), false);
            used[character as usize] = true;
        }
        let codes = (0..).zip(used).filter_map(|(code, used)| used.then_some(code));
        let mut order: Vec<char> = codes.filter_map(char::from_u32).collect();
        if marked && self.order == Order::MarkerFirst {
            let marker: usize = order.partition_point(|&character| character < self.marker);
            order[..=marker].rotate_right(1);
        }
        order
    }

    fn marker_rank<S: Word>(&self, order: &[char]) -> S {
        S::narrow(order.iter().take_while(|&&character| character != self.marker).count())
    }

    /// For DNA, gives every letter the rank of the base that stands for it.
    #[cfg(feature = "encode")]
    fn lenient<S: Copy>(&self, mut ranks: Vec<Option<S>>) -> Vec<Option<S>> {
        if let Order::Dna(_) = self.order {
            for letter in ('A'..='Z').chain('a'..='z').filter(|&letter| letter != self.marker) {
                let base = Some(letter.to_ascii_uppercase()).filter(|&base| "ACGT".contains(base));
                ranks[letter as usize] = ranks[base.unwrap_or('N') as usize];
            }
        }
        ranks
    }
}

const UNLISTED: &str = "is not in the alphabet";

fn with_marker(marker: char, order: &str) -> Vec<char> {
    (!order.contains(marker)).then_some(marker).into_iter().chain(order.chars()).collect()
}

/// Each character's rank, by its code point.
fn ranks<S: Word>(order: &[char]) -> Vec<Option<S>> {
    let mut ranks = vec![None; order.iter().copied().fold('\x7f', char::max) as usize + 1];
    for (rank, &character) in order.iter().enumerate() {
        ranks[character as usize] = Some(S::narrow(rank));
    }
    ranks
}

/// The strings as ranks, with `end` after each if there is one. No string may hold that.
fn ranked<S: Symbol>(
    ranks: &[Option<S>],
    strings: &[impl AsRef<str>],
    end: Option<S>,
) -> Result<Vec<S>, Error> {
    let strings = || strings.iter().map(AsRef::as_ref);
    let mut symbols = memory::reserved(strings().map(|string| string.chars().count() + 1).sum())?;
    for (string, characters) in strings().map(str::chars).enumerate() {
        for (offset, character) in characters.enumerate() {
            let refused = |reason| Err(Error::Character { string, offset, character, reason });
            match ranks.get(character as usize).copied().flatten() {
                None => return refused(UNLISTED),
                rank if rank == end => return refused("is the marker"),
                Some(rank) => symbols.push(rank),
            }
        }
        symbols.extend(end);
    }
    Ok(symbols)
}

fn spelled<S: Word>(order: &[char], ranks: &[S]) -> Result<String, Error> {
    let characters = || ranks.iter().map(|rank| order[rank.widen()]);
    let ascii = order.iter().all(char::is_ascii);
    let bytes = if ascii { ranks.len() } else { characters().map(char::len_utf8).sum() };
    let mut text = String::new();
    text.try_reserve_exact(bytes).map_err(|_| memory::exhausted::<u8>(bytes))?;
    text.extend(characters());
    Ok(text)
}
