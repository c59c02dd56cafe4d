//! The files behind `rondel.Tokens` and `rondel.Documents`. Those check the numbers that they pass.

use std::ffi::OsStr;
use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use numpy::{PyArrayMethods, PyReadwriteArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rondel::tokens::{Dtype, Error, Fault, File, Separator};

use crate::arguments::invalid;
use crate::mapped::{self, Check, Stamp, Watched};
use crate::results::{Array, empty};
use crate::{cache, memory};

/// The label that a loss ignores.
const IGNORED: i64 = -100;

fn failed(error: Error) -> PyErr {
    match &error.fault {
        Fault::Io(cause) => mapped::failed(&error.path, cause),
        Fault::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        Fault::NoDtype => invalid(format!("{error}; pass dtype")),
        Fault::NoSeparator => invalid(format!("{error}; pass eos or bos")),
        _ => invalid(error),
    }
}

/// One file of tokens.
#[pyclass(frozen, module = "rondel._native")]
pub struct TokenFile {
    file: File,
    bytes: Watched,
}

#[pymethods]
impl TokenFile {
    #[new]
    fn new(path: PathBuf, dtype: Option<&str>) -> PyResult<Self> {
        let parse = |code| Dtype::parse(code).ok_or_else(|| invalid(format!("dtype is {code}")));
        let file = File::open(&path, dtype.map(parse).transpose()?, mapped::map).map_err(failed)?;
        let bytes = Watched::new(file.path())?;
        if bytes.stamp.size != file.bytes().end as u64 {
            return Err(invalid(format!("{} is being written", file.path().display())));
        }
        Ok(Self { file, bytes })
    }

    #[getter]
    fn path(&self) -> &OsStr {
        self.file.path().as_os_str()
    }

    #[getter]
    fn dtype(&self) -> String {
        self.file.dtype().code()
    }

    #[getter]
    fn size(&self) -> u64 {
        self.bytes.stamp.size
    }

    #[getter]
    fn tokens(&self) -> u64 {
        self.file.tokens()
    }

    /// Some tokens as they are stored.
    fn read<'py>(&self, py: Python<'py>, start: u64, stop: u64) -> PyResult<Bound<'py, PyBytes>> {
        self.copy(py, start..stop, Stamp::check_size)
    }
}

impl TokenFile {
    fn copy<'py>(
        &self,
        py: Python<'py>,
        tokens: Range<u64>,
        check: Check,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (bytes, wanted) = (self.bytes.bytes(check)?, self.bytes_of(tokens));
        PyBytes::new_with(py, wanted.len(), |copy| {
            copy.copy_from_slice(&bytes[wanted]);
            Ok(())
        })
    }

    fn bytes_of(&self, tokens: Range<u64>) -> Range<usize> {
        let byte = |token: u64| self.file.bytes().start + token as usize * self.file.dtype().size();
        byte(tokens.start)..byte(tokens.end)
    }
}

/// The documents of some files, numbered on from one file to the next.
#[pyclass(frozen, module = "rondel._native")]
pub struct Corpus {
    files: Vec<Part>,
    separator: Option<Separator>,
    /// Words: 0, and then each document's end among the tokens of all the files.
    bounds: cache::Bytes,
    /// Names all that the bounds depend on.
    #[pyo3(get)]
    key: String,
}

struct Part {
    tokens: Py<TokenFile>,
    mask: Option<Watched>,
    /// The tokens of the files before it.
    first: u64,
}

