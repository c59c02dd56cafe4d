//! Turns weights, as people write them, into whole numbers with the same proportions.
//!
//! **Rule.** Read every weight exactly. Take the smallest whole numbers in the same
//! proportions. If their sum does not fit 64 bits, take `⌈2ˢ · weight / largest⌉`
//! instead, for the greatest `s ≤ 63` whose sum does, and divide by the common divisor.
//!
//! **Invariant.** The result depends on the exact proportions alone. Its sum lies in
//! `1..2⁶⁴`, and a weight is 0 only if it was given as 0.
//!
//! **Cost.** O(k) operations for `k` weights, each on numbers as long as two of them.
//!
//! ```
//! use rondel::Weights;
//!
//! assert_eq!(Weights::parse(["25%", "0", "0.75"])?.as_slice(), [1, 0, 3]);
//! assert_eq!(Weights::from_f64(&[0.1, 0.2, 0.7])?.as_slice(), [1, 2, 7]);
//! # Ok::<(), rondel::weights::Error>(())
//! ```

use num_bigint::BigUint;
use num_integer::Integer;

/// The most sources that one set of weights may have.
pub const MAX_SOURCES: usize = 10_000_000;

/// The most characters in a weight, and its largest exponent. Every `f64` fits in full.
const MAX_DIGITS: usize = 1000;

/// Why some numbers cannot serve as weights.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One weight is not a finite number of at least 0.
    #[error("the weight of source {index}, {value:?}, {reason}")]
    Invalid {
        /// Its place in the list.
        index: usize,
        /// How it was written, cut short if long.
        value: String,
        /// What is wrong with it, such as "is negative".
        reason: &'static str,
    },
    /// The list is empty.
    #[error("there are no weights; expected at least one")]
    Empty,
    /// No source could ever take a turn.
    #[error("every weight is 0; expected at least one above 0")]
    AllZero,
    /// The list is longer than [`MAX_SOURCES`].
    #[error("there are more than {MAX_SOURCES} weights")]
    TooMany,
}

/// Whole weights without a common divisor, whose sum lies in `1..2⁶⁴`.
///
/// Every constructor takes O(k) for `k` weights. It fails if there are none or more than
/// [`MAX_SOURCES`], if all are 0, or if one is negative, infinite or not a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights {
    whole: Vec<u64>,
    exact: bool,
}

impl Weights {
    /// Takes integers exactly.
    pub fn from_integers(weights: &[u64]) -> Result<Self, Error> {
        check_len(weights.len())?;
        if weights.iter().all(|&weight| weight == 0) {
            return Err(Error::AllZero);
        }
        let whole = reduced(weights.to_vec());
        if sum_fits(whole.iter().copied()) {
            return Ok(Self { whole, exact: true });
        }
        Self::from_ratios(&whole.into_iter().map(Ratio::whole).collect::<Vec<_>>())
    }

    /// Takes each float as the shortest decimal that prints it, so 0.1 is one tenth.
    pub fn from_f64(weights: &[f64]) -> Result<Self, Error> {
        Self::parse(weights.iter().map(|&weight| ryu::Buffer::new().format(weight).to_owned()))
    }

    /// Like [`from_f64`](Self::from_f64), in the float's own width: `0.1f32` is one tenth too.
    pub fn from_f32(weights: &[f32]) -> Result<Self, Error> {
        Self::parse(weights.iter().map(|&weight| ryu::Buffer::new().format(weight).to_owned()))
    }

    /// Takes numbers such as `3`, `0.25`, `2.16e-6`, `12.5%` and `1/3` exactly.
    ///
    /// Also fails on a weight longer than 1,000 characters or with an exponent beyond ±1,000.
    pub fn parse(weights: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let read = |index, text: &str| {
            let value = || text.chars().take(40).collect();
            Ratio::parse(text).map_err(|reason| Error::Invalid { index, value: value(), reason })
        };
        let weights = weights.into_iter().take(MAX_SOURCES + 1).enumerate();
        let ratios = weights.map(|(index, text)| read(index, text.as_ref()));
        Self::from_ratios(&ratios.collect::<Result<Vec<_>, _>>()?)
    }

    /// The whole weights, in the order given.
    pub fn as_slice(&self) -> &[u64] {
        &self.whole
    }

    /// Whether the proportions are exactly those given, rather than rounded to 64 bits.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    fn from_ratios(ratios: &[Ratio]) -> Result<Self, Error> {
        check_len(ratios.len())?;
        let largest = ratios.iter().max_by(|a, b| (&a.top * &b.bottom).cmp(&(&b.top * &a.bottom)));
        let largest = largest.filter(|ratio| ratio.top != BigUint::ZERO).ok_or(Error::AllZero)?;
        let scaled = |scale| ratios.iter().map(|ratio| ratio.over(largest, scale).ceil()).collect();

