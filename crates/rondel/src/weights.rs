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

use num_integer::Integer;

use crate::number::{self, Number, Ratio};

/// The most sources that one set of weights may have.
pub const MAX_SOURCES: usize = 10_000_000;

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
        Ok(Self::rounded(&whole.into_iter().map(Number::from).collect::<Vec<_>>()))
    }

    /// Takes each float as the shortest decimal that prints it, so 0.1 is one tenth.
    pub fn from_f64(weights: &[f64]) -> Result<Self, Error> {
        Self::parse(weights.iter().map(|&weight| ryu::Buffer::new().format(weight).to_owned()))
    }

    /// Like [`from_f64`](Self::from_f64), in the float's own width: `0.1f32` is one tenth too.
    pub fn from_f32(weights: &[f32]) -> Result<Self, Error> {
        Self::parse(weights.iter().map(|&weight| ryu::Buffer::new().format(weight).to_owned()))
    }

    /// Takes texts such as `3`, `0.25`, `2.16e-6`, `12.5%`, `1.2B` and `1/3` exactly.
    ///
    /// Also fails on a text that is not a [`Number`].
    pub fn parse(weights: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let read = |index, text: &str| {
            let value = || text.chars().take(40).collect();
            let invalid = |error: number::Error| Error::Invalid {
                index,
                value: value(),
                reason: error.reason(),
            };
            text.parse().map_err(invalid)
        };
        let weights = weights.into_iter().take(MAX_SOURCES + 1).enumerate();
        let numbers = weights.map(|(index, text)| read(index, text.as_ref()));
        Self::from_numbers(&numbers.collect::<Result<Vec<_>, _>>()?)
    }

    /// Takes numbers that have been read already.
    pub fn from_numbers(weights: &[Number]) -> Result<Self, Error> {
        check_len(weights.len())?;
        if weights.iter().all(Number::is_zero) {
            return Err(Error::AllZero);
        }
        Ok(match smallest_whole(weights).filter(|whole| sum_fits(whole.iter().copied())) {
            Some(whole) => Self { whole, exact: true },
            None => Self::rounded(weights),
        })
    }

    /// Gives 0 to each source that has less than `share` of the total. Fails if all do.
    pub fn with_threshold(&self, share: &Number) -> Result<Self, Error> {
        let Ratio { top, bottom } = share.ratio();
        let least = Integer::div_ceil(&(top * self.whole.iter().sum::<u64>()), &bottom);
        let least = u128::try_from(least).unwrap_or(u128::MAX);
        let kept = |&weight: &u64| if u128::from(weight) < least { 0 } else { weight };
        let kept = Self::from_integers(&self.whole.iter().map(kept).collect::<Vec<_>>())?;
        Ok(Self { exact: self.exact, ..kept })
    }

    /// The whole weights, in the order given.
    pub fn as_slice(&self) -> &[u64] {
        &self.whole
    }

    /// Whether the proportions are exactly those given, rather than rounded to 64 bits.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    fn rounded(weights: &[Number]) -> Self {
        // Rounding up twice is rounding up once, so each lower `s` follows from the last.
        let mut whole = scaled(weights, &largest(weights), 1 << 63);
        while !sum_fits(whole.iter().copied()) {
            whole.iter_mut().for_each(|weight| *weight = u64::div_ceil(*weight, 2));
        }
        Self { whole: reduced(whole), exact: false }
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
pub(crate) fn reduced(mut weights: Vec<u64>) -> Vec<u64> {
    let gcd = |gcd: u64, weight| if gcd == 1 { 1 } else { gcd.gcd(weight) };
    let divisor = weights.iter().fold(0, gcd);
    weights.iter_mut().for_each(|weight| *weight /= divisor);
    weights
}

/// The smallest whole numbers in the same proportions, if each fits 64 bits. One must be positive.
pub(crate) fn smallest_whole(numbers: &[Number]) -> Option<Vec<u64>> {
    // Most lists become whole by moving the decimal point, which needs no long arithmetic.
    let unit = numbers.iter().map(Number::exponent).min()?;
    if let Some(whole) = numbers.iter().map(|number| number.in_units(unit)).collect() {
        return Some(reduced(whole));
    }
    // Otherwise find the least whole value of the largest that makes all the others whole.
    let largest = largest(numbers);
    let scale = numbers.iter().try_fold(1u64, |scale, number| {
        let Ratio { top, bottom } = number.ratio().over(&largest, scale);
        if top.is_multiple_of(&bottom) {
            return Some(scale);
        }
        // The scale at least doubles, so this slow step runs at most 64 times.
        scale.checked_mul((&bottom / top.gcd(&bottom)).try_into().ok()?)
    })?;
    Some(scaled(numbers, &largest, scale))
}

fn largest(numbers: &[Number]) -> Ratio {
    let ratios = numbers.iter().map(Number::ratio);
    let largest = ratios.max_by(|a, b| (&a.top * &b.bottom).cmp(&(&b.top * &a.bottom)));
    largest.expect("there is a positive number")
}

/// `⌈scale · number / largest⌉` for each number.
fn scaled(numbers: &[Number], largest: &Ratio, scale: u64) -> Vec<u64> {
    let one = |number: &Number| {
        let Ratio { top, bottom } = number.ratio().over(largest, scale);
        Integer::div_ceil(&top, &bottom).try_into().expect("no number exceeds the largest")
    };
    numbers.iter().map(one).collect()
}
