//! A column's symbols: in memory, or still in a file.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::error::{Error, ReadError};
use super::symbol::Symbol;
use super::{threads, tuning};
use crate::memory;

#[derive(Clone, Copy)]
pub enum Store<'a, S> {
    Held(&'a [S]),
    /// `len` symbols, from a byte of a file on.
    Filed {
        file: &'a File,
        offset: u64,
        len: usize,
    },
}

impl<S: Symbol> Store<'_, S> {
    pub fn len(&self) -> usize {
        match *self {
            Self::Held(symbols) => symbols.len(),
            Self::Filed { len, .. } => len,
        }
    }

    /// Fills `out` with the symbols from `start` on.
    pub fn read(&self, start: usize, out: &mut [S]) -> Result<(), Error> {
        match *self {
            Self::Held(symbols) => out.copy_from_slice(&symbols[start..][..out.len()]),
            Self::Filed { file, offset, .. } => {
                let at = offset + (start * size_of::<S>()) as u64;
                read_at(file, at, bytemuck::cast_slice_mut(out)).map_err(ReadError::from)?;
            }
        }
        Ok(())
    }

    /// Shows some symbols in order, a slice at a time.
    pub fn visit(&self, range: Range<usize>, mut show: impl FnMut(&[S])) -> Result<(), Error> {
        if let Self::Held(symbols) = self {
            show(&symbols[range]);
            return Ok(());
        }
        let mut chunk = memory::zeros(tuning::CHUNK.min(range.len()))?;
        for start in range.clone().step_by(tuning::CHUNK) {
            let chunk = &mut chunk[..tuning::CHUNK.min(range.end - start)];
            self.read(start, chunk)?;
            show(chunk);
        }
        Ok(())
    }

    /// How many symbols pass a test.
    pub fn count(&self, threads: usize, test: impl Fn(S) -> bool + Sync) -> Result<u64, Error> {
        // A count that fits a byte can be made a whole vector at a time.
        let in_block =
            |block: &[S]| u64::from(block.iter().map(|&it| u8::from(test(it))).sum::<u8>());
        let (len, share) = (self.len(), threads::share(self.len(), threads));
        let in_share = |start: usize| {
            let mut count = 0;
            self.visit(start..len.min(start + share), |some| {
                count += some.chunks(128).map(in_block).sum::<u64>()
            })?;
            Ok(count)
        };
        threads::map(threads, (0..len).step_by(share), in_share).into_iter().sum()
    }

    /// Reads them all. Most of the time goes into faulting in and copying pages, which threads share.
    pub fn load(&self, out: &mut [S], threads: usize) -> Result<(), Error> {
        let share = threads::share(out.len(), threads);
        let shares = out.chunks_mut(share).zip((0..).step_by(share));
        threads::map(threads, shares, |(out, start)| self.read(start, out)).into_iter().collect()
    }
}

/// Several threads may do this at once.
pub fn read_at(file: &File, mut at: u64, mut out: &mut [u8]) -> io::Result<()> {
    while !out.is_empty() {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(file, out, at);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, out, at);
        #[cfg(not(any(unix, windows)))]
        let read: io::Result<usize> = Err(io::ErrorKind::Unsupported.into());
        match read {
            Ok(0) => {
                return Err(io::Error::new(
                    io::ErrorKind::UnexpectedEof,
                    "the file was cut short while it was read",
                ));
            }
            Ok(len) => (at, out) = (at + len as u64, &mut out[len..]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