        let whole: Option<Vec<u64>> = least_scale(ratios, largest).map(scaled);
        if let Some(whole) = whole.filter(|whole| sum_fits(whole.iter().copied())) {
            return Ok(Self { whole, exact: true });
        }
        // Rounding up twice is rounding up once, so each lower `s` follows from the last.
        let mut whole: Vec<u64> = scaled(1 << 63);
        while !sum_fits(whole.iter().copied()) {
            whole.iter_mut().for_each(|weight| *weight = u64::div_ceil(*weight, 2));
        }
        Ok(Self { whole: reduced(whole), exact: false })
    }
}

fn check_len(len: usize) -> Result<(), Error> {
    match len {
        0 => Err(Error::Empty),
        1..=MAX_SOURCES => Ok(()),
        _ => Err(Error::TooMany),
    }
}

fn sum_fits(mut weights: impl Iterator<Item = u64>) -> bool {
    weights.try_fold(0, u64::checked_add).is_some()
}

/// Divides by the common divisor. At least one weight must be positive.
fn reduced(mut weights: Vec<u64>) -> Vec<u64> {
    let gcd = |gcd: u64, weight| if gcd == 1 { 1 } else { gcd.gcd(weight) };
    let divisor = weights.iter().fold(0, gcd);
    weights.iter_mut().for_each(|weight| *weight /= divisor);
    weights
}

/// The least whole value of `largest` that makes all the weights whole, if it fits 64 bits.
fn least_scale(ratios: &[Ratio], largest: &Ratio) -> Option<u64> {
    ratios.iter().try_fold(1u64, |scale, ratio| {
        let Ratio { top, bottom } = ratio.over(largest, scale);
        if top.is_multiple_of(&bottom) {
            return Some(scale);
        }
        // The scale at least doubles, so this slow step runs at most 64 times.
        scale.checked_mul((&bottom / top.gcd(&bottom)).try_into().ok()?)
    })
}

/// A fraction, not always in lowest terms, whose bottom is positive.
struct Ratio {
    top: BigUint,
    bottom: BigUint,
}

impl Ratio {
    const NOT_A_NUMBER: &str = "is not a number";

    fn whole(number: impl Into<BigUint>) -> Self {
        Self { top: number.into(), bottom: 1u8.into() }
    }

    fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        if text.len() > MAX_DIGITS {
            return Err("is longer than 1000 characters");
        }
        let size = text.strip_prefix(['+', '-']).unwrap_or(text);
        if ["inf", "infinity"].iter().any(|word| size.eq_ignore_ascii_case(word)) {
            return Err("is infinite");
        }
        let ratio = if let Some((top, bottom)) = size.split_once('/') {
            Self { top: Self::digits(top)?, bottom: Self::digits(bottom)? }
        } else if let Some(percent) = size.strip_suffix('%') {
            Self::decimal(percent.trim_end())?.over(&Self::whole(100u8), 1)
        } else {
            Self::decimal(size)?
        };
        if ratio.bottom == BigUint::ZERO {
            Err("divides by 0")
        } else if text.starts_with('-') && ratio.top != BigUint::ZERO {
            Err("is negative")
        } else {
            Ok(ratio)
        }
    }

    fn decimal(text: &str) -> Result<Self, &'static str> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (units, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = Self::digits(&[units, places].concat())?;
        let exponent: i64 = exponent.parse().map_err(|_| Self::NOT_A_NUMBER)?;
        if exponent.unsigned_abs() > MAX_DIGITS as u64 {
            return Err("has an exponent beyond ±1000");
        }
        let shift = exponent - places.len() as i64;
        let power = BigUint::from(10u8).pow(shift.unsigned_abs() as u32);
        Ok(if shift < 0 {
            Self { top: digits, bottom: power }
        } else {
            Self::whole(digits * power)
        })
    }

    fn digits(text: &str) -> Result<BigUint, &'static str> {
        let plain = text.bytes().all(|byte| byte.is_ascii_digit());
        text.parse().ok().filter(|_| plain).ok_or(Self::NOT_A_NUMBER)
    }

    /// `scale · self / unit`, for a positive `unit`.
    fn over(&self, unit: &Self, scale: u64) -> Self {
        Self { top: &self.top * &unit.bottom * scale, bottom: &self.bottom * &unit.top }
    }

    fn ceil(&self) -> u64 {
        let ceil = Integer::div_ceil(&self.top, &self.bottom);
        ceil.try_into().expect("no weight exceeds the largest, which is scaled to a u64")
    }
}
