//! Tells a total from a source.
//!
//! A row that is the sum of other rows is a total if its label says so, or if the match is too
//! exact to be chance. A total of everything above it ends the table, and a labelled one of
//! everything else is skipped. Any other is an error, since its table holds more than one list.

use std::ops::Range;

use anyhow::{Result, bail};
use rondel::{Number, Weights};

use super::Entries;
use super::words::Label;

/// In a longer table some row is the sum of its neighbours by chance, however exact it is.
const MAX_SEARCHED: usize = 10_000;

/// Floating point errs by less than this part of a sum.
const NOISE: f64 = 1e-13;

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

    /// The first row that is the total of everything above it.
    pub fn end(&self) -> Option<usize> {
        (1..self.numbers.len()).find(|&at| {
            let following = self.entries.len() - at - 1;
            match self.label(at) {
                Label::Total | Label::Statistic => {
                    (at > 1 || following == 0) && self.is_about(at, 0..at)
                }
                // More rows below than above would make it a part of the table, not its end.
                _ if at < 2 || following > at => false,
                Label::Perhaps => self.is_about(at, 0..at),
                Label::Source => {
                    let fewest = if at == 2 { 50.0 } else { 10.0 };
                    self.above(at)
                        .is_some_and(|rows| rows.start == 0 && self.odds(at, rows) >= fewest)
                }
            }
        })
    }

    /// Checks every row against `end`, and returns a total among the sources, if there is one.
    pub fn check(&self, end: Option<usize>, notes: &mut Vec<String>) -> Result<Option<usize>> {
        let (len, row) = (end.unwrap_or(self.numbers.len()), |at| self.entries.row(at));
        let mut heading = None;
        for at in (0..len).filter(|_| len > 1) {
            let label = self.label(at);
            if label >= Label::Total && heading.is_none() && self.is_about(at, 0..len) {
                notes.push(format!(
                    "skipped row {}, the total of the others; --keep-total makes it a source",
                    row(at)
                ));
                heading = Some(at);
            } else if let Some(rows) = self.summed(at, len) {
                return self.refuse_sum(at, rows);
            } else if label == Label::Statistic
                || label == Label::Total && self.stands_as_total(at, len)
            {
                bail!(
                    "row {} is labelled as a total, but {} is not the sum of the rows above; pass --last-row {} to leave it out, or --keep-total",
                    row(at),
                    self.entries.cell(at),
                    row(at.max(1) - 1),
                );
            } else if label == Label::Total {
                notes.push(format!("kept row {} as a source: it is labelled as a total, but is not the sum of the others", row(at)));
            }
        }

        if let Some(end) = end {
            self.check_end(end)?;
            let more = if end + 1 < self.entries.len() { ", and the rows after it" } else { "" };
            notes.push(format!(
                "skipped row {}, the total of the others{more}; --keep-total makes it a source",
                row(end)
            ));
        } else if self.entries.tabular
            && self.above(len - 1) == Some(0..len - 1)
            && self.value(len - 1) >= 100.0 * self.numbers[len - 1].precision()
        {
            notes.push(format!(
                "kept row {} as a source, though it is the sum of the others; pass --last-row {} if it is a total",
                row(len - 1),
                row(len - 2),
            ));
        }
        Ok(heading)
    }

    /// What looks like the end may only close the first of several groups.
    fn check_end(&self, end: usize) -> Result<Option<usize>> {
        let is_subtotal = self.entries.name(end).to_lowercase().starts_with("sub");
        if is_subtotal && end + 1 < self.entries.len() {
            return self.refuse_sum(end, 0..end);
        }
        for at in end + 2..self.numbers.len().min(end + MAX_SEARCHED) {
            // Valid and spoilt votes add up to all votes, but the first of those is the total again.
            let rows = self
                .above(at)
                .or((self.label(at) >= Label::Total && self.is_about(at, end + 1..at))
                    .then_some(end + 1..at));
            if let Some(rows) = rows.filter(|rows| rows.start == end + 1)
                && rows.clone().all(|other| self.value(other) != self.value(end))
            {
                return self.refuse_sum(at, rows);
            }
        }
        Ok(None)
    }

    fn refuse_sum(&self, at: usize, rows: Range<usize>) -> Result<Option<usize>> {
        let [row, first, last] = [at, rows.start, rows.end - 1].map(|at| self.entries.row(at));
        bail!(
            "row {row} is the sum of rows {first} to {last}; pass --first-row and --last-row to choose the sources, or --keep-total if it is one"
        )
    }

    /// Whether a row is where a total would be, or nearly as large as one.
    fn stands_as_total(&self, at: usize, len: usize) -> bool {
        at + 1 == len || at >= 2 && self.value(at) >= 0.9 * self.sums[at]
    }

    /// The rows that a row is a total of, if it is beyond chance.
    fn summed(&self, at: usize, len: usize) -> Option<Range<usize>> {
        if len > MAX_SEARCHED && (1..len - 10).contains(&at) {
            return None;
        }
        let from_top = self
            .boundary(self.value(at))
            .map(|end| 0..end)
            .filter(|rows| (2..at).contains(&rows.end));
        let ranges = [self.above(at), from_top, self.below(at).filter(|rows| rows.end <= len)];
        ranges.into_iter().flatten().find(|rows| {
            // Few rows can be the sum of most of a table, but any can be that of two neighbours.
            let fewest = if 2 * rows.len() >= len { 100.0 } else { 1000.0 * len as f64 };
            self.label(at) >= Label::Total || self.odds(at, rows.clone()) >= fewest
        })
    }

    /// The two or more rows just above a row that add up to it exactly.
    fn above(&self, at: usize) -> Option<Range<usize>> {
        let start = self.boundary(self.sums[at] - self.value(at));
        let whole = (self.sums[at] - self.value(at)).abs() <= NOISE * self.sums[at];
        let start = if whole { 0 } else { start? };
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

    /// The odds against a row matching the sum of `rows` by chance: how many values each of those
    /// could as well have had, in steps of their common divisor. For `0.25, 0.25, 0.5` it is 1.
    fn odds(&self, at: usize, rows: Range<usize>) -> f64 {
        // Shares of 1 or 100 that include a half, and series such as 1, 1, 2, 4, match by design.
        let is_half = (2.0 * self.value(at)).log10();
        let is_half = (is_half - is_half.round()).abs() < NOISE;
        let in_series =
            if rows.start < at { self.above(at - 1) } else { self.below(at + 1) }.is_some();
        let addends = self.numbers[rows.clone()].iter().filter(|number| !number.is_zero()).count();
        if !self.entries.tabular || is_half || in_series || addends < 2 {
            return 0.0;
        }
        let whole = Weights::from_numbers(&self.numbers[rows]);
        whole.map_or(0.0, |whole| whole.as_slice().iter().sum::<u64>() as f64 / addends as f64)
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
