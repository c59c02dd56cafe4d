//! The documents of several files, numbered on from one file to the next.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, Fault, invalid};
use super::file::File;
use super::separator::Separator;
use crate::{Bytes, memory};

/// Where each document of some files is. It holds none of their tokens.
#[derive(Clone)]
pub struct Corpus {
    /// For each file, the tokens of those before it.
    firsts: Vec<u64>,
    /// Words: 0, and then each document's end among the tokens of all the files.
    bounds: Bytes,
}

struct Words(Vec<u64>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Corpus {
    /// Finds the documents of each file. The rest is as for [`File::ends`].
    pub fn new<B: AsRef<[u8]>>(
        files: &[File],
        separator: Option<Separator>,
        load: impl Fn(&Path) -> io::Result<B>,
        mut progress: impl FnMut(usize),
    ) -> Result<Self, Error> {
        let (firsts, mut bounds) = (firsts(files), vec![0]);
        for (file, first) in files.iter().zip(&firsts) {
            let mut ends = file.ends(separator, &load, &mut progress)?;
            let exhausted = |exhausted| Fault::from(exhausted).at(file.path());
            if bounds.len() == 1 {
                // The first list is taken over, since fresh memory for a copy costs more than finding it.
                ends.try_reserve_exact(1)
                    .map_err(|_| exhausted(memory::exhausted::<u64>(ends.len())))?;
                ends.insert(0, 0);
                bounds = ends;
            } else {
                memory::grow(&mut bounds, ends.len()).map_err(exhausted)?;
                bounds.extend(ends.iter().map(|end| first + end));
            }
        }
        Ok(Self { firsts, bounds: Arc::new(Words(bounds)) })
    }

    /// 0, and then where each document ends among the tokens of all the files.
    pub fn bounds(&self) -> &[u64] {
        bytemuck::cast_slice((*self.bounds).as_ref())
    }

    /// A document's file, and its tokens there. An empty one between two files is in the later.
    pub fn locate(&self, document: u64) -> Option<(usize, Range<u64>)> {
        let &[start, stop] = self.bounds().get(usize::try_from(document).ok()?..)?.first_chunk()?;
        let file = self.firsts.partition_point(|&first| first <= start) - 1;
        Some((file, start - self.firsts[file]..stop - self.firsts[file]))
    }
}

/// For a cache. These are no part of the stable interface.
#[doc(hidden)]
impl Corpus {
    /// Bytes that `from_bytes` of this version takes, on this kind of machine.
    pub fn to_bytes(&self) -> Bytes {
        self.bounds.clone()
    }

    /// Trusts the bytes, so others may give wrong documents or a panic.
    pub fn from_bytes(files: &[File], bounds: Bytes) -> Self {
        Self { firsts: firsts(files), bounds }
    }
}

fn firsts(files: &[File]) -> Vec<u64> {
    let first =
        |before: &mut u64, file: &File| Some(std::mem::replace(before, *before + file.tokens()));
    files.iter().scan(0, first).collect()
}

/// Refuses paths of which two lead to one file of tokens, which would then count twice.
///
/// Each comes with the file that it opened. `identify` gives one path for all the names of a file.
pub fn check_distinct<'a>(
    opened: impl Iterator<Item = (&'a Path, &'a File)>,
    identify: impl Fn(&Path) -> PathBuf,
) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for (path, file) in opened {
        let reason = match seen.insert(identify(file.path()), path) {
            None => continue,
            Some(first) if first == path => "it is given twice; to repeat it, use epochs".into(),
            Some(first) => format!("it and {} are one corpus; give only one", first.display()),
        };
        return invalid(reason).map_err(|fault| fault.at(path));
    }
    Ok(())
}
