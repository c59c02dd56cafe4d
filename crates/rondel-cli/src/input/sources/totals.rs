//! Tells a total from a source.
//!
//! Only a label makes a row a total. One that is the sum of everything above it ends the table,
//! and one that is the sum of everything else is skipped. Any other is an error, since its table
//! holds more than one list. A sum with no label could be either, so the user must say.

use std::ops::Range;

use anyhow::{Error, Result, anyhow, bail};
use rondel::{Number, Weights};

use super::entries::Entries;
use super::words::Label;

/// How many rows after a total are searched for the total of a further group.
const MAX_SEARCHED: usize = 10_000;

/// Floating point errs by less than this part of a sum.
const NOISE: f64 = 1e-13;

/// A recipe such as 1 : 2 : 3 has fewer parts than this, in its lowest terms.
const MAX_PARTS: u64 = 30;

pub struct Totals<'a> {
    entries: &'a Entries,
    numbers: &'a [Number],
    /// `sums[i]` is the sum of the numbers before `i`.
    sums: Vec<f64>,
}

impl<'a> Totals<'a> {
    pub fn new(entries: &'a Entries, numbers: &'a [Number]) -> Self {
        let mut sums = Vec::with_capacity(numbers.len() + 1);
        sums.push(0.0);
        numbers.iter().for_each(|number| sums.push(sums[sums.len() - 1] + number.to_f64()));
        Self { entries, numbers, sums }
    }

    /// The first row that is labelled as the total of everything above it, and is that.
    pub fn end(&self) -> Option<usize> {
        (1..self.numbers.len()).find(|&at| {
            let below = self.entries.len() - at - 1;
            let may_end = match self.label(at) {
                Label::Total | Label::Statistic => at > 1 || below == 0,
                // Having no name is too weak a sign to drop numbers for.
                Label::Perhaps if self.entries.name(at).is_empty() => {
                    at > 1 && at + 1 == self.numbers.len()
                }
                Label::Perhaps => at > 1 && below <= at,
                Label::Source => false,
            };
            may_end && self.is_about(at, 0..at)
        })
    }

    /// Checks every row against `end`, and returns a total among the sources, if there is one.
    pub fn check(&self, end: Option<usize>, notes: &mut Vec<String>) -> Result<Option<usize>> {
        let (len, row) = (end.unwrap_or(self.numbers.len()), |at| self.entries.row(at));
        let mut skip = |at: usize, more: &str| {
            let row = row(at);
            notes.push(format!(
                "skipped row {row}, the total of the others{more}; --keep-total makes it a source"
            ));
        };
        let labelled = || (0..len).filter(|&at| len > 1 && self.label(at) >= Label::Total);
        let heading = labelled().find(|&at| self.is_about(at, 0..len));
        heading.inspect(|&at| skip(at, ""));
        if let Some(end) = end {
            self.check_end(end)?;
            skip(end, if end + 1 < self.entries.len() { ", and the rows after it" } else { "" });
        }
        for at in labelled().filter(|&at| Some(at) != heading) {
            self.check_labelled(at, len)?;
            notes.push(format!(
                "kept row {} as a source: it is labelled as a total, but is not the sum of the others",
                row(at)
            ));
        }
        if self.entries.tabular && heading.is_none() {
            self.check_unlabelled(len, notes)?;
        }
        Ok(heading)
    }

    /// What looks like the end may only close the first of several groups.
    fn check_end(&self, end: usize) -> Result<()> {
        let is_subtotal = self.entries.name(end).to_lowercase().starts_with("sub");
        if is_subtotal && end + 1 < self.entries.len() {
            return Err(self.doubt(end, 0..end));
        }
        for at in end + 2..self.numbers.len().min(end + MAX_SEARCHED) {
            let rows = end + 1..at;
            let is_sum = self.above(at) == Some(rows.clone())
                || self.label(at) >= Label::Total && self.is_about(at, rows.clone());
            // Valid and spoilt votes add up to all votes, but the first of those is the total again.
            if is_sum && rows.clone().all(|other| self.value(other) != self.value(end)) {
                return Err(self.doubt(at, rows));
            }
        }
        Ok(())
    }

