//! The transform of contiguous unsigned arrays and of text. `rondel/bwt.py` converts the rest.
//!
//! Arrays are used without the GIL, so that module passes only ones that nothing else can change.

use std::num::NonZeroUsize;

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBytes, PyString};
use rondel::bwt::file::{self, File, Width};
use rondel::bwt::{self, Decoder, Error, Form, Symbol};

use crate::arguments::{Any, invalid, size};
use crate::memory;
use crate::results::Array;

#[derive(FromPyObject)]
pub enum Symbols<'py> {
    U8(Array<'py, u8>),
    U16(Array<'py, u16>),
    U32(Array<'py, u32>),
    U64(Array<'py, u64>),
}

/// Evaluates `$body` with `$symbols` as an array of its own width.
macro_rules! with_array {
    ($symbols:ident => $body:expr) => {
        with_array!($symbols => $body, U8 U16 U32 U64)
    };
    ($symbols:ident => $body:expr, $($width:ident)*) => {
        match $symbols {$(
            Symbols::$width($symbols) => $body,
        )*}
    };
}

pub fn raised(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => invalid(error),
    }
}

fn decoder(threads: Option<&Any>) -> PyResult<Decoder> {
    Ok(Decoder::new().threads(thread_count(threads)?))
}

pub fn thread_count(threads: Option<&Any>) -> PyResult<NonZeroUsize> {
    Ok(match threads {
        Some(threads) => NonZeroUsize::new(size("threads", threads)?)
            .ok_or_else(|| invalid("threads is 0; expected at least 1, or None for every core"))?,
        None => std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
    })
}

fn narrow<S: TryFrom<u64>>(marker: u64) -> PyResult<S> {
    marker.try_into().map_err(|_| invalid(format!("the marker, {marker}, does not fit the array")))
}

fn invert<S: Symbol>(
    py: Python,
    data: &mut [S],
    form: Form<S>,
    threads: Option<&Any>,
) -> PyResult<()> {
    let mut decoder = decoder(threads)?;
    py.detach(move || decoder.decode_in_place(data, form)).map_err(raised)
}

#[pyfunction]
pub fn encode<'py>(py: Python<'py>, text: Symbols, cyclic: bool) -> PyResult<(Any<'py>, usize)> {
    with_array!(text => {
        let text = text.try_readonly()?;
        let text = text.as_slice()?;
        let encode = if cyclic { bwt::encode_cyclic } else { bwt::encode };
        let (column, index) = py.detach(|| encode(text)).map_err(raised)?;
        Ok((column.into_pyarray(py).into_any(), index))
    })
}

#[pyfunction]
pub fn decode(
    py: Python,
    data: Symbols,
    index: &Any,
    cyclic: bool,
    threads: Option<&Any>,
) -> PyResult<()> {
    let index = size("index", index)?;
    with_array!(data => {
        let form = if cyclic { Form::Cyclic(index) } else { Form::Indexed(index) };
        invert(py, data.try_readwrite()?.as_slice_mut()?, form, threads)
    })
}

#[pyfunction]
pub fn encode_marked<'py>(py: Python<'py>, text: Symbols, marker: u64) -> PyResult<Any<'py>> {
    with_array!(text => {
        let text = text.try_readonly()?;
        let text = text.as_slice()?;
        let marker = narrow(marker)?;
        let column = py.detach(|| bwt::encode_marked(text, marker)).map_err(raised)?;
        Ok(column.into_pyarray(py).into_any())
    })
}

#[pyfunction]
pub fn decode_marked(
    py: Python,
    data: Symbols,
    marker: u64,
    threads: Option<&Any>,
) -> PyResult<()> {
    with_array!(data => invert(py, data.try_readwrite()?.as_slice_mut()?, Form::Marked(narrow(marker)?), threads))
}

