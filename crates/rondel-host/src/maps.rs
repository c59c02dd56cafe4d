//! Mapped files. A map keeps no descriptor open, so a process may have thousands, but not all that
//! it likes.
#![expect(unsafe_code, reason = "token files are larger than memory")]

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::Mmap;

/// The most maps that are kept, which is half of what Linux allows a process by default.
const MAX_KEPT: usize = 32_000;
static ALIVE: AtomicUsize = AtomicUsize::new(0);

/// A map that is counted for as long as it lives.
pub struct Map(Mmap);

impl Map {
    pub fn new(path: &Path) -> io::Result<Self> {
        // Opening a named pipe would block.
        match fs::metadata(path)? {
            kind if kind.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            kind if !kind.is_file() => return Err(io::Error::other("this is no ordinary file")),
            _ => {}
        }
        // SAFETY: the manual asks that a file does not change during a call that reads it.
        // `Watched` catches a change between calls, and a cache's entries are never rewritten.
        let map = unsafe { Mmap::map(&File::open(path)?) }?;
        ALIVE.fetch_add(1, Relaxed);
        Ok(Self(map))
    }

    /// Whether the process can afford to keep the maps that it has now.
    pub fn may_keep() -> bool {
        ALIVE.load(Relaxed) <= MAX_KEPT
    }
}

impl AsRef<[u8]> for Map {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, Relaxed);
    }
}
