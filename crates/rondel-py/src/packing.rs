//! The rows behind `rondel.Packing`, which checks the numbers that it passes.

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use rondel::pack::{self, Method, Piece};
use rondel::run;

use crate::arguments::{Any, invalid};
use crate::errors::raised;
use crate::memory;
use crate::results::{Array, empty};

#[pyclass(frozen, module = "rondel._native")]
pub struct Packing(pub pack::Packing);

#[pymethods]
impl Packing {
    /// `lengths` is an array of 32 or 64 bits, or else `Parts`.
    #[new]
    fn new(lengths: &Any, length: u64, method: &str, long: Option<&str>) -> PyResult<Self> {
        let method = Method::named(method, long).map_err(invalid)?;
        let packing = if let Ok(parts) = lengths.cast::<Parts>() {
            pack::Packing::of_parts(parts.get().0.clone(), length, method)
        } else if let Ok(narrow) = lengths.cast::<PyArray1<u32>>() {
            pack(narrow, length, method)?
        } else {
            pack(lengths.cast::<PyArray1<u64>>()?, length, method)?
        };
        packing.map(Self).map_err(|error| raised(run::Error::from(error)))
    }

    #[getter]
    fn parts(&self) -> Option<Parts> {
        self.0.parts().cloned().map(Parts)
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

fn pack<T: Element + Copy + Into<u64>>(
    lengths: &Array<T>,
    length: u64,
    method: Method,
) -> PyResult<Result<pack::Packing, pack::Error>> {
    let (py, lengths) = (lengths.py(), lengths.readonly());
    let lengths = lengths.as_slice()?.iter().map(|&tokens| tokens.into());
    Ok(py.detach(|| pack::Packing::new(lengths, length, method)))
}

/// Parts of a source's documents.
#[pyclass(frozen, module = "rondel._native")]
pub struct Parts(pub pack::Parts);

#[pymethods]
impl Parts {
    #[new]
    fn new(documents: u64, pieces: PyReadonlyArray2<u64>) -> PyResult<Self> {
        let (triples, _) = pieces.as_slice()?.as_chunks();
        let piece =
            |&[document, start, stop]: &[u64; 3]| Ok(Piece { document, tokens: start..stop });
        let parts = pack::Parts::new(documents, memory::collect(triples.iter().map(piece), 0)?);
        parts.map(Self).ok_or_else(|| invalid("the pieces are out of order"))
    }

    #[getter]
    fn documents(&self) -> u64 {
        self.0.documents()
    }

    /// Each piece's document, start and stop.
    fn pieces<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let array = empty::<u64>(py, 3 * self.0.pieces().len() as u128)?;
        for (triple, piece) in
            array.readwrite().as_slice_mut()?.as_chunks_mut().0.iter_mut().zip(self.0.pieces())
        {
            *triple = [piece.document, piece.tokens.start, piece.tokens.end];
        }
        Ok(array.reshape([self.0.pieces().len(), 3])?.into_any())
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(u64, Any<'py>)> {
        Ok((self.0.documents(), self.pieces(py)?))
    }
}
