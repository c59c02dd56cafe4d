//! The names of an index's sequences: a line for each, with perhaps a tab and its length.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use pyo3::prelude::*;
use rondel::bwt::Index;

use crate::arguments::invalid;
use crate::errors::unreadable;

/// Up to this average length, reading a few whole strings takes no time to speak of.
const SHORT: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub struct Sequence {
    pub string: u64,
    pub len: Option<u64>,
}

pub struct Sequences {
    pub path: PathBuf,
    /// `None` for a name that several have.
    by_name: HashMap<String, Option<Sequence>>,
}

impl Sequences {
    /// Fails unless there is a name for each string, or for each pair of strands.
    pub fn read(path: &Path, index: &Index) -> PyResult<Self> {
        let fault = |reason: String| invalid(format!("{}: {reason}", path.display()));
        let bytes = std::fs::read(path).map_err(unreadable(path))?;
        let text: Box<dyn Read> = match bytes.starts_with(&[0x1f, 0x8b]) {
            true => Box::new(MultiGzDecoder::new(&bytes[..])),
            false => Box::new(&bytes[..]),
        };
        let (mut by_name, mut count, mut has_lengths) = (HashMap::new(), 0, true);
        for line in BufReader::new(text).lines() {
            let line = line.map_err(|error| fault(error.to_string()))?;
            let mut cells =
                line.trim_start_matches(['\u{feff}', '>']).trim().split('\t').map(str::trim);
            let Some(name) = cells.next().filter(|name| !name.is_empty()) else { continue };
            let len = cells.next().map(str::parse).transpose();
            let len = len.map_err(|_| fault(format!("the length of {name:?} is no number")))?;
            let sequence = Some(Sequence { string: count, len });
            by_name.entry(name.to_owned()).and_modify(|known| *known = None).or_insert(sequence);
            (count, has_lengths) = (count + 1, has_lengths && len.is_some());
        }

        let strings = index.len();
        if count != strings && 2 * count != strings {
            return Err(fault(format!("there are {count} names for {strings} strings")));
        }
        if count != strings {
            by_name.values_mut().flatten().for_each(|sequence| sequence.string *= 2);
            // Names for pairs are wrong for a sorted index. Long sequences show that by their lengths.
            if !has_lengths || index.symbols() / strings <= SHORT {
                let pairs = index.forward_strings(&[0..strings.min(16)]);
                pairs.map_err(|error| fault(error.to_string()))?;
            }
        }
        Ok(Self { path: path.into(), by_name })
    }

    pub fn get(&self, name: &str) -> PyResult<Sequence> {
        let unknown = || invalid(format!("no sequence is called {name:?}"));
        let shared = || invalid(format!("several sequences are called {name:?}; choose by number"));
        self.by_name.get(name).ok_or_else(unknown)?.ok_or_else(shared)
    }
}