/// The file of a text, which is given as its little-endian bytes.
#[pyfunction]
pub fn dumps<'py>(
    py: Python<'py>,
    text: &[u8],
    width: usize,
    cyclic: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let width = [Width::U8, Width::U16].into_iter().find(|&known| known as usize == width);
    let encode = || {
        Ok(File::encode(
            file::Symbols::read(text, width.unwrap_or(Width::U32), text.len() as u64)?,
            cyclic,
        )?)
    };
    let file = py.detach(encode).map_err(unreadable)?;
    PyBytes::new_with(py, 32 + text.len(), |bytes| Ok(file.write(bytes)?))
}

/// The text of a file as little-endian bytes, and the size of its symbols.
#[pyfunction]
pub fn loads<'py>(
    py: Python<'py>,
    data: &[u8],
    threads: Option<&Any>,
) -> PyResult<(Bound<'py, PyBytes>, usize)> {
    let mut decoder = decoder(threads)?;
    let text = py
        .detach(move || File::read(data, data.len() as u64)?.decode(&mut decoder))
        .map_err(unreadable)?;
    let copy = |bytes: &mut [u8]| {
        bytes.copy_from_slice(text.bytes());
        Ok(())
    };
    Ok((PyBytes::new_with(py, text.bytes().len(), copy)?, text.width() as usize))
}

fn unreadable(error: file::Error) -> PyErr {
    match error {
        file::Error::Transform(error) => raised(error),
        error => invalid(error),
    }
}

/// A marker and an order of characters: those listed, or DNA's, or by code point.
#[pyclass(frozen, module = "rondel._native")]
pub struct Alphabet {
    order: bwt::Alphabet,
    /// Whether the caller named no order, and so may not know that there are others.
    is_default: bool,
}

#[pymethods]
impl Alphabet {
    #[new]
    fn new(marker: char, listed: Option<&str>, dna: bool, by_code_point: bool) -> PyResult<Self> {
        let order = match (listed, dna, by_code_point) {
            (_, false, false) => bwt::Alphabet::new(marker, listed).map_err(raised)?,
            (None, true, false) => bwt::Alphabet::dna(marker),
            (None, false, true) => bwt::Alphabet::by_code_point(marker),
            _ => {
                return Err(invalid(
                    "several orders are given; expected one of alphabet, dna and by_code_point",
                ));
            }
        };
        Ok(Self { order, is_default: listed.is_none() && !dna && !by_code_point })
    }

    fn encode<'py>(&self, strings: &Any<'py>) -> PyResult<Text<'py>> {
        let py = strings.py();
        let strings =
            memory::collect(strings.try_iter()?.map(|item| item?.extract::<PyBackedStr>()), 0)?;
        text(py, py.detach(|| self.order.encode(&strings)))
    }

    fn encode_cyclic<'py>(&self, py: Python<'py>, string: &str) -> PyResult<(Text<'py>, usize)> {
        let (column, index) = py.detach(|| self.order.encode_cyclic(string)).map_err(raised)?;
        Ok((text(py, Ok(column))?, index))
    }

    /// The strings of a column with their markers, or with an index the cyclic text.
    fn decode<'py>(
        &self,
        py: Python<'py>,
        column: &str,
        index: Option<&Any>,
        threads: Option<&Any>,
    ) -> PyResult<Text<'py>> {
        let (mut decoder, index) =
            (decoder(threads)?, index.map(|index| size("index", index)).transpose()?);
        let decode = move || match index {
            Some(index) => self.order.decode_cyclic(column, index, &mut decoder),
            None => self.order.decode(column, &mut decoder),
        };
        match py.detach(decode) {
            Err(error @ Error::ShortCycle { .. }) if self.is_default && index.is_none() => {
                let hint = "if it was sorted another way, pass dna, by_code_point or alphabet";
                Err(invalid(format!("{error}; {hint}")))
            }
            decoded => text(py, decoded),
        }
    }
}

type Text<'py> = Bound<'py, PyString>;

/// Unlike returning a `String`, this raises if Python has no memory for the copy.
fn text(py: Python, result: Result<String, Error>) -> PyResult<Text> {
    PyString::from_bytes(py, result.map_err(raised)?.as_bytes())
}