/// Words as the bytes that a cache takes.
struct Words(Vec<u64>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

#[pymethods]
impl Corpus {
    #[new]
    fn new(
        files: Vec<Bound<TokenFile>>,
        eos: Option<u64>,
        bos: Option<u64>,
        cache: Option<PathBuf>,
        py: Python,
    ) -> PyResult<Self> {
        let separator = eos.map(Separator::Eos).or(bos.map(Separator::Bos));
        let (mut parts, mut first, mut key) = (Vec::new(), 0, format!("bounds {separator:?}"));
        for tokens in files {
            let file = &tokens.get().file;
            let index = file.index().map(identity).transpose()?;
            let _ = write!(key, "\n{file:?} {} {index:?}", identity(file.path())?);
            let (mask, len) = (file.mask().map(Watched::new).transpose()?, file.tokens());
            parts.push(Part { tokens: tokens.unbind(), mask, first });
            first += len;
        }
        let find = || Ok(Arc::new(find_bounds(py, &parts, separator)?) as cache::Bytes);
        let bounds = cache.map_or_else(find, |folder| cache::kept(&folder, &key, find))?;
        Ok(Self { files: parts, separator, bounds, key })
    }

    fn __len__(&self) -> usize {
        self.bounds().len() - 1
    }

    /// Warnings about files in which the separator may be the wrong one.
    #[getter]
    fn doubts(&self) -> Vec<String> {
        let before = |token: u64| self.bounds().partition_point(|&bound| bound < token);
        let doubt = |part: &Part| {
            let file = &part.tokens.get().file;
            file.doubt(before(part.first + file.tokens()) - before(part.first), self.separator)
        };
        self.files.iter().filter_map(doubt).collect()
    }

    fn lengths<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        stop: usize,
    ) -> PyResult<Array<'py, i64>> {
        let array = empty(py, (stop - start) as u128)?;
        let pairs = self.bounds()[start..=stop].windows(2);
        for (length, pair) in array.readwrite().as_slice_mut()?.iter_mut().zip(pairs) {
            *length = (pair[1] - pair[0]) as i64;
        }
        Ok(array)
    }

    /// A document's file, and its start and stop there. An empty one between files is in the later.
    fn locate(&self, document: usize) -> (usize, u64, u64) {
        let [start, stop] = [document, document + 1].map(|bound| self.bounds()[bound]);
        let file = self.files.partition_point(|part| part.first <= start) - 1;
        (file, start - self.files[file].first, stop - self.files[file].first)
    }

    /// A document's tokens as they are stored.
    fn read<'py>(&self, py: Python<'py>, document: usize) -> PyResult<Bound<'py, PyBytes>> {
        let (file, start, stop) = self.locate(document);
        self.files[file].tokens.get().copy(py, start..stop, Stamp::check)
    }

    /// Writes pieces end to end, as tokens and as labels.
    fn fill(
        &self,
        pieces: Vec<(usize, u64, u64)>,
        mut tokens: PyReadwriteArray1<i64>,
        mut labels: PyReadwriteArray1<i64>,
    ) -> PyResult<()> {
        let (mut tokens, mut labels) = (tokens.as_slice_mut()?, labels.as_slice_mut()?);
        let place = |(document, start, stop)| {
            let (file, first, _) = self.locate(document);
            (file, first + start..first + stop)
        };
        let places: Vec<(usize, Range<u64>)> = pieces.into_iter().map(place).collect();
        // Checking a file takes a system call, so neighbours from one file share it.
        for neighbours in places.chunk_by(|a, b| a.0 == b.0) {
            let part = &self.files[neighbours[0].0];
            let file = part.tokens.get();
            let bytes = file.bytes.bytes(Stamp::check)?;
            let mask = part.mask.as_ref().map(|mask| mask.bytes(Stamp::check)).transpose()?;
            for (_, place) in neighbours {
                let len = (place.end - place.start) as usize;
                let [tokens, labels] = [&mut tokens, &mut labels]
                    .map(|row| row.split_off_mut(..len).expect("the pieces fit their row"));
                file.file.dtype().widen(&bytes[file.bytes_of(place.clone())], tokens);
                labels.copy_from_slice(tokens);
                if let Some(mask) = &mask {
                    let flags = labels.iter_mut().zip(&mask[place.start as usize..]);
                    flags.filter(|&(_, &flag)| flag == 0).for_each(|(label, _)| *label = IGNORED);
                }
            }
        }
        Ok(())
    }
}

impl Corpus {
    fn bounds(&self) -> &[u64] {
        bytemuck::cast_slice((*self.bounds).as_ref())
    }
}

fn find_bounds(py: Python, parts: &[Part], separator: Option<Separator>) -> PyResult<Words> {
    let mut bounds = vec![0];
    for part in parts {
        py.check_signals()?;
        let file = &part.tokens.get().file;
        let ends = py.detach(|| file.ends(separator, mapped::map, |_| {})).map_err(failed)?;
        memory::grow(&mut bounds, ends.len())?;
        bounds.extend(ends.iter().map(|end| part.first + end));
    }
    Ok(Words(bounds))
}

/// Differs after a file has been rewritten, even by a copy that keeps its size and its time.
fn identity(path: &Path) -> PyResult<String> {
    let status = std::fs::metadata(path).map_err(|error| mapped::failed(path, &error))?;
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (status.ctime(), status.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = status.created().ok();
    Ok(format!("{:?} {changed:?}", Stamp::of(&status)))
}
