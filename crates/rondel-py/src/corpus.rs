//! The files behind `rondel.Tokens` and `rondel.Documents`. Those check the numbers that they pass.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArrayMethods, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rondel::pack::Piece;
use rondel::tokens::{Dtype, Separator};
use rondel_host::{Documents, Source};

use crate::arguments::invalid;
use crate::errors::{pulse, raised};
use crate::results::{Array, empty};

/// One file of tokens.
#[pyclass(frozen, module = "rondel._native")]
pub struct TokenFile(Arc<rondel_host::TokenFile>);

#[pymethods]
impl TokenFile {
    /// All that some files, folders and patterns stand for.
    #[staticmethod]
    fn open_all(
        py: Python,
        base: PathBuf,
        paths: Vec<PathBuf>,
        dtype: Option<&str>,
    ) -> PyResult<Vec<Self>> {
        let dtype = dtype.map(parse).transpose()?;
        let files = py.detach(|| rondel_host::TokenFile::open_all(&base, &paths, dtype, &pulse));
        Ok(files.map_err(raised)?.into_iter().map(|file| Self(file.into())).collect())
    }

    /// A file that a pickle names.
    #[staticmethod]
    fn reopen(path: PathBuf, dtype: &str) -> PyResult<Self> {
        Ok(Self(rondel_host::TokenFile::reopen(&path, Some(parse(dtype)?)).map_err(raised)?.into()))
    }

    /// The sample of several files, from each one's own.
    #[staticmethod]
    fn sample_all(samples: Vec<String>) -> String {
        rondel_host::TokenFile::sample_all(samples.iter().map(String::as_str))
    }

    #[getter]
    fn path(&self) -> &OsStr {
        self.0.file().path().as_os_str()
    }

    #[getter]
    fn dtype(&self) -> String {
        self.0.file().dtype().code()
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.file().bytes().end
    }

    #[getter]
    fn tokens(&self) -> u64 {
        self.0.file().tokens()
    }

    #[getter]
    fn sample(&self) -> &str {
        self.0.sample()
    }

    #[getter]
    fn has_mask(&self) -> bool {
        self.0.file().mask().is_some()
    }

    /// Some tokens as they are stored.
    fn read<'py>(&self, py: Python<'py>, start: u64, stop: u64) -> PyResult<Bound<'py, PyBytes>> {
        copy(py, &self.0, start..stop)
    }
}

fn parse(code: &str) -> PyResult<Dtype> {
    Dtype::parse(code).ok_or_else(|| invalid(format!("dtype is {code}")))
}

fn copy<'py>(
    py: Python<'py>,
    file: &rondel_host::TokenFile,
    tokens: Range<u64>,
) -> PyResult<Bound<'py, PyBytes>> {
    let copy = |stored: &[u8]| {
        PyBytes::new_with(py, stored.len(), |copy| {
            copy.copy_from_slice(stored);
            Ok(())
        })
    };
    file.read(tokens, copy).map_err(raised)?
}

/// The documents of some files, numbered on from one file to the next.
#[pyclass(frozen, module = "rondel._native")]
pub struct Corpus(pub Arc<Documents>);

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
        let files = files.iter().map(|file| file.get().0.clone()).collect();
        let documents = py.detach(|| Documents::new(files, separator, cache.as_deref(), &pulse));
        Ok(Self(documents.map_err(raised)?.into()))
    }

    fn __len__(&self) -> usize {
        self.0.bounds().len() - 1
    }

    #[getter]
    fn files(&self) -> Vec<TokenFile> {
        self.0.files().iter().cloned().map(TokenFile).collect()
    }

    /// Its `eos` and its `bos`.
    #[getter]
    fn separators(&self) -> (Option<u64>, Option<u64>) {
        match self.0.separator() {
            Some(Separator::Eos(token)) => (Some(token), None),
            Some(Separator::Bos(token)) => (None, Some(token)),
            _ => (None, None),
        }
    }

    #[getter]
    fn digest(&self, py: Python) -> String {
        py.detach(|| self.0.digest())
    }

    #[getter]
    fn sample(&self) -> String {
        self.0.sample()
    }

    fn lengths<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        let array = empty(py, self.__len__() as u128)?;
        for (length, pair) in
            array.readwrite().as_slice_mut()?.iter_mut().zip(self.0.bounds().windows(2))
        {
            *length = (pair[1] - pair[0]) as i64;
        }
        Ok(array)
    }

    /// A document's file, and its start and stop there.
    fn locate(&self, document: u64) -> (&OsStr, u64, u64) {
        let (file, tokens) = self.0.locate(document);
        (file.file().path().as_os_str(), tokens.start, tokens.end)
    }

    /// A document's tokens as they are stored.
    fn read<'py>(&self, py: Python<'py>, document: u64) -> PyResult<Bound<'py, PyBytes>> {
        let (file, tokens) = self.0.locate(document);
        copy(py, file, tokens)
    }

    /// Writes pieces end to end, as tokens and as labels.
    fn fill(
        &self,
        pieces: Vec<(u64, u64, u64)>,
        mut tokens: PyReadwriteArray1<i64>,
        mut labels: PyReadwriteArray1<i64>,
    ) -> PyResult<()> {
        let pieces = pieces
            .into_iter()
            .map(|(document, start, stop)| Piece { document, tokens: start..stop });
        self.0
            .fill(&Vec::from_iter(pieces), tokens.as_slice_mut()?, labels.as_slice_mut()?)
            .map_err(raised)
    }
}
