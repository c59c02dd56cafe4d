//! Weights and names in turn, as Megatron takes them: `0.3 /data/web 0.7 /data/code`.

use std::collections::HashSet;

use anyhow::Result;
use rondel::Number;
use rondel::number::Decimal;

use super::words::{Label, is_number, is_placeholder};
use super::{Entries, Options};

/// A word, and the row that it stands on.
pub type Word<'a> = (u32, &'a str);

/// The words of a line, without the backslashes that continue it in a shell script.
pub fn words(row: u32, line: &str) -> impl Iterator<Item = Word<'_>> + Clone {
    line.split_whitespace().filter(|&word| word != "\\").map(move |word| (row, word))
}

/// `None` if the text is better read as a table, as it is with a pair on each line.
pub fn read(text: &str, options: &Options) -> Result<Option<Entries>> {
    let lines = (1..).zip(text.lines());
    let lines = lines.filter(|&(row, line)| options.includes(row) && !line.starts_with('#'));
    let all = lines.clone().flat_map(|(row, line)| words(row, line));
    let pairs_a_line =
        || lines.clone().all(|(_, line)| matches!(line.split_whitespace().count(), 0 | 2));
    let splits_cells = || text.contains([',', ';', '|']);
    if options.column.is_some() || !alternate(all.clone()) || pairs_a_line() || splits_cells() {
        return Ok(None);
    }
    // Rows such as `1 web 500 MB` alternate too, but their units repeat.
    let mut seen = HashSet::new();
    let one_row = all.clone().next().map(|word| word.0) == all.clone().last().map(|word| word.0);
    let distinct = all.clone().skip(1).step_by(2).all(|(_, name)| seen.insert(name));
    (one_row || distinct).then(|| entries(all)).transpose()
}

/// Whether the words are a number and a name, once or more.
pub fn alternate<'a>(mut words: impl Iterator<Item = Word<'a>>) -> bool {
    let mut any = false;
    while let Some((_, weight)) = words.next() {
        let is_name = |(_, name): Word| !is_number(name) && !is_placeholder(name);
        let is_weight =
            weight.parse::<Number>().is_ok() || weight.starts_with('-') && is_number(weight);
        if !is_weight || !words.next().is_some_and(is_name) {
            return false;
        }
        any = true;
    }
    any
}

/// The sources in words that alternate.
pub fn entries<'a>(mut words: impl Iterator<Item = Word<'a>>) -> Result<Entries> {
    let mut entries = Entries::new(true);
    entries.decimal = Some(Decimal::Point);
    while let (Some((row, weight)), Some((_, name))) = (words.next(), words.next()) {
        let quoted = |mark| name.strip_prefix(mark)?.strip_suffix(mark);
        entries.push(row, quoted('"').or(quoted('\'')).unwrap_or(name), weight, Label::Source)?;
    }
    Ok(entries)
}
