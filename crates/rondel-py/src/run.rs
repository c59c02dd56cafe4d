//! What a `rondel.MixedDataset` skips, leaves unread, and saves.

use pyo3::prelude::*;
use rondel::run::{self, Identity, Source, State};

use crate::arguments::invalid;
use crate::errors::raised;
use crate::packing::{Packing, Parts};
use crate::plan::Plan;

/// A source's digest, its sample, and other digests of the same rows.
pub type Known = (Option<String>, Option<String>, Vec<String>);

fn identities(known: Vec<Known>) -> Vec<Identity> {
    known
        .into_iter()
        .map(|(digest, sample, aliases)| Identity { digest, sample, aliases })
        .collect()
}

#[pyclass(frozen, module = "rondel._native")]
pub struct Skips(pub run::Skips);

#[pymethods]
impl Skips {
    #[new]
    fn new(ranges: Vec<(u64, u64)>) -> PyResult<Self> {
        run::Skips::new(ranges.into_iter().map(|(start, stop)| start..stop))
            .map(Self)
            .map_err(raised)
    }

    #[getter]
    fn ranges(&self) -> Vec<(u64, u64)> {
        self.0.ranges().iter().map(|turns| (turns.start, turns.end)).collect()
    }

    fn __contains__(&self, turn: u64) -> bool {
        self.0.contains(turn)
    }

    fn kept_before(&self, turn: u64) -> u64 {
        self.0.kept_before(turn)
    }

    fn nth_kept(&self, kept: u64) -> PyResult<u64> {
        self.0.nth_kept(kept).ok_or_else(|| invalid("there is no such turn"))
    }

    fn __getnewargs__(&self) -> (Vec<(u64, u64)>,) {
        (self.ranges(),)
    }
}

#[pyclass(frozen, module = "rondel._native")]
pub struct Run(run::Run);

#[pymethods]
impl Run {
    /// Each source that is packed comes with its excluded documents.
    #[new]
    fn new(
        plan: &Plan,
        skips: &Skips,
        sources: Vec<Option<(Bound<Packing>, Vec<u64>)>>,
    ) -> PyResult<Self> {
        let source = |(packing, excluded): (Bound<Packing>, _)| Source {
            packing: packing.get().0.clone(),
            excluded,
        };
        let sources = sources.into_iter().map(|packed| packed.map(source)).collect();
        run::Run::new(plan.0.clone(), skips.0.clone(), sources).map(Self).map_err(raised)
    }

    fn turns_of(&self, source: usize, document: u64) -> PyResult<Vec<u64>> {
        self.0.turns_of(source, document).map_err(raised)
    }

    fn counts(&self, turns: u64) -> PyResult<Vec<u64>> {
        self.0.counts(turns).map_err(raised)
    }

    fn trained(&self, turns: u64) -> PyResult<Vec<Option<u128>>> {
        self.0.trained(turns).map_err(raised)
    }

    fn unread(&self, py: Python, source: usize, turns: u64) -> PyResult<Parts> {
        py.detach(|| self.0.unread(source, turns)).map(Parts).map_err(raised)
    }

    /// The state at turn 0, as JSON.
    fn state(&self, known: Vec<Known>) -> PyResult<String> {
        let (plan, skips) = (self.0.plan().clone(), self.0.skips().clone());
        State { plan, turn: 0, skips, identities: identities(known) }.to_json().map_err(invalid)
    }

    fn check_resumes(&self, known: Vec<Known>, json: &str) -> PyResult<()> {
        let state = State::from_json(json)
            .map_err(|error| invalid(format!("cannot load the state: {error}")))?;
        self.0.check_resumes(&identities(known), &state).map_err(raised)
    }
}
