//! The rows behind `rondel.Packed`, and the recipes that make them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rondel::digest;
use rondel::pack::Method;
use rondel::run::{Holdout, Identity, Layout, Selection};
use rondel_host::{Error, Given, Opened, Origin, Settings, Source, Stage};

use crate::arguments::{Any, invalid};
use crate::corpus::Corpus;
use crate::errors::{pulse, raised};
use crate::memory;
use crate::packing::{Packing, Parts};
use crate::plan::Plan;
use crate::run::{Known, Skips};

/// Documents that Python reads: see `Sequences` in `_sources.py`.
struct Listed {
    reader: Py<PyAny>,
    bounds: Vec<u64>,
    sample: String,
    has_masks: bool,
}

impl Source for Listed {
    fn bounds(&self) -> &[u64] {
        &self.bounds
    }

    fn sample(&self) -> String {
        self.sample.clone()
    }

    fn has_masks(&self) -> bool {
        self.has_masks
    }

    fn is_masked(&self, document: u64) -> Result<bool, Error> {
        let ask =
            |py: Python| self.reader.call_method1(py, "is_masked", (document,))?.is_truthy(py);
        Python::attach(ask).map_err(|error| Error::Foreign(error.into()))
    }
}

fn source_of(reader: &Any) -> PyResult<Arc<dyn Source>> {
    if let Ok(corpus) = reader.cast::<Corpus>() {
        return Ok(corpus.get().0.clone());
    }
    let lengths: PyReadonlyArray1<i64> = reader.getattr("lengths")?.extract()?;
    let (lengths, mut end) = (lengths.as_slice()?, 0);
    memory::check(lengths.len(), size_of::<u64>())?;
    let bounds = [0].iter().chain(lengths).map(|&tokens| {
        end += tokens as u64;
        end
    });
    Ok(Arc::new(Listed {
        reader: reader.clone().unbind(),
        bounds: bounds.collect(),
        sample: reader.getattr("sample")?.extract()?,
        has_masks: reader.getattr("has_masks")?.is_truthy()?,
    }))
}

/// The documents that go into the sample of a source with no files.
#[pyfunction]
pub fn sampled(documents: u64) -> Vec<u64> {
    digest::sampled(documents).collect()
}

/// That sample, from their tokens.
#[pyfunction]
pub fn sample_of(tokens: &[u8]) -> String {
    digest::short([tokens])
}

/// How many of so many documents a holdout is.
#[pyfunction]
pub fn held_out(holdout: &str, documents: u64) -> PyResult<u64> {
    holdout.parse().and_then(|holdout: Holdout| holdout.of(documents)).map_err(raised)
}

#[pyclass(frozen, module = "rondel._native")]
pub struct Rows(rondel_host::Rows);

#[pymethods]
impl Rows {
    /// It packs some `Parts`, or else all but a number of documents, or with `is_held_out` just those.
    #[new]
    #[expect(clippy::too_many_arguments, reason = "Python's keywords")]
    fn new(
        reader: &Any,
        length: u64,
        method: &str,
        long: Option<&str>,
        pad: i64,
        cache: Option<PathBuf>,
        selection: &Any,
        is_held_out: bool,
    ) -> PyResult<Self> {
        let selection = match selection.cast::<Parts>() {
            Ok(parts) => Selection::Parts(parts.get().0.clone()),
            Err(_) if is_held_out => Selection::HeldOut(selection.extract()?),
            Err(_) => Selection::Training(selection.extract()?),
        };
        let layout = Layout {
            length,
            method: Method::named(method, long).map_err(invalid)?,
            pad,
            selection,
        };
        let (source, settings) = (source_of(reader)?, Settings { has_long: long.is_some(), cache });
        reader
            .py()
            .detach(|| rondel_host::Rows::new(source, layout, settings))
            .map(Self)
            .map_err(raised)
    }

    fn held_out(&self, py: Python, documents: u64) -> PyResult<Self> {
        py.detach(|| self.0.held_out(documents)).map(Self).map_err(raised)
    }

    #[getter]
    fn packing(&self) -> Packing {
        Packing(self.0.packing.clone())
    }

    /// The length, the method, and what it does with a long document.
    #[getter]
    fn rule(&self) -> (u64, &str, &str) {
        let (method, long) = self.0.layout.method.names();
        (self.0.layout.length, method, long)
    }

    #[getter]
    fn pad(&self) -> i64 {
        self.0.layout.pad
    }

    #[getter]
    fn cache(&self) -> Option<&std::ffi::OsStr> {
        self.0.settings.cache.as_ref().map(|folder| folder.as_os_str())
    }

    fn identity(&self, py: Python) -> Known {
        let Identity { digest, sample, aliases } = py.detach(|| self.0.identity());
        (digest, sample, aliases)
    }
}

/// A source of a recipe: its rows, the documents that it holds out, its files, whether it isolates
/// pieces, and its exclusions.
type Said = (Rows, u64, Option<Corpus>, bool, Vec<u64>);

/// A recipe's plan, its skips and its sources. `readers` has the data for those with no files.
#[pyfunction]
pub fn open_recipe(
    py: Python,
    text: &[u8],
    name: Option<String>,
    folder: PathBuf,
    readers: HashMap<String, Any>,
) -> PyResult<(Plan, Skips, Vec<Said>)> {
    let given = readers.into_iter().map(|(name, reader)| Ok((name, source_of(&reader)?)));
    let (given, origin) = (given.collect::<PyResult<Given>>()?, Origin { name, folder });
    let Stage { recipe, sources, run } =
        py.detach(|| Stage::open(text, &origin, &given, &pulse)).map_err(raised)?;
    let sources =
        sources.into_iter().zip(recipe.sources).map(|(Opened { rows, held, files }, said)| {
            (Rows(rows), held, files.map(Corpus), said.isolate, said.exclude)
        });
    Ok((Plan(run.plan().clone()), Skips(run.skips().clone()), sources.collect()))
}
