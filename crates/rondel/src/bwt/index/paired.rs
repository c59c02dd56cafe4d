//! Whether string `2j + 1` is the reverse complement of string `2j`, which no format records.

use super::Error;
use super::strands::{self, complement};
use super::strings::{Numbers, Strings};
use super::table::Context;
use crate::bwt::tuning::{SHORT, WHOLE_PAIRS};

/// Strings are compared as polynomials in `BASE` modulo this prime, so that neither need be held.
const PRIME: u64 = (1 << 61) - 1;
const BASE: u64 = 0x0123_4567_89ab_cdef;

/// Checks the counts, and then a few of the pairs that `chosen` has the even strings of.
pub(super) fn check(context: &Context, chosen: &Strings) -> Result<(), Error> {
    let file = &context.file;
    let unpaired = |reason: String| Err(Error::Unpaired { reason });
    if file.strings() % 2 == 1 {
        return unpaired(format!("it has {} strings", file.strings()));
    }
    for (base, other) in [('A', 'T'), ('C', 'G')] {
        if file.count(base) != file.count(other) {
            return unpaired(format!(
                "it has {} {base} but {} {other}",
                file.count(base),
                file.count(other)
            ));
        }
    }

    // If the chosen strings will need a table, these may as well use it.
    chosen.prepare()?;
    let pairs =
        chosen.numbers.sample((2 * WHOLE_PAIRS * SHORT / file.average()).clamp(1, WHOLE_PAIRS));
    let mut strings = Strings::new(context, Numbers::new(pairs.map(|even| even..even + 2), 1));
    let times = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        ((product as u64 & PRIME) + (product >> 61) as u64) % PRIME
    };
    // The even string's first base has the lowest power, and the odd string's the highest.
    let (mut even, mut power, mut odd) = (0, 1, 0);
    while let Some(piece) = strings.next_piece()? {
        for &base in piece.bases {
            if piece.string % 2 == 0 {
                (even, power) = ((even + times(power, base.into())) % PRIME, times(power, BASE));
            } else {
                odd = (times(odd, BASE) + u64::from(complement(base))) % PRIME;
            }
        }
        if piece.last && piece.string % 2 == 1 {
            if even != odd {
                return Err(strands::unpaired(piece.string));
            }
            (even, power, odd) = (0, 1, 0);
        }
    }
    Ok(())
}
