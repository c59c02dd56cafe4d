//! Python's integers and sequences as Rust's, with errors that name the argument.

use std::fmt::Display;

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyFrozenSet, PyIterator, PyMapping, PySet, PyString};

use crate::memory;

pub type Any<'py> = Bound<'py, PyAny>;

pub fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn wrong_type(what: impl Display, value: &Any, expected: &str) -> PyErr {
    let kind = value.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("{what} has the type {kind}; expected {expected}"))
}

/// An integer from 0 to 2⁶⁴ − 1. Any other integer is `out_of_range`.
#[inline]
fn ranged(what: impl Display, value: &Any, out_of_range: fn(String) -> PyErr) -> PyResult<u64> {
    value.extract().map_err(|error: PyErr| {
        if !error.is_instance_of::<PyOverflowError>(value.py()) {
            return wrong_type(what, value, "an integer");
        }
        let value = value.str().map_or("too long to show".into(), |value| value.to_string());
        out_of_range(format!("{what} is {value}; expected an integer from 0 to 2**64 - 1"))
    })
}

pub fn whole(what: impl Display, value: &Any) -> PyResult<u64> {
    ranged(what, value, PyValueError::new_err)
}

/// A length or a count of threads, which means no less if it is cut down to fit.
pub fn size(what: &str, value: &Any) -> PyResult<usize> {
    Ok(whole(what, value)?.try_into().unwrap_or(usize::MAX))
}

#[inline]
pub fn subscript(value: &Any) -> PyResult<u64> {
    ranged("the turn", value, PyIndexError::new_err)
}

/// The first turn of `start..stop`, and how many it has. `stop` may be 2⁶⁴.
pub fn stretch(start: &Any, stop: &Any) -> PyResult<(u64, u128)> {
    let start = whole("start", start)?;
    let stop: u128 = match stop.extract() {
        Ok(end) if end == 1u128 << 64 => end,
        _ => whole("stop", stop)?.into(),
    };
    let backwards = || invalid(format!("stop is {stop}; expected at least start, {start}"));
    Ok((start, stop.checked_sub(start.into()).ok_or_else(backwards)?))
}

/// The JSON in a str or bytes, if there is memory to load what it describes.
pub fn json<'a>(text: &'a Any) -> PyResult<&'a [u8]> {
    let json = match text.cast::<PyBytes>() {
        Ok(bytes) => bytes.as_bytes(),
        Err(_) => text
            .extract::<&str>()
            .map_err(|_| wrong_type("text", text, "a str or bytes"))?
            .as_bytes(),
    };
    memory::check(json.iter().filter(|&&byte| byte == b',').count(), 112)?;
    Ok(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
}

/// The items of a list, an array or any other iterable whose order means something.
pub fn items<'py>(what: &str, value: &Any<'py>) -> PyResult<Bound<'py, PyIterator>> {
    let refused = || wrong_type(what, value, "a list or an array of numbers");
    let text = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>();
    let unordered = value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>();
    if text || unordered || value.cast::<PyMapping>().is_ok() {
        return Err(refused());
    }
    if !value.hasattr("__array__")? {
        return value.try_iter().map_err(|_| refused());
    }
    let array = value.py().import("numpy")?.call_method1("asanyarray", (value,))?;
    match array.cast::<PyUntypedArray>()?.ndim() {
        1 => array.try_iter(),
        ndim => Err(invalid(format!("{what} has {ndim} dimensions; expected 1"))),
    }
}

pub fn wholes(what: &str, value: &Any) -> PyResult<Vec<u64>> {
    let item =
        |(index, item): (usize, PyResult<Any>)| whole(format_args!("{what}[{index}]"), &item?);
    memory::collect(items(what, value)?.enumerate().map(item), 0)
}
