//! `rondel.Schedule`.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use rondel::Rule;

use crate::arguments::{Any, invalid, subscript, whole};
use crate::memory;
use crate::results::{Array, Batch, Turns, batch, contains, describe, digest_if_long, hash};
use crate::shares::Shares;

/// The most bytes for each source that a query needs while it runs.
const QUERY_BYTES: usize = 160;

/// An endless order of turns among sources of different speeds or weights.
///
/// Make one with `from_periods` or `from_weights`. `schedule[turn]` is `(source, position)`:
/// the source's index, and how many turns it took before. Any turn below 2**64 costs O(k)
/// for k sources. Sources that are due at the same time go in index order.
#[pyclass(frozen, eq, mapping, module = "rondel")]
#[derive(PartialEq)]
pub struct Schedule {
    inner: rondel::Schedule,
    // What it takes to make the same schedule again.
    constructor: &'static str,
    names: Vec<String>,
    paces: Vec<u64>,
    rule: Rule,
}

impl Schedule {
    fn new(
        constructor: &'static str,
        (inner, paces): (rondel::Schedule, Vec<u64>),
        shares: Shares,
        rule: &str,
    ) -> PyResult<Self> {
        let rule: Rule = rule.parse().map_err(invalid)?;
        Ok(Self {
            inner: inner.with_rule(rule),
            constructor,
            names: shares.into_names()?,
            paces,
            rule,
        })
    }

    /// Runs a query without the GIL, if there is memory for it.
    fn query<T: Send>(
        &self,
        py: Python,
        query: impl FnOnce(&rondel::Schedule) -> T + Send,
    ) -> PyResult<T> {
        memory::check(self.paces.len(), QUERY_BYTES)?;
        Ok(py.detach(|| query(&self.inner)))
    }
}

#[pymethods]
impl Schedule {
    /// Sources that need `periods[i]` time for each turn: a list, an array or a dict of names.
    ///
    /// Under 'adams' a turn comes at the start of its period, under 'sainte-lague' in the
    /// middle, and under 'dhondt' at the end.
    #[staticmethod]
    #[pyo3(signature = (periods, rule = "adams"))]
    fn from_periods(py: Python, periods: &Any, rule: &str) -> PyResult<Self> {
        let shares = Shares::new("period", periods)?;
        py.detach(|| Self::new("from_periods", shares.periods()?, shares, rule))
    }

    /// Sources that take turns, or seats, in proportion to `weights`. A period is 1 / weight.
    #[staticmethod]
    #[pyo3(signature = (weights, rule = "sainte-lague"))]
    fn from_weights(py: Python, weights: &Any, rule: &str) -> PyResult<Self> {
        let shares = Shares::new("weight", weights)?;
        py.detach(|| {
            let weights = shares.weights()?;
            let built = (rondel::Schedule::from_weights(&weights), weights.as_slice().to_vec());
            Self::new("from_weights", built, shares, rule)
        })
    }

    /// Each source's name, in index order. A source without one is named by its index.
    #[getter]
    fn names(&self) -> &[String] {
        &self.names
    }

    fn __getitem__(&self, py: Python, turn: &Any) -> PyResult<(usize, u64)> {
        let turn = subscript(turn)?;
        let turn = self.query(py, |schedule| schedule.turn(turn))?;
        Ok((turn.source, turn.position))
    }

    fn __iter__(&self, py: Python) -> PyResult<Turns> {
        self.query(py, |schedule| Turns::new(schedule.iter_from(0)))
    }

    fn __contains__(&self, name: &Any) -> PyResult<bool> {
        contains(name, &self.names)
    }

    /// How many of the first `turns` turns each source takes. O(k).
    fn counts<'py>(&self, py: Python<'py>, turns: &Any) -> PyResult<Array<'py, u64>> {
        let turns = whole("turns", turns)?;
        Ok(self.query(py, |schedule| schedule.counts(turns))?.into_pyarray(py))
    }

    /// Each source's last turn among the first `turns`, masked for a source that takes none.
    ///
    /// Usually O(k log k), and O(k**2) if many different fast sources meet many slow ones.
    fn last_turns<'py>(&self, py: Python<'py>, turns: &Any) -> PyResult<Any<'py>> {
        let turns = whole("turns", turns)?;
        let last = self.query(py, |schedule| schedule.last_turns(turns))?;
        let (data, mask): (Vec<u64>, Vec<bool>) =
            last.into_iter().map(|turn| (turn.unwrap_or(u64::MAX), turn.is_none())).unzip();
        let arrays = (data.into_pyarray(py), mask.into_pyarray(py));
        let options = [("fill_value", u64::MAX)].into_py_dict(py)?;
        py.import("numpy.ma")?.call_method("MaskedArray", arrays, Some(&options))
    }

    /// The sources that tie for the last of `turns` turns, if index order decided a count. O(k).
    fn ties(&self, py: Python, turns: &Any) -> PyResult<Vec<usize>> {
        let turns = whole("turns", turns)?;
        self.query(py, |schedule| schedule.ties(turns))
    }

    /// The sources and the positions of the turns from `start` up to `stop`, as two arrays.
    fn take<'py>(&self, start: &Any<'py>, stop: &Any) -> PyResult<Batch<'py>> {
        memory::check(self.paces.len(), QUERY_BYTES)?;
        batch(start, stop, |start, sources, positions| {
            for (slots, turn) in sources.iter_mut().zip(positions).zip(self.inner.iter_from(start))
            {
                (*slots.0, *slots.1) = (turn.source as u32, turn.position);
            }
            Ok(())
        })
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Any<'py>, (Bound<'py, PyDict>, String))> {
        let shares = self.names.iter().zip(&self.paces).into_py_dict(py)?;
        Ok((py.get_type::<Self>().getattr(self.constructor)?, (shares, self.rule.to_string())))
    }

    fn __hash__(&self) -> u64 {
        hash(&self.paces)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let shares = describe(py, &self.names, &self.paces)?;
        let digest = digest_if_long(&self.names, &self.paces);
        Ok(format!("Schedule.{}({shares}, rule='{}'){digest}", self.constructor, self.rule))
    }
}
