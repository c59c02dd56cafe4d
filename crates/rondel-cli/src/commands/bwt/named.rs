//! The names of an index's sequences, checked against the index.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rondel::bwt::Index;

use crate::input::names::Names;
use crate::input::{self, quote};

/// The strings that are tried as pairs of strands.
const PAIRS_TRIED: u64 = 16;

pub struct Named {
    pub names: Names,
    /// How many strings each name is for: 1, or 2 if its other strand follows it.
    pub strands: u64,
}

/// The file with the index's name and a suffix, if it is there.
pub fn beside(index: Option<&Path>, suffix: &str) -> Option<PathBuf> {
    let mut name = input::file(index)?.as_os_str().to_owned();
    name.push(suffix);
    Some(PathBuf::from(name)).filter(|path| path.exists())
}

impl Named {
    /// Looks for the names that are `asked` about, and for those that fit the `patterns`.
    pub fn open(
        path: &Path,
        index: &Index,
        asked: &HashSet<&str>,
        patterns: &[&str],
    ) -> Result<Self> {
        let names = Names::open(path, asked, patterns)?;
        let (file, count, strings) = (names.file(), names.count, index.len());
        ensure!(
            count == strings || 2 * count == strings,
            "{file} has {count} names; expected one for each of the {strings} strings, or for each pair of strands"
        );
        let (strands, bases) = (if count == strings { 1 } else { 2 }, index.symbols() - strings);
        if let Some(total) = names.total.filter(|total| total.checked_mul(strands) != Some(bases)) {
            bail!(
                "the lengths in {file} add up to {total}; expected {} for this index",
                bases / strands
            );
        }
        Ok(Self { names, strands })
    }

    /// The string with a name that was asked about, if there is one.
    pub fn string(&self, name: &str) -> Result<Option<u64>> {
        match self.names.found.get(name).map(Vec::as_slice) {
            None => Ok(None),
            Some(&[record]) => Ok(Some(record * self.strands)),
            Some(_) => bail!("several sequences are called {}", quote(name)),
        }
    }

    /// Names for pairs are wrong for an index that has been sorted.
    pub fn check_pairs(&self, index: &Index) -> Result<()> {
        if self.strands == 2 {
            let why = || format!("{} has a name for every two strings", self.names.file());
            index.forward_strings(&[0..index.len().min(PAIRS_TRIED)]).with_context(why)?;
        }
        Ok(())
    }
}

/// Fails if a string is not as long as its name says.
pub fn check_length(string: u64, len: u64, expected: Option<u64>) -> Result<()> {
    match expected.filter(|&expected| expected != len) {
        None => Ok(()),
        Some(expected) => bail!(
            "string {string} has {len} bases, but its name has the length {expected}; expected the names in the order of the index"
        ),
    }
}
