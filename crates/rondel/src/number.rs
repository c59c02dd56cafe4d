//! Numbers as people and spreadsheets write them, read exactly.
//!
//! **Rule.** A number is a fraction of two whole numbers, such as `1/3`, or a decimal. A decimal
//! may have thousands marks, an exponent, a currency sign, and either a percent sign or one of the
//! suffixes `K`, `M`, `B` or `G`, and `T`, which are powers of 1,000.
//!
//! **Invariant.** Nothing is rounded, and a number is never negative.
//!
//! **Cost.** O(n) for `n` characters, with no allocation for a decimal of up to 19 digits.
//!
//! ```
//! use rondel::number::{Decimal, Number};
//!
//! assert_eq!("1.2B".parse::<Number>()?.to_u64(), Some(1_200_000_000));
//! assert_eq!(Number::parse("1.204,5 €", Decimal::Comma)?.to_f64(), 1204.5);
//! assert_eq!("12.5%".parse::<Number>()?.times(100), Some(12));
//! # Ok::<(), rondel::number::Error>(())
//! ```

use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;

/// The most characters in a number, and its largest exponent. Every `f64` fits in full.
const MAX_DIGITS: usize = 1000;

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// What may end a decimal, and the power of ten that it stands for. A small `m` is left out,
/// because it as often means minutes or thousandths.
const SUFFIXES: [(char, i64); 7] =
    [('%', -2), ('k', 3), ('K', 3), ('M', 6), ('B', 9), ('G', 9), ('T', 12)];

/// Why a text is not a [`Number`]. It displays as the rest of a sentence about that text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// It does not follow the grammar.
    NotANumber,
    /// It is below 0.
    Negative,
    /// It spells infinity.
    Infinite,
    /// It is a fraction over 0.
    DividesByZero,
    /// It has more than 1,000 characters.
    TooLong,
    /// Its exponent is beyond ±1,000.
    Exponent,
}

impl Error {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::NotANumber => "is not a number",
            Self::Negative => "is negative",
            Self::Infinite => "is infinite",
            Self::DividesByZero => "divides by 0",
            Self::TooLong => "is longer than 1000 characters",
            Self::Exponent => "has an exponent beyond ±1000",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.reason())
    }
}

impl std::error::Error for Error {}

/// The mark before a number's fractional part. The other one may group its thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// An exact number of at least 0.
#[derive(Clone, Debug)]
pub struct Number {
    /// The value is `digits · 10^exponent`.
    digits: Digits,
    exponent: i16,
    percent: bool,
}

#[derive(Clone, Debug)]
enum Digits {
    Short(u64),
    Long(Box<Ratio>),
}

impl From<u64> for Number {
    fn from(whole: u64) -> Self {
        Self { digits: Digits::Short(whole), exponent: 0, percent: false }
    }
}

/// Reads a number with a decimal point. A comma could mean two things, so it is refused.
impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.contains(',') { Err(Error::NotANumber) } else { Self::parse(text, Decimal::Point) }
    }
}

