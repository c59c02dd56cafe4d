//! Readers for files as people save them. They use nothing else in this crate.

pub mod mapped;
pub mod numbers;
mod pages;
pub mod regions;
pub mod saved;
pub mod sequences;
pub mod sources;
pub mod strings;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
pub use rondel_host::text::quote;

/// An open file, or standard input.
pub struct Input {
    pub bytes: Box<dyn Read + Send>,
    /// Its length if that is known, or else 0.
    pub len: u64,
    /// The file behind `bytes`, if it is an ordinary one.
    pub file: Option<File>,
}

/// `None` and `-` both mean a standard stream.
pub fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| path.as_os_str() != "-")
}

/// What to call an input in a message.
pub fn name(path: Option<&Path>) -> String {
    file(path).map_or("standard input".into(), |path| path.display().to_string())
}

/// What a file's name ends with, in lower case and without `.gz`, such as `fq` for `reads.FQ.gz`.
pub fn extension(path: Option<&Path>) -> String {
    let name =
        file(path).and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").or(name.strip_suffix(".bgz")).unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).into()
}

/// Opens an input and runs `read` on it. Every error names the input.
pub fn read<T>(path: Option<&Path>, read: impl FnOnce(Input) -> Result<T>) -> Result<T> {
    let open = || -> io::Result<Input> {
        Ok(match file(path).map(File::open).transpose()? {
            Some(file) => {
                let kind = file.metadata()?;
                Input {
                    len: kind.len(),
                    file: kind.is_file().then(|| file.try_clone()).transpose()?,
                    bytes: Box::new(file),
                }
            }
            None => Input { len: 0, bytes: Box::new(io::stdin()), file: None },
        })
    };
    open().map_err(Into::into).and_then(read).with_context(|| name(path))
}
