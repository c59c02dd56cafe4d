//! From files, folders and patterns to files of tokens.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rondel::tokens::Role;

use crate::error::{Error, Result, invalid};

/// The files of tokens that a path stands for, where it is relative to `base`.
///
/// A folder means those in it, and a pattern those that it matches, without their companions and in
/// the byte order of their paths. Anything else is itself, even if it is missing.
pub fn expand(base: &Path, given: &Path) -> Result<Vec<PathBuf>> {
    let path: PathBuf = base.join(given).components().collect();
    let pattern = given.to_str().filter(|text| text.contains(['*', '?', '[']));
    let (mut found, lack) = match pattern {
        _ if is_prefix(&path) => return Ok(vec![path]),
        _ if path.is_dir() => (in_folder(&path)?, "the folder has no files of tokens"),
        Some(pattern) if !path.exists() => (matching(base, pattern)?, "no files of tokens match"),
        _ => return Ok(vec![path]),
    };
    if found.is_empty() {
        return Err(Error::Io { path, cause: io::Error::new(io::ErrorKind::NotFound, lack) });
    }
    // Paths themselves compare part by part, which puts `a/b` before `a-b`.
    found.sort_by(|a, b| a.as_os_str().as_encoded_bytes().cmp(b.as_os_str().as_encoded_bytes()));
    found.dedup();
    Ok(found)
}

/// Whether this names a pair of Megatron's, whose cache may be a folder of the same name.
fn is_prefix(path: &Path) -> bool {
    let mut index = path.as_os_str().to_owned();
    index.push(".idx");
    Path::new(&index).is_file()
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        match Role::of(&path) {
            _ if path.is_dir() => {}
            Role::Tokens(tokens) => found.push(tokens),
            Role::Other => {}
            // Passing it over could lose data, and reading it could train on anything.
            Role::Unknown => {
                return invalid(format!(
                    "{}: its name does not say whether it holds tokens; in place of its folder, give a pattern such as {}",
                    path.display(),
                    folder.join("*.bin").display()
                ));
            }
        }
    }
    Ok(found)
}

fn matching(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let whole = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(pattern);
    let matches = glob::glob(&whole.to_string_lossy());
    let mut found = Vec::new();
    for path in
        matches.or_else(|error| invalid(format!("{pattern} is no pattern: {}", error.msg)))?
    {
        let path =
            path.map_err(|error| Error::Io { path: error.path().into(), cause: error.into() })?;
        match Role::of(&path) {
            Role::Other => {}
            _ if path.is_dir() && is_prefix(&path) => {}
            _ if path.is_dir() => found.extend(in_folder(&path)?),
            Role::Tokens(tokens) => found.push(tokens),
            Role::Unknown => found.push(path),
        }
    }
    Ok(found)
}
