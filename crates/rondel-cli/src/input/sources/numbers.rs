//! Reads the entries' numbers in the one style that fits them all, and drops a total.

use anyhow::{Error, Result, anyhow, bail, ensure};
use rondel::number::{self, Decimal};
use rondel::{Number, Weights};

use super::entries::Entries;
use super::totals::Totals;
use super::words::{Label, is_dash, is_number, without_footnote};
use super::{Meaning, Options};
use crate::input::quote;

/// The entries as they read with one decimal mark.
struct Reading {
    /// Up to the first cell that cannot be read so.
    numbers: Vec<Number>,
    /// The total that ends the table.
    total: Option<usize>,
}

impl Reading {
    fn new(entries: &Entries, decimal: Decimal, options: &Options) -> Self {
        let numbers: Vec<Number> =
            (0..entries.len()).map_while(|index| parse(entries, index, decimal).ok()).collect();
        let total = (!options.keep_total).then(|| Totals::new(entries, &numbers).end()).flatten();
        Self { numbers, total }
    }

    /// The numbers that would be the sources', if all of those could be read.
    fn sources(&self, entries: &Entries) -> Option<&[Number]> {
        self.numbers.get(..self.total.unwrap_or(entries.len()))
    }
}

fn parse(entries: &Entries, index: usize, decimal: Decimal) -> Result<Number, number::Error> {
    match entries.cell(index) {
        cell if !entries.tabular => Number::parse(cell, decimal),
        cell if is_dash(cell) => Ok(0.into()),
        cell => Number::parse(without_footnote(cell), decimal),
    }
}

/// Leaves only sources in `entries`, and returns their numbers.
pub fn read(
    entries: &mut Entries,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<Number>> {
    if let Some(last) = entries.len().checked_sub(1).filter(|&last| last > 0)
        && !options.keep_total
        && entries.label(last) >= Label::Total
        && !is_number(without_footnote(entries.cell(last)))
    {
        notes.push(format!("skipped row {}, a total without a number", entries.row(last)));
        entries.truncate(last);
    }

    let Reading { mut numbers, total } = choose(entries, options)?;
    if let Some(error) = entries.stop.take().filter(|_| total.is_none()) {
        return Err(error);
    }
    ensure!(!numbers.is_empty(), "there are no rows of data; expected a number on each row");
    if !options.keep_total {
        let heading = Totals::new(entries, &numbers).check(total, notes)?;
        numbers.truncate(total.unwrap_or(usize::MAX));
        entries.truncate(numbers.len());
        if let Some(heading) = heading {
            numbers.remove(heading);
            entries.remove(heading);
        }
    }
    check_percents(entries, &numbers, options.meaning)?;

    let mut note = |choice: &str, applies: fn(&str) -> bool| {
        let mut rows = (0..entries.len()).filter(|&index| applies(entries.cell(index)));
        if let Some(first) = rows.next() {
            let (row, cell) = (entries.row(first), quote(entries.cell(first)));
            let more = if rows.next().is_some() { ", and likewise below" } else { "" };
            notes.push(format!("row {row}: read {cell} {choice}{more}"));
        }
    };
    note("as 0", is_dash);
    note("without its footnote mark", |cell| without_footnote(cell) != cell);
    Ok(numbers)
}

/// The reading with the mark that is given, or else with the only one that fits.
fn choose(entries: &Entries, options: &Options) -> Result<Reading> {
    let (given, meaning) = (options.decimal.or(entries.decimal), options.meaning);
    let unreadable =
        |reading: &Reading, decimal| fault(entries, reading.numbers.len(), decimal, meaning);
    if let Some(decimal) = given {
        let reading = Reading::new(entries, decimal, options);
        ensure!(reading.sources(entries).is_some(), unreadable(&reading, decimal));
        return Ok(reading);
    }
    let point = Reading::new(entries, Decimal::Point, options);
    let has_marks = (0..entries.len()).any(|index| entries.cell(index).contains(['.', ',']));
    if !has_marks && point.sources(entries).is_some() {
        return Ok(point);
    }
    let comma = Reading::new(entries, Decimal::Comma, options);
    match (point.sources(entries), comma.sources(entries)) {
        (Some(_), None) => Ok(point),
        (None, Some(_)) => Ok(comma),
        // Sizes are whole, which may rule out one reading.
        (Some(a), Some(b)) if meaning == Meaning::Size && are_whole(a) != are_whole(b) => {
            Ok(if are_whole(a) { point } else { comma })
        }
        (Some(with_point), Some(with_comma)) => {
            let mut pairs =
                point.numbers.iter().zip(&comma.numbers).map(|(a, b)| (a.to_f64(), b.to_f64()));
            match pairs.clone().position(|(a, b)| a != b) {
                // A mark in every number scales them all alike, which changes no proportion.
                Some(at)
                    if meaning == Meaning::Size
                        || Weights::from_numbers(with_point)
                            != Weights::from_numbers(with_comma) =>
                {
                    let (a, b) = pairs.nth(at).unwrap_or_default();
                    let reason = format!(
                        "is {a} with --decimal point but {b} with --decimal comma; pass one of them"
                    );
                    bail!(entries.fault(at, meaning, reason))
                }
                _ => Ok(point),
            }
        }
        (None, None) if point.numbers.len() >= comma.numbers.len() => {
            Err(unreadable(&point, Decimal::Point))
        }
        (None, None) => Err(unreadable(&comma, Decimal::Comma)),
    }
}

fn are_whole(numbers: &[Number]) -> bool {
    numbers.iter().all(|number| number.to_u64().is_some())
}

/// Why an entry cannot be read with a decimal mark that serves those before it.
fn fault(entries: &Entries, index: usize, decimal: Decimal, meaning: Meaning) -> Error {
    let (mark, other) = match decimal {
        Decimal::Point => ("point", Decimal::Comma),
        Decimal::Comma => ("comma", Decimal::Point),
    };
    let reason = match parse(entries, index, decimal).expect_err("the reading stopped here") {
        number::Error::NotANumber if parse(entries, index, other).is_ok() => {
            format!("is not a number with a decimal {mark}; expected one style throughout")
        }
        number::Error::NotANumber if entries.tabular => {
            "is not a number; if the row is not data, pass --first-row or --last-row".into()
        }
        reason => reason.to_string(),
    };
    anyhow!(entries.fault(index, meaning, reason))
}

/// In `50%, 30, 20%` the 30 may be 30% or 3000%.
pub fn check_percents(entries: &Entries, numbers: &[Number], meaning: Meaning) -> Result<()> {
    let first = |sign| numbers.iter().position(|it| it.is_percent() == sign && !it.is_zero());
    if let (Some(with), Some(without)) = (first(true), first(false)) {
        let reason = format!(
            "has no percent sign, but {} has; expected one on every number or on none",
            quote(entries.cell(with))
        );
        bail!(entries.fault(without, meaning, reason));
    }
    Ok(())
}
