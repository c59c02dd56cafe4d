//! The marked transform of Unicode strings, in a chosen order of characters.

use super::symbol::Symbol;
use super::{Decoder, Error, Form, memory};

/// A marker, and the order in which other characters sort.
///
/// ```
/// use rondel::bwt::{Alphabet, Decoder};
///
/// let bases = Alphabet::new('$', Some("ACGTN"))?;
/// assert_eq!(bases.decode("GC$$GGAA", &mut Decoder::new())?, "AGG$AGC$");
/// # Ok::<(), rondel::bwt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    marker: char,
    /// The marker, then the characters in order.
    listed: Option<Vec<char>>,
}

impl Alphabet {
    /// Characters sort as `order` lists them, or else by code point. O(a log a) for `a` of them.
    ///
    /// Fails if `order` repeats a character or lists the marker anywhere but first.
    pub fn new(marker: char, order: Option<&str>) -> Result<Self, Error> {
        let list = |order: &str| {
            [marker]
                .into_iter()
                .chain(order.strip_prefix(marker).unwrap_or(order).chars())
                .collect()
        };
        let listed: Option<Vec<char>> = order.map(list);
        let mut sorted = listed.clone().unwrap_or_default();
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(Error::RepeatedCharacter { character: pair[0] }),
            None => Ok(Self { marker, listed }),
        }
    }

    /// The column of some strings, with a marker for each. O(n).
    ///
    /// Fails if a string holds the marker or an unlisted character, or if memory runs out.
    #[cfg(feature = "encode")]
    pub fn encode(&self, strings: &[impl AsRef<str>]) -> Result<String, Error> {
        struct Encode;
        impl Transform for Encode {
            fn apply<S: Symbol>(self, text: Vec<S>) -> Result<Vec<S>, Error> {
                super::encode_marked(&text, S::zeroed())
            }
        }
        self.transform(strings, true, Encode)
    }

    /// The strings of a column, each followed by the marker. O(n).
    ///
    /// Fails on an unlisted character, if no strings have this column, or if memory runs out.
    pub fn decode(&self, column: &str, decoder: &mut Decoder) -> Result<String, Error> {
        self.transform(&[column], false, decoder)
    }

    /// Applies `transform` to the characters' ranks, in the narrowest type that holds them.
    fn transform(
        &self,
        strings: &[impl AsRef<str>],
        add_markers: bool,
        transform: impl Transform,
    ) -> Result<String, Error> {
        let order = self.listed.clone().unwrap_or_else(|| self.code_point_order(strings));
        match order.len() {
            ..=0x100 => Self::transform_as::<u8>(&order, strings, add_markers, transform),
            0x101..=0x1_0000 => Self::transform_as::<u16>(&order, strings, add_markers, transform),
            _ => Self::transform_as::<u32>(&order, strings, add_markers, transform),
        }
    }

    /// The marker, then all of ASCII and every other character in use.
    fn code_point_order(&self, strings: &[impl AsRef<str>]) -> Vec<char> {
        let mut used = vec![true; 128];
        for character in strings
            .iter()
            .map(AsRef::as_ref)
            .filter(|string| !string.is_ascii())
            .flat_map(str::chars)
        {
            used.resize(used.len().max(character as usize + 1), false);
            used[character as usize] = true;
        }
        let characters =
            (0..).zip(used).filter(|&(_, used)| used).filter_map(|(code, _)| char::from_u32(code));
        [self.marker]
            .into_iter()
            .chain(characters.filter(|&character| character != self.marker))
            .collect()
    }

    fn transform_as<S: Symbol>(
        order: &[char],
        strings: &[impl AsRef<str>],
        add_markers: bool,
        transform: impl Transform,
    ) -> Result<String, Error> {
        let largest = order.iter().copied().fold('\0', char::max);
        let mut ranks = vec![None; largest as usize + 1];
        for (rank, &character) in order.iter().enumerate().skip(add_markers.into()) {
            ranks[character as usize] = Some(S::narrow(rank));
        }

        let strings = || strings.iter().map(AsRef::as_ref);
        let mut symbols =
            memory::reserved(strings().map(|string| string.chars().count() + 1).sum())?;
        for (string, characters) in strings().map(str::chars).enumerate() {
            for (offset, character) in characters.enumerate() {
                let Some(&Some(rank)) = ranks.get(character as usize) else {
                    let reason = if character == order[0] {
                        "is the marker"
                    } else {
                        "is not in the alphabet"
                    };
                    return Err(Error::Character { string, offset, character, reason });
                };
                symbols.push(rank);
            }
            symbols.extend(add_markers.then(S::zeroed));
        }

        let symbols = transform.apply(symbols)?;
        let markers = if add_markers { order[0].len_utf8() } else { 0 };
        let bytes = strings().map(|string| string.len() + markers).sum();
        let mut result = String::new();
        result.try_reserve_exact(bytes).map_err(|_| memory::exhausted::<u8>(bytes))?;
        result.extend(symbols.iter().map(|symbol| order[symbol.widen()]));
        Ok(result)
    }
}

/// Either direction, for symbols of any width, with 0 for the marker.
trait Transform {
    fn apply<S: Symbol>(self, symbols: Vec<S>) -> Result<Vec<S>, Error>;
}

impl Transform for &mut Decoder {
    fn apply<S: Symbol>(self, mut column: Vec<S>) -> Result<Vec<S>, Error> {
        self.decode_in_place(&mut column, Form::Marked(S::zeroed()))?;
        Ok(column)
    }
}
