//! The names that are kept beside an index: a line for each sequence, with perhaps its length.
//!
//! There may be billions, so the caller reads the lines and holds what it needs of them.

use foldhash::HashSet;

use super::strings::{Numbers, Strings};
use super::table::Context;
use super::{Error, paired, strands};
use crate::bwt::tuning::{SHORT, WHOLE_PAIRS};

/// One line of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The sequence's name.
    pub name: &'a str,
    /// Its bases, if the line says.
    pub len: Option<u64>,
}

fn refuse<T>(reason: String) -> Result<T, Error> {
    Err(Error::Names { reason })
}

impl<'a> Record<'a> {
    /// `None` for a blank line. A tab or spaces come before the length, and further cells are ignored.
    pub fn parse(line: &'a str) -> Result<Option<Self>, Error> {
        let line = line.trim();
        let are_numbers =
            |words: &str| words.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ');
        let (name, len) = match (line.split_once('\t'), line.split_once(' ')) {
            (Some((name, rest)), _) => {
                (name.trim(), rest.split('\t').map(str::trim).find(|it| !it.is_empty()))
            }
            (None, Some((name, rest))) if are_numbers(rest) => {
                (name, rest.split_whitespace().next())
            }
            _ => (line, None),
        };
        let number = |len: &str| {
            len.parse().or_else(|_| refuse(format!("found {len:.40?}; expected a length")))
        };
        let (name, len) = (name.strip_prefix('>').unwrap_or(name), len.map(number).transpose()?);
        Ok((!line.is_empty()).then_some(Self { name, len }))
    }

    /// Fails if a `string` has `found` bases, but the record of its name has another length.
    pub fn check_length(string: u64, found: u64, expected: Option<u64>) -> Result<(), Error> {
        match expected.filter(|&expected| expected != found) {
            None => Ok(()),
            Some(expected) => refuse(format!(
                "string {string} has {found} bases, but its name has the length {expected}; expected the names in the order of the index"
            )),
        }
    }
}

/// What all the records add up to, for [`Index::check_names`](super::Index::check_names).
#[derive(Clone, Debug)]
pub struct Roll {
    count: u64,
    /// The sum of the lengths, while every record has one, and those lengths, while no two are equal.
    total: Option<u64>,
    lengths: Option<HashSet<u64>>,
}

impl Default for Roll {
    fn default() -> Self {
        Self { count: 0, total: Some(0), lengths: Some(HashSet::default()) }
    }
}

impl Roll {
    /// Counts the next record, and gives its number.
    pub fn add(&mut self, Record { len, .. }: Record) -> u64 {
        self.total = self.total.zip(len).map(|(total, len)| total.saturating_add(len));
        self.lengths.take_if(|lengths| len.is_none_or(|len| !lengths.insert(len)));
        self.count += 1;
        self.count - 1
    }

    pub(super) fn check(&self, context: &Context) -> Result<u64, Error> {
        let (count, strings, file) = (self.count, context.file.strings(), &context.file);
        if count != strings && 2 * count != strings {
            return refuse(format!(
                "there are {count} names; expected one for each of the {strings} strings, or for each pair of strands"
            ));
        }
        let (strands, bases) = (if count == strings { 1 } else { 2 }, file.rows() - strings);
        if let Some(total) = self.total.filter(|total| total.checked_mul(strands) != Some(bases)) {
            return refuse(format!(
                "the lengths add up to {total}; expected {} for this index",
                bases / strands
            ));
        }
        // Lengths that all differ show any other order by themselves, as each string is read.
        let looks_sorted = self.lengths.is_none() && strands::look_sorted(context)?;
        // Two sequences' four strands are often in order by chance, but then they are in pairs too.
        let is_doubtful = looks_sorted && count == 2 && strands == 2;
        if strands == 2 && (is_doubtful || self.total.is_none() || file.average() <= SHORT) {
            let evens = Strings::new(context, Numbers::new([0..strings.min(2 * WHOLE_PAIRS)], 2));
            paired::check(context, &evens)?;
        }
        if looks_sorted && !is_doubtful {
            return refuse("the strings are sorted, as ropebwt's -s and -r leave them, so these names would be on other sequences; choose strings by number, or build the index without that flag".into());
        }
        Ok(strands)
    }
}
