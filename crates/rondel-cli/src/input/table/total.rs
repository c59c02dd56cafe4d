//! Tells a total row from a source.

use anyhow::{Result, ensure};

use super::is_one_of;
use super::notation::estimate;
use super::sheet::Row;

const TOTALS: &str = "total,totals,grand total,subtotal,sum,summe,gesamt,insgesamt,totale,totaal,somme,suma,razem,итого,合计,合計";

pub fn is_total(row: &Row) -> bool {
    let labels = row.cells.iter().filter(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()));
    labels.take(2).any(|cell| {
        is_one_of(TOTALS, cell.trim_end_matches(':')) || cell.to_lowercase().starts_with("total ")
    })
}

/// The row that is labelled as a total, or is last and has no name, if it is the others' sum.
pub fn find_total(
    body: &[&Row],
    numbers: &[String],
    names: Option<usize>,
    notes: &mut Vec<String>,
) -> Result<Option<usize>> {
    let estimates: Vec<(f64, f64)> = numbers.iter().map(|number| estimate(number)).collect();
    let sum: f64 = estimates.iter().map(|&(value, _)| value).sum();
    // Each cell may have been rounded by half of its last digit.
    let rounding = estimates.iter().map(|&(_, unit)| unit).fold(f64::INFINITY, f64::min)
        * body.len() as f64
        / 2.0;
    let is_sum = |at: usize, slack: f64| (sum - 2.0 * estimates[at].0).abs() <= slack + sum * 1e-12;

    let last = body.len() - 1;
    let labelled: Vec<usize> = (0..body.len()).filter(|&at| is_total(body[at])).collect();
    if let Some(&at) = labelled.iter().rfind(|&&at| is_sum(at, rounding.min(sum / 50.0))) {
        return Ok(Some(at));
    }
    if let Some(&at) = labelled.last() {
        let (line, value) = (body[at].line, &numbers[at]);
        ensure!(
            at < last,
            "row {line} is labelled as a total, but {value} is not the sum of the others; remove it, or pass --keep-total"
        );
        notes.push(format!("kept row {line} as a source: it is labelled as a total, but is not the sum of the others"));
    } else if last >= 2 && sum > 0.0 && is_sum(last, 0.0) {
        if names.is_some_and(|names| body[last].cell(names).is_empty()) {
            return Ok(Some(last));
        }
        // Among small numbers, such as 1, 1, 2, it is chance.
        if estimates[last].0 >= 100.0 * estimates[last].1 {
            notes.push(format!("kept row {} as a source, though it is the sum of the others; remove it if it is a total", body[last].line));
        }
    }
    Ok(None)
}
