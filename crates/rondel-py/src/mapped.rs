//! Mapped files. A map keeps no descriptor open, so a process may have thousands.
#![expect(unsafe_code, reason = "token files are larger than memory")]

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use memmap2::Mmap;
use pyo3::prelude::*;

use crate::arguments::invalid;

/// The most maps that are kept, which is half of what Linux allows a process by default.
const MAX_KEPT: usize = 32_000;
static KEPT: AtomicUsize = AtomicUsize::new(0);

pub fn map(path: &Path) -> io::Result<Mmap> {
    // Opening a named pipe would block.
    match fs::metadata(path)? {
        kind if kind.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        kind if !kind.is_file() => return Err(io::Error::other("this is no ordinary file")),
        _ => {}
    }
    // SAFETY: the documentation asks that a file does not change during a call that reads it.
    // `Watched` catches a change between calls.
    unsafe { Mmap::map(&File::open(path)?) }
}

/// The `OSError` that Python would raise, with the file's name.
pub fn failed(path: &Path, error: &io::Error) -> PyErr {
    io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

/// What shows that a file has changed, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(status: &fs::Metadata) -> Self {
        Self { size: status.len(), modified: status.modified().ok() }
    }

    pub fn at(path: &Path) -> PyResult<Self> {
        Ok(Self::of(&fs::metadata(path).map_err(|error| failed(path, &error))?))
    }

    /// Reading a map past the end of its file would kill the process.
    pub fn check_size(self, path: &Path, now: Self) -> PyResult<()> {
        let (path, had, has) = (path.display(), self.size, now.size);
        if had == has {
            Ok(())
        } else {
            Err(invalid(format!("{path} had {had} bytes, but now has {has}")))
        }
    }

    /// What was found in the file before may no longer be true.
    pub fn check(self, path: &Path, now: Self) -> PyResult<()> {
        self.check_size(path, now)?;
        let changed = || invalid(format!("{} has changed since it was opened", path.display()));
        (self == now).then_some(()).ok_or_else(changed)
    }
}

/// A file that is mapped when it is first read, and is checked whenever it is.
pub struct Watched {
    pub path: PathBuf,
    pub stamp: Stamp,
    kept: OnceLock<Arc<Mmap>>,
}

/// [`Stamp::check`] or [`Stamp::check_size`].
pub type Check = fn(Stamp, &Path, Stamp) -> PyResult<()>;

impl Watched {
    pub fn new(path: &Path) -> PyResult<Self> {
        Ok(Self { path: path.into(), stamp: Stamp::at(path)?, kept: OnceLock::new() })
    }

    pub fn bytes(&self, check: Check) -> PyResult<Arc<Mmap>> {
        check(self.stamp, &self.path, Stamp::at(&self.path)?)?;
        if let Some(kept) = self.kept.get() {
            return Ok(kept.clone());
        }
        let bytes = Arc::new(map(&self.path).map_err(|error| failed(&self.path, &error))?);
        self.stamp.check_size(&self.path, Stamp { size: bytes.len() as u64, ..self.stamp })?;
        if KEPT.load(Relaxed) < MAX_KEPT && self.kept.set(bytes.clone()).is_ok() {
            KEPT.fetch_add(1, Relaxed);
        }
        Ok(bytes)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        KEPT.fetch_sub(self.kept.get().is_some().into(), Relaxed);
    }
}
