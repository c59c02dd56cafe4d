//! A folder that keeps what is slow to work out, for later processes to map.
//!
//! An entry is its bytes, its whole key and a checksum. One that does not match is made again. It is
//! renamed into place when complete and never written after that, so ranks may race to make it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use pyo3::prelude::*;

use crate::mapped;

pub type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The first bytes of a map.
struct Entry(Mmap, usize);

impl AsRef<[u8]> for Entry {
    fn as_ref(&self) -> &[u8] {
        &self.0[..self.1]
    }
}

/// The bytes for `key`, which must name all that they depend on.
pub fn kept(folder: &Path, key: &str, make: impl FnOnce() -> PyResult<Bytes>) -> PyResult<Bytes> {
    let (version, little) = (env!("CARGO_PKG_VERSION"), cfg!(target_endian = "little"));
    let (key, mut name) = (format!("\n{version} {little} {key}"), DefaultHasher::new());
    key.hash(&mut name);
    let path = folder.join(format!("{:016x}.rondel", name.finish()));
    if let Some(entry) = read(&path, &key) {
        return Ok(entry);
    }
    let made = make()?;
    write(folder, &path, (*made).as_ref(), &key).map_err(|error| mapped::failed(&path, &error))?;
    Ok(read(&path, &key).unwrap_or(made))
}

fn read(path: &Path, key: &str) -> Option<Bytes> {
    let map = mapped::map(path).ok()?;
    let (rest, checksum) = map.split_last_chunk()?;
    let bytes = rest.strip_suffix(key.as_bytes())?;
    let (len, is_whole) = (bytes.len(), crc32fast::hash(bytes).to_le_bytes() == *checksum);
    is_whole.then(|| Arc::new(Entry(map, len)) as Bytes)
}

fn write(folder: &Path, path: &Path, bytes: &[u8], key: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Unlike a temporary file's, these are the usual permissions, so that a team can share a cache.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    for part in [bytes, key.as_bytes(), &crc32fast::hash(bytes).to_le_bytes()] {
        draft.write_all(part)?;
    }
    Ok(draft.persist(path).map(drop)?)
}
