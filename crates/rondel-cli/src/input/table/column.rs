//! Reads a column of numbers, deciding their style from all of them.

use anyhow::{Result, bail, ensure};
use rondel::Weights;

use super::notation::{Decimal, estimate, is_number};
use super::sheet::Row;
use crate::input::quote;

/// A column's cells as plain numbers, in the one style that fits them all.
pub fn read_numbers(body: &[&Row], column: usize, decimal: Option<Decimal>) -> Result<Vec<String>> {
    let read = |style: Decimal| -> Result<Vec<String>, &Row> {
        body.iter().map(|&row| style.read(row.cell(column)).ok_or(row)).collect()
    };
    let found = |row: &Row| match row.cell(column) {
        "" => format!(
            "row {}: found an empty cell beside {}",
            row.line,
            quote(row.cells.concat().as_str())
        ),
        cell => format!("row {}: found {}", row.line, quote(cell)),
    };
    let (point, comma) = (decimal.unwrap_or(Decimal::Point), decimal.unwrap_or(Decimal::Comma));
    match (read(point), read(comma)) {
        (Ok(numbers), Err(_)) | (Err(_), Ok(numbers)) => Ok(numbers),
        (Ok(point), Ok(comma)) => match (0..body.len()).find(|&at| point[at] != comma[at]) {
            Some(at) if Weights::parse(&point).ok() != Weights::parse(&comma).ok() => bail!(
                "{}, which is {} with --decimal point but {} with --decimal comma; pass one of them",
                found(body[at]),
                point[at],
                comma[at],
            ),
            _ => Ok(point),
        },
        (Err(first), Err(second)) => {
            if let Some(row) = body.iter().find(|row| !is_number(row.cell(column))) {
                bail!("{}; expected a number", found(row));
            }
            ensure!(
                decimal.is_none(),
                "{}; expected a number with the mark that --decimal gives",
                found(first)
            );
            bail!(
                "{}, with a decimal comma, but row {} has {}, with a decimal point; expected one style in the column",
                found(first),
                second.line,
                quote(second.cell(column)),
            )
        }
    }
}

/// In `50%, 30, 20%` the 30 may be 30% or 3000%.
pub fn check_percents(body: &[&Row], column: usize, numbers: &[String]) -> Result<()> {
    let first = |percent| {
        numbers
            .iter()
            .position(|number| number.ends_with('%') == percent && estimate(number).0 != 0.0)
    };
    if let (Some(with), Some(without)) = (first(true), first(false)) {
        bail!(
            "row {}: found {}, but row {} has {}; expected a percent sign on every number or on none",
            body[without].line,
            quote(body[without].cell(column)),
            body[with].line,
            quote(body[with].cell(column)),
        );
    }
    Ok(())
}
