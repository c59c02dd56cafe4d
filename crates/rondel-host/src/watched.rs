//! A file that must stay as it was, for as long as a job reads it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rondel::digest;

use crate::error::{Error, Result, invalid};
use crate::maps::Map;

/// Differs after a file has been rewritten, even by a copy that keeps its size and its time. It
/// differs after a mere `touch` too, so it is only a reason to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    changed: (i64, i64),
}

impl Stamp {
    pub fn at(path: &Path) -> Result<Self> {
        let status = fs::metadata(path).map_err(Error::io(path))?;
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (status.ctime(), status.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = (0, 0);
        Ok(Self { size: status.len(), modified: status.modified().ok(), changed })
    }
}

/// A file that is checked whenever it is read. Its content decides, and its stamp says when to look.
pub struct Watched {
    path: PathBuf,
    size: usize,
    sample: String,
    /// The stamp when the content was last found right, and the map since then if it is kept.
    seen: Mutex<(Stamp, Option<Arc<Map>>)>,
}

impl Watched {
    pub fn new(path: &Path) -> Result<Self> {
        let stamp = Stamp::at(path)?;
        let map = Map::new(path).map_err(Error::io(path))?;
        let (size, sample) = (map.as_ref().len(), digest::of_file(map.as_ref()));
        Ok(Self { path: path.into(), size, sample, seen: Mutex::new((stamp, None)) })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn sample(&self) -> &str {
        &self.sample
    }

    pub fn bytes(&self) -> Result<Arc<Map>> {
        let (stamp, path) = (Stamp::at(&self.path)?, self.path.display());
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let is_untouched = seen.0 == stamp;
        if let Some(map) = seen.1.as_ref().filter(|_| is_untouched) {
            return Ok(map.clone());
        }
        // Reading an old map past the end of its file would kill the process.
        let map = Arc::new(Map::new(&self.path).map_err(Error::io(&self.path))?);
        let bytes: &[u8] = (*map).as_ref();
        if bytes.len() != self.size {
            return invalid(format!("{path} had {} bytes, but now has {}", self.size, bytes.len()));
        }
        if !is_untouched && digest::of_file(bytes) != self.sample {
            return invalid(format!("{path} has changed since it was opened"));
        }
        *seen = (stamp, Map::may_keep().then(|| map.clone()));
        Ok(map)
    }
}
