//! Weights and names in turn: `0.3 /data/web 0.7 /data/code` as Megatron takes them, or
//! `web 0.3 code 0.7` as open-instruct does.

use std::collections::HashSet;

use anyhow::Result;
use rondel::Number;
use rondel::number::Decimal;

use super::Options;
use super::entries::Entries;
use super::words::{Label, is_number, is_placeholder};

/// A word, and the row that it stands on.
pub type Word<'a> = (u32, &'a str);

/// The words of a line, without the backslashes that continue it in a shell script.
pub fn words(row: u32, line: &str) -> impl Iterator<Item = Word<'_>> + Clone {
    line.split_whitespace().filter(|&word| word != "\\").map(move |word| (row, word))
}

/// Which of each pair of words is the weight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    WeightFirst,
    NameFirst,
}

impl Order {
    /// The order of some words, if they are a weight and a name, once or more.
    pub fn of<'a>(words: impl Iterator<Item = Word<'a>> + Clone) -> Option<Self> {
        let is_weight =
            |word: &str| word.parse::<Number>().is_ok() || word.starts_with('-') && is_number(word);
        // In `--layers 12 --heads 8` the words are flags.
        let is_name =
            |word: &str| !is_number(word) && !is_placeholder(word) && !word.starts_with("--");
        let first = words.clone().next()?;
        let order = if is_weight(first.1) { Self::WeightFirst } else { Self::NameFirst };
        let is_pair = |(weight, name): (Word, Word)| is_weight(weight.1) && is_name(name.1);
        (order.pairs(words.clone()).all(is_pair) && words.count().is_multiple_of(2))
            .then_some(order)
    }

    /// Each weight with its name.
    fn pairs<'a>(
        self,
        mut words: impl Iterator<Item = Word<'a>>,
    ) -> impl Iterator<Item = (Word<'a>, Word<'a>)> {
        std::iter::from_fn(move || {
            let (first, second) = (words.next()?, words.next()?);
            Some(if self == Self::WeightFirst { (first, second) } else { (second, first) })
        })
    }

    /// The sources in the chosen rows, of words that have this order.
    pub fn entries<'a>(
        self,
        words: impl Iterator<Item = Word<'a>>,
        options: &Options,
    ) -> Result<Entries> {
        let mut entries = Entries::new(true);
        entries.decimal = Some(Decimal::Point);
        for ((row, weight), (_, name)) in self.pairs(words) {
            let quoted = |mark| name.strip_prefix(mark)?.strip_suffix(mark);
            let name = quoted('"').or(quoted('\'')).unwrap_or(name);
            if options.includes(row) {
                entries.push(row, name, weight, Label::Source)?;
            }
        }
        Ok(entries)
    }
}

/// `None` if the text is better read as a table, as it is with a pair on each line.
pub fn read(text: &str, options: &Options) -> Result<Option<Entries>> {
    let lines = (1..).zip(text.lines());
    let lines = lines.filter(|&(row, line)| options.includes(row) && !line.starts_with('#'));
    let all = lines.clone().flat_map(|(row, line)| words(row, line));
    let has_columns = options.column.is_some() || options.name_column.is_some();
    let Some(order) = Order::of(all.clone()).filter(|_| !has_columns) else { return Ok(None) };

    let widths = lines.clone().map(|(_, line)| line.split_whitespace().count());
    let widths = widths.filter(|&width| width > 0);
    if widths.clone().all(|width| width == 2) || text.contains([',', ';', '|']) {
        return Ok(None);
    }
    let is_blend = match order {
        // Rows such as `1 web 500 MB` alternate too, but their units repeat.
        Order::WeightFirst => {
            let mut seen = HashSet::new();
            widths.count() == 1 || order.pairs(all.clone()).all(|(_, name)| seen.insert(name.1))
        }
        // So do rows such as `web 500 MB 3`, so these words must be one line of a script.
        Order::NameFirst => {
            let continued = lines.filter(|(_, line)| line.trim_end().ends_with('\\'));
            widths.count() <= continued.count() + 1
        }
    };
    is_blend.then(|| order.entries(all, options)).transpose()
}
