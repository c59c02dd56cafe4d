//! Rust's results as Python's: arrays, iterators and short descriptions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use rondel::Turn;

use crate::arguments::{Any, stretch, wrong_type};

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

    fn __next__(&self, py: Python) -> PyResult<Option<(usize, u64)>> {
        // A loop in C, such as `max(mix)`, would never look for Ctrl-C itself.
        py.check_signals()?;
        let turn = self.0.lock().ok().and_then(|mut turns| turns.next());
        Ok(turn.map(|turn| (turn.source, turn.position)))
    }
}

/// How many numbers of a list are shown.
pub const SHOWN: usize = 8;

/// The first few numbers, written as a dict if their names are more than their indices.
pub fn describe(py: Python, names: &[String], numbers: &[u64]) -> PyResult<String> {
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

/// Ends a description that leaves something out. Grain checks a checkpoint by the description
/// alone, so this must differ with the contents, and never change. It is 64-bit FNV-1a.
pub fn digest(names: &[String], numbers: impl Iterator<Item = u64>) -> String {
    let names = names.iter().flat_map(|name| name.bytes().chain([0xff]));
    let bytes = names.chain(numbers.flat_map(u64::to_le_bytes));
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!(" <digest {:016x}>", bytes.fold(0xcbf2_9ce4_8422_2325, step))
}

/// The digest of a list, if its description leaves some of it out.
pub fn digest_if_long(names: &[String], numbers: &[u64]) -> String {
    if numbers.len() > SHOWN { digest(names, numbers.iter().copied()) } else { String::new() }
}

/// Answers `name in order`.
pub fn contains(name: &Any, names: &[String]) -> PyResult<bool> {
    let wanted: &str = name.extract().map_err(|_| wrong_type("the name", name, "a str"))?;
    Ok(names.iter().any(|name| name == wanted))
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