impl Number {
    /// Reads a number whose decimal mark is known.
    pub fn parse(text: &str, decimal: Decimal) -> Result<Self, Error> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || CURRENCIES.contains(&c));
        if text.len() > MAX_DIGITS {
            return Err(Error::TooLong);
        }
        let size = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
        if ["inf", "infinity"].iter().any(|word| size.eq_ignore_ascii_case(word)) {
            return Err(Error::Infinite);
        }
        let number = match size.split_once('/') {
            Some((top, bottom)) => Self::fraction(top, bottom)?,
            None => Self::decimal(size, decimal)?,
        };
        let negative = text.starts_with(['-', '−']) && !number.is_zero();
        if negative { Err(Error::Negative) } else { Ok(number) }
    }

    fn fraction(top: &str, bottom: &str) -> Result<Self, Error> {
        let ratio = Ratio { top: long(top.chars())?, bottom: long(bottom.chars())? };
        if ratio.bottom == BigUint::ZERO {
            return Err(Error::DividesByZero);
        }
        Ok(Self { digits: Digits::Long(Box::new(ratio)), exponent: 0, percent: false })
    }

    fn decimal(text: &str, decimal: Decimal) -> Result<Self, Error> {
        let suffix = SUFFIXES.into_iter().find(|&(suffix, _)| text.ends_with(suffix));
        let (text, scale) = suffix.map_or((text, 0), |(_, scale)| (&text[..text.len() - 1], scale));
        let text = text.trim_end();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (point, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
        let (whole, places) = mantissa.split_once(point).unwrap_or((mantissa, ""));

        let is_mark = |c: char| c == grouping || c.is_whitespace() || matches!(c, '\'' | '’' | '_');
        if !is_grouped(whole.split(is_mark)) {
            return Err(Error::NotANumber);
        }
        let digits = || whole.chars().filter(|&c| !is_mark(c)).chain(places.chars());
        let append = |sum: u64, c: char| sum.checked_mul(10)?.checked_add(c.to_digit(10)?.into());
        let digits = match digits().try_fold(0, append) {
            Some(short) if digits().next().is_some() => Digits::Short(short),
            _ => Digits::Long(Box::new(Ratio { top: long(digits())?, bottom: 1u8.into() })),
        };
        let exponent: i64 = exponent.parse().map_err(|_| Error::NotANumber)?;
        if exponent.unsigned_abs() > MAX_DIGITS as u64 {
            return Err(Error::Exponent);
        }
        let exponent = (exponent + scale - places.len() as i64) as i16;
        Ok(Self { digits, exponent, percent: scale < 0 })
    }

    /// Whether it is 0.
    pub fn is_zero(&self) -> bool {
        match &self.digits {
            Digits::Short(digits) => *digits == 0,
            Digits::Long(ratio) => ratio.top == BigUint::ZERO,
        }
    }

    /// Whether it was written with a percent sign.
    pub fn is_percent(&self) -> bool {
        self.percent
    }

    /// Its value, if that is a whole number below 2⁶⁴.
    pub fn to_u64(&self) -> Option<u64> {
        self.in_units(0).or_else(|| {
            let Ratio { top, bottom } = self.ratio();
            (&top % &bottom == BigUint::ZERO).then(|| (top / bottom).try_into().ok())?
        })
    }

    /// `⌊self · factor⌋`, if that is below 2⁶⁴.
    pub fn times(&self, factor: u64) -> Option<u64> {
        let Ratio { top, bottom } = self.ratio();
        (top * factor / bottom).try_into().ok()
    }

    /// Roughly its value, to show or to compare with a rounded figure.
    pub fn to_f64(&self) -> f64 {
        let float = |whole: &BigUint| whole.to_string().parse().unwrap_or(f64::NAN);
        let digits = match &self.digits {
            Digits::Short(digits) => *digits as f64,
            Digits::Long(ratio) => float(&ratio.top) / float(&ratio.bottom),
        };
        // Negative powers of ten are not exact, so they divide.
        let power = 10f64.powi(self.exponent.abs().into());
        if self.exponent < 0 { digits / power } else { digits * power }
    }

    /// Roughly the value of its last digit: 0.01 for `1.50`, and 100 for `1.5K`.
    pub fn precision(&self) -> f64 {
        10f64.powi(self.exponent.into())
    }

    /// `self · top / bottom`, for a positive `bottom`.
    #[cfg(feature = "recipe")]
    pub(crate) fn scaled(&self, top: u64, bottom: u64) -> Self {
        let ratio = self.ratio().over(&Self::from(bottom).ratio(), top);
        Self { digits: Digits::Long(Box::new(ratio)), exponent: 0, percent: false }
    }

    /// The power of ten of its last digit.
    pub(crate) fn exponent(&self) -> i16 {
        self.exponent
    }

    /// How many times it holds `10^unit`, if 64-bit arithmetic can show that to be whole.
    pub(crate) fn in_units(&self, unit: i16) -> Option<u64> {
        let Digits::Short(digits) = self.digits else { return None };
        digits.checked_mul(10u64.checked_pow((self.exponent - unit).try_into().ok()?)?)
    }

    pub(crate) fn ratio(&self) -> Ratio {
        let mut ratio = match &self.digits {
            Digits::Short(digits) => Ratio { top: (*digits).into(), bottom: 1u8.into() },
            Digits::Long(ratio) => (**ratio).clone(),
        };
        let side = if self.exponent < 0 { &mut ratio.bottom } else { &mut ratio.top };
        *side *= BigUint::from(10u8).pow(self.exponent.unsigned_abs().into());
        ratio
    }
}

/// Whether these are one group of digits, or the groups of a number with thousands marks.
fn is_grouped<'a>(mut groups: impl DoubleEndedIterator<Item = &'a str>) -> bool {
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return true };
    let leads = matches!(first.len(), 1..=3) && !first.starts_with('0');
    // Indian numbers have groups of two before the last.
    leads && last.len() == 3 && groups.all(|group| matches!(group.len(), 2 | 3))
}

fn long(digits: impl Iterator<Item = char>) -> Result<BigUint, Error> {
    let digits: Option<String> = digits.map(|c| c.is_ascii_digit().then_some(c)).collect();
    digits.and_then(|digits| digits.parse().ok()).ok_or(Error::NotANumber)
}

/// A fraction, not always in lowest terms, whose bottom is positive.
#[derive(Clone, Debug)]
pub(crate) struct Ratio {
    pub top: BigUint,
    pub bottom: BigUint,
}

impl Ratio {
    /// `scale · self / unit`, for a positive `unit`.
    pub fn over(&self, unit: &Self, scale: u64) -> Self {
        Self { top: &self.top * &unit.bottom * scale, bottom: &self.bottom * &unit.top }
    }
}
