//! The transform of contiguous unsigned arrays and of text. `rondel/bwt.py` converts the rest.

use std::num::NonZeroUsize;

use numpy::{Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rondel::bwt::{self, Alphabet, Decoder, Error, Form, Symbol};

use crate::arguments::{Any, invalid, size};
use crate::results::empty;

#[derive(FromPyObject)]
pub enum Symbols<'py> {
    U8(PyReadonlyArray1<'py, u8>),
    U16(PyReadonlyArray1<'py, u16>),
    U32(PyReadonlyArray1<'py, u32>),
    U64(PyReadonlyArray1<'py, u64>),
}

/// Evaluates `$body` with `$symbols` as a slice of its own width.
macro_rules! with_slice {
    ($symbols:ident => $body:expr) => {
        with_slice!($symbols => $body, U8 U16 U32 U64)
    };
    ($symbols:ident => $body:expr, $($width:ident)*) => {
        match $symbols {$(
            Symbols::$width(array) => {
                let $symbols = array.as_slice()?;
                $body
            }
        )*}
    };
}

fn raised(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => invalid(error),
    }
}

fn decoder(threads: Option<&Any>) -> PyResult<Decoder> {
    let threads = match threads {
        Some(threads) => NonZeroUsize::new(size("threads", threads)?)
            .ok_or_else(|| invalid("threads is 0; expected at least 1, or None for every core"))?,
        None => std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
    };
    Ok(Decoder::new().threads(threads))
}

fn narrow<S: TryFrom<u64>>(marker: u64) -> PyResult<S> {
    marker.try_into().map_err(|_| invalid(format!("the marker, {marker}, does not fit the array")))
}

fn inverse<'py, S: Symbol + Element>(
    py: Python<'py>,
    column: &[S],
    form: Form<S>,
    threads: Option<&Any>,
) -> PyResult<Any<'py>> {
    let (mut decoder, array) = (decoder(threads)?, empty::<S>(py, column.len() as u128)?);
    let mut text = array.readwrite();
    let text = text.as_slice_mut()?;
    py.detach(move || decoder.decode(column, form, text)).map_err(raised)?;
    Ok(array.into_any())
}

#[pyfunction]
pub fn encode<'py>(py: Python<'py>, text: Symbols, cyclic: bool) -> PyResult<(Any<'py>, usize)> {
    with_slice!(text => {
        let encode = if cyclic { bwt::encode_cyclic } else { bwt::encode };
        let (column, index) = py.detach(|| encode(text)).map_err(raised)?;
        Ok((column.into_pyarray(py).into_any(), index))
    })
}

#[pyfunction]
pub fn decode<'py>(
    py: Python<'py>,
    column: Symbols,
    index: &Any,
    cyclic: bool,
    threads: Option<&Any>,
) -> PyResult<Any<'py>> {
    let index = size("index", index)?;
    with_slice!(column => {
        inverse(py, column, if cyclic { Form::Cyclic(index) } else { Form::Indexed(index) }, threads)
    })
}

#[pyfunction]
pub fn encode_marked<'py>(py: Python<'py>, text: Symbols, marker: u64) -> PyResult<Any<'py>> {
    with_slice!(text => {
        let marker = narrow(marker)?;
        let column = py.detach(|| bwt::encode_marked(text, marker)).map_err(raised)?;
        Ok(column.into_pyarray(py).into_any())
    })
}

#[pyfunction]
pub fn decode_marked<'py>(
    py: Python<'py>,
    column: Symbols,
    marker: u64,
    threads: Option<&Any>,
) -> PyResult<Any<'py>> {
    with_slice!(column => inverse(py, column, Form::Marked(narrow(marker)?), threads))
}

#[pyfunction]
pub fn encode_text(
    py: Python,
    strings: Vec<PyBackedStr>,
    marker: char,
    alphabet: Option<&str>,
) -> PyResult<String> {
    py.detach(|| Alphabet::new(marker, alphabet)?.encode(&strings)).map_err(raised)
}

#[pyfunction]
pub fn decode_text(
    py: Python,
    column: &str,
    marker: char,
    alphabet: Option<&str>,
    threads: Option<&Any>,
) -> PyResult<String> {
    let mut decoder = decoder(threads)?;
    py.detach(move || Alphabet::new(marker, alphabet)?.decode(column, &mut decoder)).map_err(raised)
}
