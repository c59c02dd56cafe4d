//! Files of tokens, open for reading.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rondel::digest;
use rondel::tokens::{self, Dtype, File};

use crate::error::{Result, invalid};
use crate::maps::Map;
use crate::paths::expand;
use crate::watched::Watched;

/// Called before each file is opened. An error from it stops the work, as at Ctrl-C.
pub type Pulse<'a> = &'a (dyn Fn() -> io::Result<()> + Sync);

/// One file of tokens. Every read checks that it is still what it was.
pub struct TokenFile {
    file: File,
    tokens: Watched,
    mask: Option<Watched>,
}

impl TokenFile {
    /// Opens all that some files, folders and patterns stand for, relative to `base`.
    ///
    /// Fails unless there is at least one file, each is there once, and all have one type.
    pub fn open_all(
        base: &Path,
        given: &[PathBuf],
        dtype: Option<Dtype>,
        pulse: Pulse,
    ) -> Result<Vec<Self>> {
        let paths =
            given.iter().map(|path| expand(base, path)).collect::<Result<Vec<_>>>()?.concat();
        let open = |path: &PathBuf| File::open(path, dtype, loader(pulse));
        let files = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        check_distinct(&paths, &files)?;
        let Some(first) = files.first() else {
            return invalid("there are no paths; expected at least one file of tokens");
        };
        if let Some(other) = files.iter().find(|file| file.dtype() != first.dtype()) {
            let [a, b] =
                [first, other].map(|it| format!("{} holds {}", it.path().display(), it.dtype()));
            return invalid(format!("{a}, but {b}; expected one type"));
        }
        files.into_iter().map(Self::watch).collect()
    }

    /// Opens a file that a stored data set names, and that was accepted then.
    pub fn reopen(path: &Path, dtype: Option<Dtype>) -> Result<Self> {
        Self::watch(File::reopen(path, dtype, Map::new)?)
    }

    fn watch(file: File) -> Result<Self> {
        let tokens = Watched::new(file.path())?;
        if tokens.size() != file.bytes().end {
            return invalid(format!("{} is being written", file.path().display()));
        }
        Ok(Self { mask: file.mask().map(Watched::new).transpose()?, tokens, file })
    }

    /// Where its tokens are, and of what type.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// A cheap sample of its content, which does not depend on its path.
    pub fn sample(&self) -> &str {
        self.tokens.sample()
    }

    /// The same for several files, which depends on their order.
    pub fn sample_all<'a>(samples: impl Iterator<Item = &'a str>) -> String {
        digest::short(samples)
    }

    /// Lends its tokens as they are stored.
    pub fn read<T>(&self, tokens: Range<u64>, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let byte = |token: u64| self.file.bytes().start + token as usize * self.file.dtype().size();
        Ok(read(&(*self.tokens.bytes()?).as_ref()[byte(tokens.start)..byte(tokens.end)]))
    }

    /// Lends its mask, if it has one: a byte for each token, which is 0 if that is no label.
    pub(crate) fn read_mask<T>(&self, read: impl FnOnce(Option<&[u8]>) -> T) -> Result<T> {
        let mask = self.mask.as_ref().map(Watched::bytes).transpose()?;
        Ok(read(mask.as_deref().map(Map::as_ref)))
    }
}

pub(crate) fn loader(pulse: Pulse) -> impl Fn(&Path) -> io::Result<Map> {
    move |path| pulse().and_then(|()| Map::new(path))
}

/// Refuses paths of which two opened one file of tokens, by any name or link.
pub fn check_distinct(paths: &[PathBuf], files: &[File]) -> Result<(), tokens::Error> {
    let identify = |path: &Path| path.canonicalize().unwrap_or(path.into());
    tokens::check_distinct(paths.iter().map(PathBuf::as_path).zip(files), identify)
}
