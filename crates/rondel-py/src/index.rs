//! `rondel.bwt.Index`.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{self, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PySlice, PyString, PyType};
use rondel::bwt::ReadError;
use rondel::bwt::index::{self, Error, Record, Region};
use rondel_host::names::{Found, Names, Sequence, names_beside, samples_beside};

use crate::arguments::{Any, invalid, whole, wrong_type};
use crate::bwt::{raised, thread_count};
use crate::errors::unreadable;
use crate::memory;

/// The strings in an index of ropebwt (`.fmd`, `.fmr`, BRE), msbwt or SGA, gzipped or not.
///
/// It is a sequence of str, and iterating streams them, by default on every core. An `.fmd` whose
/// table would need more than `memory` bytes, or than is free, is read without one, many times more
/// slowly. `names` and `samples` are for `fetch`, and default to the files beside it: `.len.gz`,
/// and `.ssa` or `.ssa.gz`.
///
/// The file is mapped. If its size has changed, the next call raises `ValueError`. But cutting it
/// short during a call kills the process with a bus error, and rewriting it in place goes unnoticed.
#[pyclass(frozen, sequence, module = "rondel.bwt")]
pub struct Index {
    inner: index::Index,
    file: Arc<Opened>,
    threads: usize,
    memory: Option<u64>,
    names: Option<PathBuf>,
    samples: Option<PathBuf>,
    sequences: OnceLock<Found>,
}

/// The file that is mapped, even if its path has since been given to another.
struct Opened {
    file: File,
    path: PathBuf,
    size: u64,
}

impl Opened {
    fn check(&self) -> PyResult<()> {
        let (path, had, has) = (self.path.display(), self.size, self.file.metadata()?.len());
        (had == has)
            .then_some(())
            .ok_or_else(|| invalid(format!("{path} had {had} bytes, but now has {has}")))
    }
}

/// What an index was opened with.
type Arguments = (PathBuf, usize, Option<u64>, Option<PathBuf>, Option<PathBuf>);

fn failed(error: Error) -> PyErr {
    match error {
        Error::Memory(error) => raised(error),
        Error::NoString { .. } => PyIndexError::new_err(error.to_string()),
        _ => invalid(error),
    }
}

#[pymethods]
impl Index {
    #[new]
    #[pyo3(signature = (path, threads = None, memory = None, names = None, samples = None))]
    fn new(
        py: Python,
        path: PathBuf,
        threads: Option<&Any>,
        memory: Option<u64>,
        names: Option<PathBuf>,
        samples: Option<PathBuf>,
    ) -> PyResult<Self> {
        let threads = thread_count(threads)?;
        let file = File::open(&path).map_err(unreadable(&path))?;
        let size = file.metadata()?.len();
        #[expect(unsafe_code, reason = "a mapped index may be larger than memory")]
        // SAFETY: the documentation asks that the file does not change during a call, and each call
        // first checks that it is as long as the map.
        let inner =
            py.detach(|| unsafe { index::Index::map(&file) }).map_err(|error| match error {
                Error::Memory(error) => raised(error),
                Error::Io(ReadError(cause)) if cause.raw_os_error().is_some() => {
                    unreadable(&path)(io::Error::new(cause.kind(), cause))
                }
                error => invalid(format!("{}: {error}", path.display())),
            })?;
        Ok(Self {
            inner: inner
                .threads(threads)
                .memory(memory.or_else(rondel_host::memory::free).unwrap_or(u64::MAX)),
            file: Arc::new(Opened { file, path: path::absolute(path)?, size }),
            threads: threads.get(),
            memory,
            names: names.map(path::absolute).transpose()?,
            samples: samples.map(path::absolute).transpose()?,
            sequences: OnceLock::new(),
        })
    }

    /// 'fmd', 'fmr', 'bre', 'msbwt' or 'sga'.
    #[getter]
    fn format(&self) -> String {
        self.inner.format().to_string()
    }

    /// The length of the column: every base, and a marker for each string.
    #[getter]
    fn symbols(&self) -> u64 {
        self.inner.symbols()
    }

    fn __len__(&self) -> usize {
        self.inner.len() as usize
    }

