//! What a cell looks like by itself: a number, a title, the label of a total.

use rondel::Number;
use rondel::number::{Decimal, Error};

pub const NUMBER_TITLES: &[&str] =
    &["weight", "weights", "period", "periods", "votes", "share", "shares"];
pub const NAME_TITLES: &[&str] =
    &["name", "names", "source", "party", "dataset", "worker", "label"];
pub const INDEX_TITLES: &[&str] = &["#", "id", "index", "no", "no.", "nr", "row", "rank"];

const MISSING: &[&str] = &[
    "n/a", "#n/a", "na", "nan", "null", "none", "inf", "infinity", "?", "tbd", "~", "#div/0!",
    "#ref!", "#value!", "#name?", "#num!",
];
const UNITS: &[&str] = &[
    "hundred", "thousand", "million", "billion", "trillion", "mn", "mio", "bn", "mrd", "tn", "k",
    "m", "b", "g", "t", "kb", "mb", "gb", "tb", "pb", "kib", "mib", "gib", "tib", "pib", "ms", "s",
    "sec", "second", "min", "minute", "h", "hour", "day",
];
const TOTALS: &str = "total,totals,grand total,total votes,total valid votes,total weight,total tokens,\
    sum,summe,gesamt,insgesamt,totale,totaal,somme,suma,razem,итого,合计,合計";
const ALLS: &[&str] = &["all", "overall", "combined", "everything", "σ", "∑"];
const STATISTICS: &[&str] =
    &["turnout", "electorate", "valid votes", "invalid votes", "registered voters"];

/// Whether a cell is one of some words, in any case.
pub fn is_one_of(words: &[&str], cell: &str) -> bool {
    let cell = cell.trim().to_lowercase();
    words.contains(&&*cell)
}

/// Whether a cell is written as a number, even one that will be refused, such as `-3`.
pub fn is_number_with(cell: &str, decimal: Decimal) -> bool {
    !matches!(Number::parse(cell, decimal), Err(Error::NotANumber | Error::TooLong))
}

pub fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| is_number_with(cell, decimal))
}

/// The word that scales a number, if a text begins with one, as `billion tokens` and `GB` do.
pub fn unit(text: &str) -> Option<&str> {
    let word = text.split(' ').next()?.trim_end_matches(['.', ',']);
    let singular = word.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(word);
    is_one_of(UNITS, singular).then_some(singular)
}

/// Whether a cell is a number and its unit, such as `6 GB`.
pub fn is_amount(cell: &str) -> bool {
    cell.split_once(' ').is_some_and(|(number, rest)| is_number(number) && unit(rest).is_some())
}

pub fn is_dash(cell: &str) -> bool {
    matches!(cell.trim(), "-" | "–" | "—" | "−")
}

/// Whether a cell stands for a number that is not there.
pub fn is_placeholder(cell: &str) -> bool {
    is_dash(cell) || is_one_of(MISSING, cell)
}

/// Whether a cell could be meant as a number, as `3 min`, `<0.1%` and `n/a` could, but not a date.
pub fn is_figure(cell: &str) -> bool {
    let figure = without_footnote(cell).trim_start_matches(['<', '>', '≤', '≥', '~', '≈', '(']);
    let unit = figure.trim_end_matches(|c: char| !c.is_ascii_digit());
    is_number(unit) || is_placeholder(cell)
}

/// A cell without final marks such as `*`, `†`, `[1]` and `(a)`.
pub fn without_footnote(mut cell: &str) -> &str {
    loop {
        let bracketed = |open: char, close: char, is_mark: fn(&str) -> bool| {
            let (before, mark) = cell.strip_suffix(close)?.rsplit_once(open)?;
            is_mark(mark).then_some(before)
        };
        let letter = |mark: &str| matches!(mark.as_bytes(), [b'a'..=b'j']);
        let before = cell.strip_suffix(['*', '†', '‡', '§']);
        match before.or(bracketed('[', ']', |_| true)).or(bracketed('(', ')', letter)) {
            Some(before) if !before.trim().is_empty() => cell = before.trim_end(),
            _ => return cell,
        }
    }
}

/// What a row's name says about it, from the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    Source,
    /// Such as `Total North` or `Subtotal`: a source, unless it is a sum, which is an error.
    Hint,
    /// No name: a total if it is last, and the sum of the rest.
    Blank,
    /// Such as `All`: a total if it is a sum, and otherwise a source.
    All,
    /// Such as `Total`, which is also the name of a company.
    Total,
    /// Such as `Turnout`, which is no source whatever its number.
    Statistic,
}

impl Label {
    pub fn of(name: &str) -> Self {
        let name = without_footnote(name).trim().trim_matches([':', '*']).to_lowercase();
        let is = |words: &[&str]| words.contains(&&*name);
        if is(STATISTICS) {
            Self::Statistic
        } else if TOTALS.split(',').any(|total| total == name) {
            Self::Total
        } else if is(ALLS) {
            Self::All
        } else if name.split([' ', '-']).any(|word| matches!(word, "total" | "subtotal")) {
            Self::Hint
        } else {
            Self::Source
        }
    }
}
