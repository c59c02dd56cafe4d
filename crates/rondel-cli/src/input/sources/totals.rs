//! Tells a total from a source.
//!
//! Only an exact label drops a row, and only if the row is the sum of all those above it, or of all
//! the others. A sum with no label could be either, so the user must say, unless it is in a recipe.

use std::ops::Range;

use anyhow::{Error, Result, anyhow, bail};
use rondel::{Number, Weights};

use super::entries::Entries;
use super::words::Label;

/// Floating point errs by less than this part of a sum.
const NOISE: f64 = 1e-13;

/// A recipe such as 1 : 2 : 3 has fewer parts than this, in its lowest terms.
const MAX_PARTS: u64 = 30;

pub struct Totals<'a> {
    entries: &'a Entries,
    numbers: &'a [Number],
    /// Before each row, the sum of the numbers, and that of their last digits' worth.
    sums: Vec<(f64, f64)>,
}

impl<'a> Totals<'a> {
    pub fn new(entries: &'a Entries, numbers: &'a [Number]) -> Self {
        let mut sums = vec![(0.0, 0.0)];
        for (at, number) in numbers.iter().enumerate() {
            sums.push((sums[at].0 + number.to_f64(), sums[at].1 + number.precision()));
        }
        Self { entries, numbers, sums }
    }

    /// The first row that is labelled as the total of everything above it, and is that.
    pub fn end(&self) -> Option<usize> {
        (1..self.numbers.len()).find(|&at| {
            let below = self.entries.len() - at - 1;
            let may_end = match self.entries.label(at) {
                Label::Total | Label::Statistic => at > 1 || below == 0,
                Label::All => at > 1 && below <= at,
                Label::Blank => at > 1 && at + 1 == self.numbers.len(),
                Label::Source | Label::Hint => false,
            };
            may_end && self.is_about(at, 0..at)
        })
    }

    /// Checks the rows before the `end`, and returns a total among them, if there is one.
    pub fn check(&self, end: Option<usize>, notes: &mut Vec<String>) -> Result<Option<usize>> {
        let len = end.unwrap_or(self.numbers.len());
        let labelled = || (0..len).filter(|&at| len > 1 && self.entries.label(at) >= Label::Total);
        let heading = labelled().find(|&at| self.is_about(at, 0..len));
        for at in heading.into_iter().chain(end) {
            let is_last = Some(at) == heading || at + 1 == self.entries.len();
            let (row, more) =
                (self.entries.row(at), if is_last { "" } else { ", and the rows after it" });
            notes.push(format!(
                "skipped row {row}, the total of the others{more}; --keep-total makes it a source"
            ));
        }
        end.map_or(Ok(()), |end| self.check_end(end))?;
        // `Total` is also the name of a company, so it is a source where no total would stand.
        for at in labelled().filter(|&at| Some(at) != heading) {
            let (row, cell) = (self.entries.row(at), self.entries.cell(at));
            let is_large = at >= 2 && self.value(at) >= 0.9 * self.sum(0..at);
            let is_repeated = labelled().nth(1).is_some();
            if at + 1 == len
                || is_large
                || is_repeated
                || self.entries.label(at) == Label::Statistic
            {
                bail!(
                    "row {row} is labelled as a total, but {cell} is not the sum of the rows above; choose the sources with --first-row and --last-row, or pass --keep-total"
                );
            }
            notes.push(format!("kept row {row} as a source: it is labelled as a total, but is not the sum of the others"));
        }
        if self.entries.tabular && heading.is_none() {
            self.check_unlabelled(len)?;
        }
        Ok(heading)
    }

    /// What looks like the end may only close the first of several groups.
    fn check_end(&self, end: usize) -> Result<()> {
        // Valid and spoilt votes add up to all votes, but the first of those is the total again.
        let group =
            (end + 1..self.numbers.len()).take_while(|&at| self.value(at) != self.value(end));
        let mut closing =
            group.skip(1).filter(|&at| at > end + 2 || self.entries.label(at) != Label::Source);
        closing
            .find(|&at| self.is_about(at, end + 1..at))
            .map_or(Ok(()), |at| Err(self.doubt(at, end + 1..at)))
    }

    /// Stops at a row that equals all the rows above it, or all below, unless they are a recipe.
    fn check_unlabelled(&self, len: usize) -> Result<()> {
        let is_whole =
            [1.0, 100.0].iter().any(|whole| (self.sum(0..len) - whole).abs() <= NOISE * whole);
        let parts =
            Weights::from_numbers(&self.numbers[..len]).map(|it| it.as_slice().iter().sum());
        let is_simple = parts.is_ok_and(|parts: u64| parts < MAX_PARTS);
        for (at, rows) in (0..len).flat_map(|at| [(at, 0..at), (at, at + 1..len)]) {
            let value = self.value(at);
            // Such a row is never dropped, but it is more than chance.
            let is_hinted = self.entries.label(at) != Label::Source
                || self.numbers[at].is_percent() && value == 1.0;
            let is_equal = value > 0.0 && (self.sum(rows.clone()) - value).abs() <= NOISE * value;
            let is_sum =
                if is_hinted { self.is_about(at, rows.clone()) } else { is_equal && !is_simple };
            if is_sum && rows.len() >= 2 && !is_whole {
                return Err(self.doubt(at, rows));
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

    /// Whether a row is the sum of the other `rows`, each rounded by up to half of its last digit.
    fn is_about(&self, at: usize, rows: Range<usize>) -> bool {
        let (value, own) = (self.value(at), if rows.contains(&at) { 2.0 } else { 1.0 });
        let units = self.sums[rows.end].1 - self.sums[rows.start].1 + self.numbers[at].precision();
        let gap = (self.sum(rows) - own * value).abs();
        value > 0.0 && gap <= value / 25.0 && gap <= units / 2.0 + 10.0 * NOISE * value
    }

    fn sum(&self, rows: Range<usize>) -> f64 {
        self.sums[rows.end].0 - self.sums[rows.start].0
    }

    fn value(&self, at: usize) -> f64 {
        self.numbers[at].to_f64()
    }
}
