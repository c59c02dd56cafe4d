//! `rondel.Mix`.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use rondel::Weights;
use rondel::mix::Error;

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
pub struct Mix(pub rondel::Mix);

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

    fn __contains__(&self, name: &Any) -> PyResult<bool> {
        contains(name, self.0.names())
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
    /// With `keep_later=True` the later changes stay, so this one lasts until the next of them.
    #[pyo3(signature = (turn, weights, keep_later = false))]
    fn then(&self, turn: &Any, weights: &Any, keep_later: bool) -> PyResult<Self> {
        let turn = whole("turn", turn)?;
        self.change(
            weights,
            if keep_later { self.0.phases().len() } else { 1 },
            |names, weights| {
                let changed = match names {
                    Some(names) => self.0.then_named(turn, names, weights),
                    None => self.0.then(turn, weights),
                };
                if keep_later { changed?.keep_later(&self.0) } else { changed }
            },
        )
    }

    /// A new mix, whose shares move linearly from those at turn `start` to `weights` at `stop`.
    ///
    /// The ramp is `steps` ordinary phases, and `weights` hold after it. Otherwise it is like `then`.
    #[pyo3(signature = (start, stop, weights, steps = None), text_signature = "($self, start, stop, weights, steps=100)")]
    fn ramp(&self, start: &Any, stop: &Any, weights: &Any, steps: Option<&Any>) -> PyResult<Self> {
        let turns = whole("start", start)?..whole("stop", stop)?;
        let steps = steps.map_or(Ok(100), |steps| whole("steps", steps))?;
        self.change(weights, steps.min(100_000) as usize, |names, weights| match names {
            Some(names) => self.0.ramp_named(turns, names, weights, steps),
            None => self.0.ramp(turns, weights, steps),
        })
    }

    /// How many turns it takes until every source that has a weight has been read once, at most 2**64.
    ///
    /// `sizes` is a list with a size for each source, or a dict of names.
    fn until_covered(&self, py: Python, sizes: &Any) -> PyResult<u128> {
        let sizes = names::sizes(sizes, self.0.names())?;
        let turns = py.detach(|| self.0.until_covered(&sizes)).map_err(invalid)?;
        Ok(turns.map_or(1 << 64, u128::from))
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

    pub fn __repr__(&self, py: Python) -> PyResult<String> {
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
            text += &digest(self.0.names(), numbers(&self.0));
        }
        Ok(text)
    }
}

impl Mix {
    /// Reads `weights`, and lets `change` add up to so many `phases` with them, without the GIL.
    fn change(
        &self,
        weights: &Any,
        phases: usize,
        change: impl FnOnce(Option<Vec<String>>, &Weights) -> Result<rondel::Mix, Error> + Send,
    ) -> PyResult<Self> {
        let shares = Shares::new("weight", weights)?;
        weights.py().detach(|| {
            let weights = shares.weights()?;
            let sources = weights.as_slice().len().max(self.0.names().len());
            // Past the library's own limit, its error is the clearer one.
            let phases = if sources.saturating_mul(phases) > 100_000_000 { 1 } else { phases };
            memory::check(sources, phases * PHASE_BYTES + 3 * NAME_BYTES)?;
            change(shares.names, &weights).map(Self).map_err(invalid)
        })
    }
}

/// Every number that defines a mix.
pub fn numbers(mix: &rondel::Mix) -> impl Iterator<Item = u64> {
    mix.phases().flat_map(|(start, weights)| {
        [start, weights.len() as u64].into_iter().chain(weights.iter().copied())
    })
}

pub fn check_room_to_save(mix: &rondel::Mix) -> PyResult<()> {
    memory::check(
        mix.phases().map(|(_, weights)| weights.len()).sum::<usize>() + 2 * mix.names().len(),
        80,
    )
}
