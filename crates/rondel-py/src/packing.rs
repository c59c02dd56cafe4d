//! The rows behind `rondel.Packing`, which checks the numbers that it passes.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use rondel::pack::{self, Error, Long, Method, Piece};

use crate::arguments::{Any, invalid};
use crate::results::{Array, empty};
use crate::{cache, memory};

#[pyclass(frozen, module = "rondel._native")]
pub struct Packing(pack::Packing);

impl AsRef<[u8]> for Packing {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

#[pymethods]
impl Packing {
    /// `lengths` is called for an array of 32 or 64 bits, unless the cache, a folder and a key for
    /// those lengths, has the packing.
    #[new]
    fn new(
        lengths: &Any,
        length: u64,
        method: &str,
        long: &str,
        cache: Option<(PathBuf, String)>,
    ) -> PyResult<Self> {
        let method = parse(method, long)?;
        let pack = || {
            let lengths = lengths.call0()?;
            match lengths.cast::<PyArray1<u32>>() {
                Ok(narrow) => pack(narrow, length, method),
                Err(_) => pack(lengths.cast::<PyArray1<u64>>()?, length, method),
            }
        };
        let Some((folder, key)) = cache else { return pack() };
        let key = format!("packing {length} {method:?} {key}");
        let bytes = cache::kept(&folder, &key, || Ok(Arc::new(pack()?)))?;
        pack::Packing::from_bytes(bytes).map_or_else(pack, |packing| Ok(Self(packing)))
    }

    fn __len__(&self) -> usize {
        self.0.len() as usize
    }

    #[getter]
    fn documents(&self) -> u64 {
        self.0.documents()
    }

    #[getter]
    fn tokens(&self) -> u64 {
        self.0.tokens()
    }

    #[getter]
    fn padding(&self) -> u64 {
        self.0.padding()
    }

    fn row(&self, row: u64) -> Vec<(u64, u64, u64)> {
        let pieces = self.0.row(row).into_iter().flatten();
        pieces.map(|Piece { document, tokens }| (document, tokens.start, tokens.end)).collect()
    }

    fn rows_of(&self, document: u64) -> PyResult<Vec<u64>> {
        let Some(rows) = self.0.rows_of(document) else { return Ok(Vec::new()) };
        // Each becomes a Python integer too.
        memory::check(rows.size_hint().0, 48)?;
        Ok(rows.collect())
    }

    /// Each document's tokens in rows.
    fn kept<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u64>> {
        let array = empty(py, self.0.documents().into())?;
        let mut kept = array.readwrite();
        kept.as_slice_mut()?.fill(0);
        self.0.count_kept(kept.as_slice_mut()?);
        Ok(array)
    }
}

fn parse(method: &str, long: &str) -> PyResult<Method> {
    let long = match long {
        "split" => Long::Split,
        "truncate" => Long::Truncate,
        "drop" => Long::Drop,
        _ => Err(invalid(format!("long is {long:?}; expected 'split', 'truncate' or 'drop'")))?,
    };
    match method {
        "best-fit" => Ok(Method::BestFit(long)),
        "concatenate" => Ok(Method::Concatenate),
        _ => Err(invalid(format!("method is {method:?}; expected 'best-fit' or 'concatenate'"))),
    }
}

fn pack<T: Element + Copy + Into<u64>>(
    lengths: &Array<T>,
    length: u64,
    method: Method,
) -> PyResult<Packing> {
    let (py, lengths) = (lengths.py(), lengths.readonly());
    let lengths = lengths.as_slice()?.iter().map(|&tokens| tokens.into());
    py.detach(|| pack::Packing::new(lengths, length, method)).map(Packing).map_err(|error| {
        match error {
            Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            _ => invalid(error),
        }
    })
}
