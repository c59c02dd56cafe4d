//! The integer type of a file's tokens.

use std::fmt;

/// How a token is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dtype {
    size: u8,
    signed: bool,
    /// Never set for single bytes, so that each type has one value.
    big_endian: bool,
}

impl Dtype {
    pub(super) const fn unsigned(size: u8) -> Self {
        Self { size, signed: false, big_endian: false }
    }

    pub(super) const fn signed(size: u8) -> Self {
        Self { size, signed: true, big_endian: false }
    }

    /// The unsigned type of 2 or 4 bytes with which so many tokens take so many bytes.
    pub(super) fn fitting(tokens: u64, bytes: usize) -> Option<Self> {
        let fits = |dtype: &Self| tokens.checked_mul(dtype.size.into()) == Some(bytes as u64);
        [Self::unsigned(2), Self::unsigned(4)].into_iter().find(fits).filter(|_| tokens > 0)
    }

    /// Reads a name such as `uint16` or `u16`, or NumPy's code with its byte order, such as `<u2`.
    pub fn parse(name: &str) -> Option<Self> {
        let kinds = [1, 2, 4, 8].into_iter().flat_map(|size| {
            let swapped = |it: Self| Self { big_endian: size > 1, ..it };
            [Self::unsigned(size), Self::signed(size)].map(|it| [it, swapped(it)])
        });
        kinds.flatten().find(|kind| {
            let (letter, long_name) = (if kind.signed { 'i' } else { 'u' }, kind.to_string());
            name == long_name
                || name == kind.code()
                || name == format!("{letter}{}", 8 * kind.size)
                || kind.size == 1 && name == format!("<{letter}1")
        })
    }

    /// NumPy's code for it, such as `<u2`.
    pub fn code(self) -> String {
        let order = match self {
            Self { size: 1, .. } => '|',
            Self { big_endian: true, .. } => '>',
            _ => '<',
        };
        format!("{order}{}{}", if self.signed { 'i' } else { 'u' }, self.size)
    }

    /// The bytes of a token.
    pub fn size(self) -> usize {
        self.size.into()
    }

    /// A token as it is stored, in the first [`size`](Self::size) bytes. `None` if it does not fit.
    pub(super) fn stored(self, token: u64) -> Option<[u8; 8]> {
        let mut bytes = token.to_le_bytes();
        if self.big_endian {
            bytes[..self.size()].reverse();
        }
        (token <= u64::MAX >> (64 - 8 * self.size + u8::from(self.signed))).then_some(bytes)
    }

    /// Reads as many tokens as both slices have room for.
    pub fn widen(self, bytes: &[u8], tokens: &mut [i64]) {
        fn each<const N: usize>(bytes: &[u8], tokens: &mut [i64], read: impl Fn([u8; N]) -> i64) {
            tokens.iter_mut().zip(bytes.as_chunks().0).for_each(|(token, &it)| *token = read(it));
        }
        macro_rules! each_as {
            ($type:ty) => {
                match self.big_endian {
                    false => each(bytes, tokens, |it| <$type>::from_le_bytes(it) as i64),
                    true => each(bytes, tokens, |it| <$type>::from_be_bytes(it) as i64),
                }
            };
        }
        match (self.size, self.signed) {
            (1, false) => each_as!(u8),
            (1, true) => each_as!(i8),
            (2, false) => each_as!(u16),
            (2, true) => each_as!(i16),
            (4, false) => each_as!(u32),
            (4, true) => each_as!(i32),
            _ => each_as!(i64),
        }
    }
}

/// Writes it as NumPy does: `uint16`, or `>u2` if it is big-endian.
impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { big_endian: true, .. } => formatter.write_str(&self.code()),
            Self { signed: true, .. } => write!(formatter, "int{}", 8 * self.size),
            _ => write!(formatter, "uint{}", 8 * self.size),
        }
    }
}
