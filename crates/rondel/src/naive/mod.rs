//! The rules, acted out word for word.
//!
//! These are the definitions that the fast engines must match, and share no code with
//! them. They are slow on purpose, and trust their input: give them only what the
//! matching engine accepts, or they may panic.

mod mixing;
mod packing;
mod running;

use std::collections::VecDeque;

use num_bigint::BigUint;

use crate::bwt::Form;
use crate::{Rule, Turn};
pub use mixing::{drain, epoch, mix, mix_source};
pub use packing::pack;
pub use running::{held_out, kept_turns, unread};

/// [`Schedule::from_periods`](crate::Schedule::from_periods). O(k) a turn, for `k` sources.
pub fn periods(periods: &[u64], rule: Rule) -> impl Iterator<Item = Turn> + use<> {
    schedule(periods.iter().map(|&period| (period, 1)).collect(), rule)
}

/// [`Schedule::from_weights`](crate::Schedule::from_weights). O(k) a turn, for `k` sources.
pub fn weights(weights: &[u64], rule: Rule) -> impl Iterator<Item = Turn> + use<> {
    schedule(weights.iter().map(|&weight| (1, weight)).collect(), rule)
}

/// Each turn goes to the source that is due first, the lowest on a tie. Periods are fractions.
fn schedule(periods: Vec<(u64, u64)>, rule: Rule) -> impl Iterator<Item = Turn> {
    let twice_delta: u8 = match rule {
        Rule::Adams => 0,
        Rule::SainteLague => 1,
        Rule::DHondt => 2,
    };
    let mut counts = vec![0u64; periods.len()];
    std::iter::from_fn(move || {
        let due = |i: usize| (BigUint::from(counts[i]) * 2u8 + twice_delta) * periods[i].0;
        let sources = (0..periods.len()).filter(|&i| periods[i].1 > 0);
        let source =
            sources.min_by(|&i, &j| (due(i) * periods[j].1).cmp(&(due(j) * periods[i].1)))?;
        counts[source] += 1;
        Some(Turn { source, position: counts[source] - 1 })
    })
}

/// [`Queue`](crate::Queue), with every item in its place. O(window) a round.
#[derive(Clone, Debug)]
pub struct Queue {
    items: VecDeque<(usize, u64)>,
    window: usize,
}

impl Queue {
    /// Lines up items with the given powers, front first.
    pub fn new(powers: &[u64], window: usize) -> Self {
        Self { items: powers.iter().copied().enumerate().collect(), window }
    }

    /// Each item's original index and present power, front first.
    pub fn items(&self) -> impl ExactSizeIterator<Item = (usize, u64)> {
        self.items.iter().copied()
    }
}

impl Iterator for Queue {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let inspected: Vec<_> = self.items.drain(..self.window.min(self.items.len())).collect();
        let most = inspected.iter().map(|&(_, power)| power).max()?;
        let &(winner, _) = inspected.iter().find(|&&(_, power)| power == most)?;
        for (index, power) in inspected.into_iter().filter(|&(index, _)| index != winner) {
            self.items.push_back((index, power.saturating_sub(1)));
        }
        Some(winner)
    }
}

/// Every rotation of `text`, sorted. O(n² log n), for `n` symbols.
pub fn rotations<S: Ord + Clone>(text: &[S]) -> Vec<Vec<S>> {
    let mut rows: Vec<Vec<S>> =
        (0..text.len()).map(|i| [&text[i..], &text[..i]].concat()).collect();
    rows.sort();
    rows
}

/// The column and index of [`Form::Indexed`]. O(n² log n).
pub fn encode<S: Ord + Copy>(text: &[S]) -> (Vec<S>, usize) {
    let marked: Vec<Option<S>> = text.iter().copied().map(Some).chain([None]).collect();
    let (column, index) = encode_cyclic(&marked);
    (column.into_iter().flatten().collect(), index)
}

/// The column and lowest index of [`Form::Cyclic`]. O(n² log n).
pub fn encode_cyclic<S: Ord + Copy>(text: &[S]) -> (Vec<S>, usize) {
    let rows = rotations(text);
    let index = rows.iter().position(|row| row == text).unwrap_or(0);
    (rows.iter().map(|row| row[text.len() - 1]).collect(), index)
}

/// The column of [`Form::Marked`], for strings that each end with `marker`. O(n² log n).
pub fn encode_marked<S: Ord + Copy>(text: &[S], marker: S) -> Vec<S> {
    // Markers sort first, and among themselves in the order of their strings.
    let mut rows = Vec::new();
    for (number, string) in text.split_inclusive(|&symbol| symbol == marker).enumerate() {
        let key = |&symbol: &S| if symbol == marker { (None, number) } else { (Some(symbol), 0) };
        rows.extend(rotations(&string.iter().map(key).collect::<Vec<_>>()));
    }
    rows.sort();
    rows.iter().map(|row| row[row.len() - 1].0.unwrap_or(marker)).collect()
}

/// [`bwt::decode`](crate::bwt::decode), or `None` if no text has this column. O(n² log n).
pub fn decode<S: Ord + Copy>(column: &[S], form: Form<S>) -> Option<Vec<S>> {
    let mut last: Vec<Option<S>> = column.iter().copied().map(Some).collect();
    match form {
        Form::Indexed(index) if index <= last.len() => last.insert(index, None),
        Form::Indexed(_) => return None,
        Form::Cyclic(_) => {}
        Form::Marked(marker) => {
            last.iter_mut().for_each(|symbol| *symbol = symbol.filter(|&s| s != marker))
        }
    }
    // The j-th row to end with a symbol, rotated right by one, is the j-th to begin with it.
    // Read a text backwards that way, and keep it if its transform is this column.
    let mut order: Vec<usize> = (0..last.len()).collect();
    order.sort_by_key(|&row| last[row]);
    let previous = |row: &usize| order.iter().position(|other| other == row);
    let ending_at = |row: usize| {
        let rows = std::iter::successors(Some(row), previous).take(last.len());
        let mut symbols: Vec<S> = rows.map_while(|row| last[row]).collect();
        symbols.reverse();
        symbols
    };
    match form {
        Form::Indexed(index) => {
            Some(ending_at(0)).filter(|text| encode(text) == (column.to_vec(), index))
        }
        Form::Cyclic(index) if index >= column.len().max(1) => None,
        Form::Cyclic(index) => {
            Some(ending_at(index)).filter(|text| encode_cyclic(text).0 == column)
        }
        Form::Marked(marker) => {
            let strings = (0..last.iter().filter(|symbol| symbol.is_none()).count()).map(ending_at);
            let text: Vec<S> =
                strings.flat_map(|string| string.into_iter().chain([marker])).collect();
            Some(text).filter(|text| encode_marked(text, marker) == column)
        }
    }
}
