//! A folder that keeps what is slow to work out, for later processes to map.
//!
//! An entry is its bytes, its whole key and a checksum. One that does not match is made again. It is
//! renamed into place when complete and never written after that, so ranks may race to make it.
//! A cache only saves time, so one that cannot be read or written is no error.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rondel::Bytes;

use crate::error::Result;
use crate::maps::Map;

/// How an entry's name starts while it is written. Its writer holds a lock on it.
const DRAFT: &str = ".rondel-draft-";

/// Smaller entries are copied, since a process has only so many maps.
const MIN_MAPPED: usize = 1 << 16;

/// The first bytes of a map, or of a copy that is as well aligned.
enum Entry {
    Mapped(Map, usize),
    Copied(Vec<u64>, usize),
}

impl AsRef<[u8]> for Entry {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Mapped(map, len) => &map.as_ref()[..*len],
            Self::Copied(words, len) => &bytemuck::cast_slice(words)[..*len],
        }
    }
}

/// The bytes for `key`, which must name all that they depend on.
pub fn kept(
    folder: Option<&Path>,
    key: &str,
    make: impl FnOnce() -> Result<Bytes>,
) -> Result<Bytes> {
    let Some(folder) = folder else { return make() };
    let (version, little) = (env!("CARGO_PKG_VERSION"), cfg!(target_endian = "little"));
    let (key, mut name) = (format!("\n{version} {little} {key}"), DefaultHasher::new());
    key.hash(&mut name);
    let path = folder.join(format!("{:016x}.rondel", name.finish()));
    sweep(folder);
    if let Some(entry) = read(&path, &key) {
        return Ok(entry);
    }
    let made = make()?;
    let written = write(folder, &path, (*made).as_ref(), &key).ok();
    Ok(written.and_then(|()| read(&path, &key)).unwrap_or(made))
}

fn read(path: &Path, key: &str) -> Option<Bytes> {
    let map = Map::new(path).ok()?;
    let (rest, checksum) = map.as_ref().split_last_chunk()?;
    let bytes = rest.strip_suffix(key.as_bytes())?;
    let len = bytes.len();
    (crc32fast::hash(bytes).to_le_bytes() == *checksum).then_some(())?;
    Some(Arc::new(match len >= MIN_MAPPED && Map::may_keep() {
        true => Entry::Mapped(map, len),
        false => Entry::Copied(bytemuck::pod_collect_to_vec(bytes), len),
    }))
}

fn write(folder: &Path, path: &Path, bytes: &[u8], key: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Unlike a temporary file's, these are the usual permissions, so that a team can share a cache.
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(DRAFT).make_in(folder, create)?;
    // Where files cannot be locked, a sweep cannot lock them either, and so leaves them.
    let _ = draft.as_file().try_lock();
    for part in [bytes, key.as_bytes(), &crc32fast::hash(bytes).to_le_bytes()] {
        draft.write_all(part)?;
    }
    Ok(draft.persist(path).map(drop)?)
}

/// Removes the drafts of writers that were killed, whose locks went with them.
///
/// Thousands of sources may share a folder, so after each sweep it rests for 20 times as long.
fn sweep(folder: &Path) {
    static NEXT: Mutex<Option<Instant>> = Mutex::new(None);
    let start = Instant::now();
    let Some(mut next) = NEXT.try_lock().ok().filter(|next| **next <= Some(start)) else { return };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())
            && File::options().write(true).open(entry.path()).is_ok_and(|it| it.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    *next = Some(start + 21 * start.elapsed());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_the_drafts_of_dead_writers() {
        let folder = tempfile::tempdir().unwrap();
        let [dead, live] = ["dead", "live"].map(|it| folder.path().join([DRAFT, it].concat()));
        let other = folder.path().join("notes");
        let files = [&dead, &live, &other].map(|path| File::create(path).unwrap());
        files[1].lock().unwrap();
        sweep(folder.path());
        assert_eq!([dead, live, other].map(|path| path.exists()), [false, true, true]);
    }
}