    fn __getitem__<'py>(&self, string: &Any<'py>) -> PyResult<Any<'py>> {
        let py = string.py();
        if let Ok(slice) = string.cast::<PySlice>() {
            let slice = slice.indices(self.inner.len() as isize)?;
            let numbers =
                (0..slice.slicelength as isize).map(|at| (slice.start + at * slice.step) as u64);
            let ranges = memory::collect(numbers.map(|number| Ok(number..number + 1)), 32)?;
            return py.get_type::<PyList>().call1((self.stream(py, &ranges, false)?,));
        }
        let number = self.number(string, "an integer or a slice")?;
        self.file.check()?;
        let bases = py.detach(|| self.inner.get(number)).map_err(failed)?;
        Ok(PyString::from_bytes(py, &bases)?.into_any())
    }

    /// The bases of a string from `start` up to `stop`, counting from 0. `string` is a name or a
    /// number. A `stop` past the end is cut there. `reverse=True` gives the other strand.
    ///
    /// Each call reads the samples once. Without any, it walks the whole string.
    #[pyo3(signature = (string, start = None, stop = None, *, reverse = false))]
    fn fetch<'py>(
        &self,
        string: &Any<'py>,
        start: Option<&Any>,
        stop: Option<&Any>,
        reverse: bool,
    ) -> PyResult<Bound<'py, PyString>> {
        let py = string.py();
        self.file.check()?;
        let sequence = match string.extract::<&str>() {
            Ok(name) => {
                let found = self.sequences()?.get(name).map_err(invalid)?;
                found.ok_or_else(|| invalid(format!("no sequence is called {name:?}")))?
            }
            Err(_) => Sequence { string: self.number(string, "a name or an integer")?, len: None },
        };
        let start = start.map_or(Ok(0), |start| whole("start", start))?;
        let stop = stop.map_or(Ok(u64::MAX), |stop| whole("stop", stop))?;
        let mut region = Region::new(sequence.string, start..stop);
        region.reverse = reverse;
        PyString::from_bytes(py, &py.detach(|| self.read(region, sequence.len))?)
    }

    fn __iter__(&self, py: Python) -> PyResult<Strings> {
        self.strings(py, 0, None, false)
    }

    /// Streams the strings from `start` up to `stop`.
    ///
    /// `forward=True` keeps the even ones, and checks that the odd ones are
    /// their reverse complements.
    #[pyo3(signature = (start = 0, stop = None, *, forward = false))]
    fn strings(
        &self,
        py: Python,
        start: u64,
        stop: Option<u64>,
        forward: bool,
    ) -> PyResult<Strings> {
        self.stream(py, &[start..stop.unwrap_or(self.inner.len())], forward)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Arguments) {
        let (path, names, samples) =
            (self.file.path.clone(), self.names.clone(), self.samples.clone());
        (py.get_type::<Self>(), (path, self.threads, self.memory, names, samples))
    }

    fn __repr__(&self) -> String {
        format!("Index({:?})", self.file.path)
    }
}

impl Index {
    /// A negative number counts from the end.
    fn number(&self, string: &Any, expected: &str) -> PyResult<u64> {
        let len = self.inner.len();
        let number: i128 =
            string.extract().map_err(|_| wrong_type("the string's number", string, expected))?;
        u64::try_from(if number < 0 { number + i128::from(len) } else { number }).map_err(|_| {
            PyIndexError::new_err(format!("there is no string {number}; the index has {len}"))
        })
    }

    fn stream(&self, py: Python, numbers: &[Range<u64>], forward: bool) -> PyResult<Strings> {
        self.file.check()?;
        let strings = py.detach(|| {
            if forward { self.inner.forward_strings(numbers) } else { self.inner.strings(numbers) }
        });
        Ok(Strings { strings: Mutex::new(strings.map_err(failed)?), file: self.file.clone() })
    }

    fn sequences(&self) -> PyResult<&Found> {
        if let Some(sequences) = self.sequences.get() {
            return Ok(sequences);
        }
        let path = self.names.clone().or_else(|| names_beside(&self.file.path));
        let path =
            path.ok_or_else(|| invalid("the index has no names; pass names, or a number"))?;
        path.metadata().map_err(unreadable(&path))?;
        let (_, found) = Names::open(&path, &self.inner, None, &[])
            .map_err(|error| invalid(format!("{error:#}")))?;
        Ok(self.sequences.get_or_init(|| found))
    }

    /// `expected` is the string's length, if its name gave one.
    fn read(&self, region: Region, expected: Option<u64>) -> PyResult<Vec<u8>> {
        let path = self.samples.clone().or_else(|| samples_beside(&self.file.path));
        let open = |path: &PathBuf| File::open(path).map_err(unreadable(path));
        let mut samples = path.as_ref().map(open).transpose()?;
        let blame = |error| match (&error, &path) {
            (Error::Samples { .. }, Some(path)) => invalid(format!("{}: {error}", path.display())),
            _ => failed(error),
        };
        let (string, samples) = (region.string, samples.as_mut().map(|file| file as &mut dyn Read));
        let mut regions = self.inner.regions(&[region], samples).map_err(blame)?;
        Record::check_length(string, regions.length_of(string).unwrap_or_default(), expected)
            .map_err(invalid)?;
        let mut bases = Vec::new();
        while let Some(piece) = regions.next_piece().map_err(blame)? {
            memory::grow(&mut bases, piece.bases.len())?;
            bases.extend_from_slice(piece.bases);
        }
        Ok(bases)
    }
}

/// An iterator of str.
#[pyclass(frozen, module = "rondel.bwt")]
pub struct Strings {
    strings: Mutex<index::Strings>,
    file: Arc<Opened>,
}

#[pymethods]
impl Strings {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyString>>> {
        py.check_signals()?;
        self.file.check()?;
        let next = || {
            let (mut strings, mut bases) = (self.strings.lock().map_err(invalid)?, Vec::new());
            while let Some(piece) = strings.next_piece().map_err(failed)? {
                memory::grow(&mut bases, piece.bases.len())?;
                bases.extend_from_slice(piece.bases);
                if piece.last {
                    return Ok(Some(bases));
                }
            }
            PyResult::Ok(None)
        };
        py.detach(next)?.map(|bases| PyString::from_bytes(py, &bases)).transpose()
    }
}
