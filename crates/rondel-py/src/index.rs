//! `rondel.bwt.Index`.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::exceptions::{PyIndexError, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PySlice, PyString, PyType};
use rondel::bwt::index::{self, Error};

use crate::arguments::{Any, invalid, wrong_type};
use crate::bwt::{raised, thread_count};

/// The strings in an index of ropebwt (`.fmd`, `.fmr`, BRE), msbwt or SGA, gzipped or not.
///
/// It is a sequence of str, and iterating streams them, by default on every core. The file is
/// mapped, so it must not change while it is open. An `.fmd` whose table would need more than
/// `memory` bytes is read without one, many times more slowly.
#[pyclass(frozen, sequence, module = "rondel.bwt")]
pub struct Index {
    inner: index::Index,
    /// What it was opened with.
    arguments: (PathBuf, usize, Option<u64>),
}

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
    #[pyo3(signature = (path, threads = None, memory = None))]
    fn new(
        py: Python,
        path: PathBuf,
        threads: Option<&Any>,
        memory: Option<u64>,
    ) -> PyResult<Self> {
        let (threads, named) = (thread_count(threads)?, |error: &dyn ToString| {
            format!("{}: {}", path.display(), error.to_string())
        });
        let file = std::fs::File::open(&path)
            .map_err(|error| std::io::Error::new(error.kind(), named(&error)))?;
        #[expect(unsafe_code, reason = "a mapped index may be larger than memory")]
        // SAFETY: the documentation asks that the file does not change while it is open.
        let inner =
            py.detach(|| unsafe { index::Index::map(&file) }).map_err(|error| match error {
                Error::Memory(error) => raised(error),
                error => invalid(named(&error)),
            })?;
        let inner = inner.threads(threads).memory(memory.unwrap_or(u64::MAX));
        Ok(Self { inner, arguments: (std::path::absolute(&path)?, threads.get(), memory) })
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
        let (py, len) = (string.py(), self.inner.len());
        if let Ok(slice) = string.cast::<PySlice>() {
            let slice = slice.indices(len as isize)?;
            let numbers =
                (0..slice.slicelength as isize).map(|at| (slice.start + at * slice.step) as u64);
            let ranges = crate::memory::collect(numbers.map(|number| Ok(number..number + 1)), 32)?;
            return py.get_type::<PyList>().call1((self.stream(py, &ranges, false)?,));
        }
        let number: i128 = string
            .extract()
            .map_err(|_| wrong_type("the string's number", string, "an integer or a slice"))?;
        let number = u64::try_from(if number < 0 { number + i128::from(len) } else { number })
            .map_err(|_| {
                PyIndexError::new_err(format!("there is no string {number}; the index has {len}"))
            })?;
        Ok(PyString::from_bytes(py, &py.detach(|| self.inner.get(number)).map_err(failed)?)?
            .into_any())
    }

    fn __iter__(&self, py: Python) -> PyResult<Strings> {
        self.strings(py, 0, None, false)
    }

    /// Streams the strings from `start` up to `stop`.
    ///
    /// `forward=True` keeps the even ones, after checking in a few pairs that the odd ones are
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

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (PathBuf, usize, Option<u64>)) {
        (py.get_type::<Self>(), self.arguments.clone())
    }

    fn __repr__(&self) -> String {
        format!("Index({:?})", self.arguments.0)
    }
}

impl Index {
    fn stream(&self, py: Python, numbers: &[Range<u64>], forward: bool) -> PyResult<Strings> {
        let strings = py.detach(|| {
            if forward { self.inner.forward_strings(numbers) } else { self.inner.strings(numbers) }
        });
        Ok(Strings(Mutex::new(strings.map_err(failed)?)))
    }
}

/// An iterator of str.
#[pyclass(frozen, module = "rondel.bwt")]
pub struct Strings(Mutex<index::Strings>);

#[pymethods]
impl Strings {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyString>>> {
        py.check_signals()?;
        let next = || {
            let (mut strings, mut bases) = (self.0.lock().map_err(invalid)?, Vec::new());
            while let Some(piece) = strings.next_piece().map_err(failed)? {
                bases
                    .try_reserve(piece.bases.len())
                    .map_err(|_| PyMemoryError::new_err("out of memory"))?;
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