    /// `Total` is also the name of a company, so such a row is a source if nothing else fits.
    fn check_labelled(&self, at: usize, len: usize) -> Result<()> {
        if let Some(rows) = self.above(at).or(self.below(at).filter(|rows| rows.end <= len)) {
            return Err(self.doubt(at, rows));
        }
        let stands_as_total = at + 1 == len || at >= 2 && self.value(at) >= 0.9 * self.sums[at];
        if stands_as_total || self.label(at) == Label::Statistic {
            bail!(
                "row {} is labelled as a total, but {} is not the sum of the rows above; pass --last-row {} to leave it out, or --keep-total",
                self.entries.row(at),
                self.entries.cell(at),
                self.entries.row(at.max(1) - 1),
            );
        }
        Ok(())
    }

    /// Stops at a row that heads or closes the first group with its exact sum. Recipes have such
    /// rows by design: simple ratios, and shares of 1 or 100 that include a half.
    fn check_unlabelled(&self, len: usize, notes: &mut Vec<String>) -> Result<()> {
        let is_half_of = |at, whole: f64| {
            2.0 * self.value(at) == whole && (self.sums[len] - whole).abs() <= NOISE * whole
        };
        let heads = self.below(0).filter(|rows| rows.end <= len).map(|rows| (0, rows));
        let closes = (2..len).find_map(|at| {
            // A few other figures may stand between a group and its sum.
            let end = self.boundary(self.value(at))?;
            (2 <= end && end <= at && at < 2 * end).then_some((at, 0..end))
        });
        for (at, rows) in heads.into_iter().chain(closes) {
            let parts = Weights::from_numbers(&self.numbers[rows.clone()])?;
            let is_simple = parts.as_slice().iter().sum::<u64>() < MAX_PARTS;
            let is_half = [1.0, 100.0].into_iter().any(|whole| is_half_of(at, whole));
            if self.label(at) == Label::Perhaps && at > 0 || !is_simple && !is_half {
                return Err(self.doubt(at, rows));
            }
            if at + 1 == len && self.value(at) >= 100.0 * self.numbers[at].precision() {
                let [before, row] = [at - 1, at].map(|at| self.entries.row(at));
                notes.push(format!(
                    "kept row {row} as a source, though it is the sum of the others; pass --last-row {before} if it is a total"
                ));
            }
        }
        Ok(())
    }

    /// Names both ways out.
    fn doubt(&self, at: usize, rows: Range<usize>) -> Error {
        let [row, first, last] = [at, rows.start, rows.end - 1].map(|at| self.entries.row(at));
        anyhow!(
            "row {row} is the sum of rows {first} to {last}; pass --first-row and --last-row to choose the sources, or --keep-total if it is one"
        )
    }

    /// The two or more rows just above a row that add up to it exactly.
    fn above(&self, at: usize) -> Option<Range<usize>> {
        let rest = self.sums[at] - self.value(at);
        let start = if rest.abs() <= NOISE * self.sums[at] { 0 } else { self.boundary(rest)? };
        (start + 2 <= at && self.value(at) > 0.0).then_some(start..at)
    }

    /// The same, just below it.
    fn below(&self, at: usize) -> Option<Range<usize>> {
        let end = self.boundary(self.sums.get(at + 1)? + self.value(at))?;
        (at + 3 <= end).then_some(at + 1..end)
    }

    /// How many of the first rows add up to `sum`.
    fn boundary(&self, sum: f64) -> Option<usize> {
        let at = self.sums.partition_point(|&before| before < sum * (1.0 - NOISE));
        ((self.sums.get(at)? - sum).abs() <= NOISE * sum).then_some(at)
    }

    /// Whether a row is the sum of the other `rows`, each rounded by up to half of its last digit.
    fn is_about(&self, at: usize, rows: Range<usize>) -> bool {
        let (value, own) = (self.value(at), if rows.contains(&at) { 2.0 } else { 1.0 });
        let gap = (self.sums[rows.end] - self.sums[rows.start] - own * value).abs();
        let units = || rows.chain([at]).map(|other| self.numbers[other].precision()).sum::<f64>();
        value > 0.0 && gap <= value / 25.0 && gap <= units() / 2.0 + 10.0 * NOISE * value
    }

    fn value(&self, at: usize) -> f64 {
        self.numbers[at].to_f64()
    }

    /// A share of 100% says as much as a label.
    fn label(&self, at: usize) -> Label {
        let whole = self.numbers[at].is_percent() && self.value(at) == 1.0 && self.entries.tabular;
        self.entries.label(at).max(if whole { Label::Perhaps } else { Label::Source })
    }
}
