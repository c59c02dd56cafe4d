//! Rust's results as Python's: arrays, iterators and short descriptions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use rondel::Turn;

use crate::arguments::{Any, stretch};

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;
pub type Batch<'py> = (Array<'py, u32>, Array<'py, u64>);

/// An array to be filled. NumPy asks for huge pages, and raises if memory runs out.
pub fn empty<T: Element>(py: Python, len: u128) -> PyResult<Array<T>> {
    if len * size_of::<T>() as u128 > isize::MAX as u128 {
        return Err(PyMemoryError::new_err(format!("cannot allocate an array of {len} items")));
    }
    Ok(py.import("numpy")?.call_method1("empty", (len, T::get_dtype(py)))?.cast_into()?)
}

/// The sources and positions of the turns `start..stop`, which `fill` writes without the GIL.
pub fn batch<'py>(
    start: &Any<'py>,
    stop: &Any,
    fill: impl FnOnce(u64, &mut [u32], &mut [u64]) -> PyResult<()> + Send,
) -> PyResult<Batch<'py>> {
    let (py, (start, len)) = (start.py(), stretch(start, stop)?);
    let arrays = (empty(py, len)?, empty(py, len)?);
    let (mut sources, mut positions) = (arrays.0.readwrite(), arrays.1.readwrite());
    let (sources, positions) = (sources.as_slice_mut()?, positions.as_slice_mut()?);
    py.detach(|| fill(start, sources, positions))?;
    Ok(arrays)
}

/// An endless iterator of `(source, position)`.
#[pyclass(frozen, module = "rondel")]
pub struct Turns(Mutex<Box<dyn Iterator<Item = Turn> + Send>>);

impl Turns {
    pub fn new(turns: impl Iterator<Item = Turn> + Send + 'static) -> Self {
        Self(Mutex::new(Box::new(turns)))
    }
}

#[pymethods]
impl Turns {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self) -> Option<(usize, u64)> {
        self.0.lock().ok()?.next().map(|turn| (turn.source, turn.position))
    }
}

/// The first few numbers, written as a dict if their names are more than their indices.
pub fn describe(py: Python, names: &[String], numbers: &[u64]) -> PyResult<String> {
    const SHOWN: usize = 8;
    let named = names.iter().take(SHOWN).zip(0..).any(|(name, index)| *name != format!("{index}"));
    let mut parts = Vec::new();
    for (index, number) in numbers.iter().enumerate().take(SHOWN) {
        parts.push(match named {
            true => format!("{}: {number}", PyString::new(py, &names[index]).repr()?),
            false => number.to_string(),
        });
    }
    parts.extend((numbers.len() > SHOWN).then(|| format!("... {} more", numbers.len() - SHOWN)));
    Ok(if named { format!("{{{}}}", parts.join(", ")) } else { format!("[{}]", parts.join(", ")) })
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
