//! `rondel.Mix`.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arguments::{Any, invalid, json, subscript, whole};
use crate::memory::{self, NAME_BYTES};
use crate::names;
use crate::results::{Array, Batch, SHOWN, Turns, batch, contains, describe, digest, hash};
use crate::shares::Shares;

/// The most bytes for each source that a phase needs while it is built.
pub const PHASE_BYTES: usize = 128;

/// An endless order that keeps every source within two turns of its share.
///
/// `weights` is a list, an array or a dict of names, of ints, floats, Decimals or Fractions.
/// `mix[turn]` is `(source, position)`: the source's index, and how many turns it took before.
/// Any turn below 2**64 costs the same, O(log k) on average for k sources.
#[pyclass(frozen, eq, mapping, module = "rondel")]
#[derive(PartialEq)]
pub struct Mix(rondel::Mix);

#[pymethods]
impl Mix {
    #[new]
    fn new(py: Python, weights: &Any) -> PyResult<Self> {
        let shares = Shares::new("weight", weights)?;
        py.detach(|| {
            let weights = shares.weights()?;
            memory::check(weights.as_slice().len(), PHASE_BYTES + NAME_BYTES)?;
            rondel::Mix::named(shares.into_names()?, &weights).map(Self).map_err(invalid)
        })
    }

    /// Each source's name, in index order. A source without one is named by its index.
    #[getter]
    fn names(&self) -> &[String] {
        self.0.names()
    }

    /// Each phase's first turn and whole weights, one for each source known by then.
    #[getter]
    fn phases(&self) -> Vec<(u64, &[u64])> {
        self.0.phases().collect()
    }

    fn __getitem__(&self, turn: &Any) -> PyResult<(usize, u64)> {
        let turn = self.0.turn(subscript(turn)?);
        Ok((turn.source, turn.position))
    }

    fn __iter__(&self) -> Turns {
        Turns::new(self.0.iter_from(0))
    }

    fn __contains__(&self, item: &Any) -> PyResult<bool> {
        contains(item, self.0.names(), || self.0.counts(u64::MAX))
    }

    /// How many of the first `turns` turns each source takes. O(k).
    fn counts<'py>(&self, py: Python<'py>, turns: &Any) -> PyResult<Array<'py, u64>> {
        let turns = whole("turns", turns)?;
        Ok(py.detach(|| self.0.counts(turns)).into_pyarray(py))
    }

    /// The sources and the positions of the turns from `start` up to `stop`, as two arrays.
    fn take<'py>(&self, start: &Any<'py>, stop: &Any) -> PyResult<Batch<'py>> {
        batch(start, stop, |start, sources, positions| {
            self.0.fill(start, sources, positions).map_err(invalid)
        })
    }

    /// A new mix, with other weights from `turn` on. Nothing repeats and nothing is skipped.
    ///
    /// It replaces any change at or after `turn`. A dict is matched by name: a new name adds
    /// a source, and one left out gets 0. A list needs a weight for every source, or more.
    fn then(&self, py: Python, turn: &Any, weights: &Any) -> PyResult<Self> {
        let (turn, shares) = (whole("turn", turn)?, Shares::new("weight", weights)?);
        py.detach(|| {
            let weights = shares.weights()?;
            let sources = weights.as_slice().len().max(self.0.names().len());
            memory::check(sources, PHASE_BYTES + 3 * NAME_BYTES)?;
            let changed = match shares.names.filter(|names| names.apply_to(self.0.names())) {
                Some(names) => self.0.then_named(turn, names.given, &weights),
                None => self.0.then(turn, &weights),
            };
            changed.map(Self).map_err(invalid)
        })
    }

    /// How many turns can be served before a source has no item left, at most 2**64.
    ///
    /// `sizes` is a list with a size for each source, or a dict of names.
    fn until_exhausted(&self, py: Python, sizes: &Any) -> PyResult<u128> {
        let sizes = names::sizes(sizes, self.0.names())?;
        let turns = py.detach(|| self.0.until_exhausted(&sizes)).map_err(invalid)?;
        Ok(turns.map_or(1 << 64, u128::from))
    }

    /// The versioned JSON that `from_json` and `rondel mix --load` read.
    fn to_json(&self, py: Python) -> PyResult<String> {
        check_room_to_save(&self.0)?;
        py.detach(|| serde_json::to_string(&self.0)).map_err(invalid)
    }

    /// The mix that `to_json` or `rondel mix --save` wrote, from a str or bytes.
    #[staticmethod]
    fn from_json(py: Python, text: &Any) -> PyResult<Self> {
        let json = json(text)?;
        let mix = py.detach(|| serde_json::from_slice(json));
        mix.map(Self).map_err(|error| invalid(format!("cannot load a mix: {error}")))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(py)?,)))
    }

    fn __hash__(&self) -> u64 {
        hash(self.phases())
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        const PHASES: usize = 4;
        let mut text = String::new();
        for (start, weights) in self.0.phases().take(PHASES) {
            let call = if start == 0 { "Mix(".into() } else { format!(".then({start}, ") };
            text += &format!("{call}{})", describe(py, self.0.names(), weights)?);
        }
        let more = self.0.phases().len().saturating_sub(PHASES);
        if more > 0 {
            text += &format!(".then(... {more} more)");
        }
        if more > 0 || self.0.names().len() > SHOWN {
            let numbers = self.0.phases().flat_map(|(start, weights)| {
                [start, weights.len() as u64].into_iter().chain(weights.iter().copied())
            });
            text += &digest(self.0.names(), numbers);
        }
        Ok(text)
    }
}

pub fn check_room_to_save(mix: &rondel::Mix) -> PyResult<()> {
    memory::check(
        mix.phases().map(|(_, weights)| weights.len()).sum::<usize>() + 2 * mix.names().len(),
        80,
    )
}

/// Which of a source's `size` items to read at `position`, in a new order each epoch.
#[pyfunction]
pub fn shuffled(position: u64, size: u64, seed: u64, source: usize) -> PyResult<u64> {
    rondel::mix::shuffled(position, size, seed, source).ok_or_else(|| invalid("the size is 0"))
}
