//! A whole input as bytes: mapped if it is an ordinary file, and otherwise read.
#![expect(unsafe_code, reason = "a mapped file may be larger than memory")]

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;

#[derive(Clone)]
pub struct Whole(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl Whole {
    /// `-` is standard input.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut stream: Box<dyn Read> = match super::file(Some(path)).map(File::open).transpose()? {
            Some(file) if file.metadata()?.is_file() => {
                // SAFETY: the manual asks that a file is not rewritten while it is read.
                return Ok(Self(Arc::new(unsafe { Mmap::map(&file) }?)));
            }
            Some(file) => Box::new(file),
            None => Box::new(io::stdin()),
        };
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        Ok(Self(Arc::new(bytes)))
    }
}

impl AsRef<[u8]> for Whole {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}
