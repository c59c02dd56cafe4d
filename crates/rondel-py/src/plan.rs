//! `rondel.Plan`.

use std::collections::BTreeMap;

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::exceptions::{PyIndexError, PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use rondel::Number;
use rondel::mix::plan::{Error, Limits, Options, Sample};

use crate::arguments::{Any, invalid, items, json, stretch, whole, wholes, wrong_type};
use crate::memory;
use crate::mix::{self, Mix, PHASE_BYTES};
use crate::names::{self, in_order};
use crate::results::{Array, contains, digest, empty, hash};
use crate::shares::Kinds;

/// Says which item each turn reads, and so holds everything that a run needs to resume.
///
/// `plan[turn]` is `(source, epoch, item)`. `sizes` is a list or a dict of names. So is `epochs`,
/// which may also be one number for all; a source gives at most `floor(epochs * size)` items.
///
/// The plan ends just before a source would pass that, or after `length` turns. With `drain=True`
/// such a source drops out instead, until no source with a weight has anything left. With
/// `repeat=True` there is no limit. A `seed` shuffles each epoch of each source, and `block=B`
/// makes that shuffle keep runs of B neighbouring items close together.
#[pyclass(frozen, eq, sequence, module = "rondel")]
#[derive(PartialEq)]
pub struct Plan(pub rondel::Plan);

/// A source, the places of its turns in a batch, and the items that they read.
type Group = (usize, Vec<usize>, Vec<u64>);

#[pymethods]
impl Plan {
    #[new]
    #[pyo3(signature = (sizes, mix, length = None, repeat = None, seed = None, *, epochs = None, drain = None, block = None))]
    #[pyo3(
        text_signature = "(sizes, mix, length=None, repeat=False, seed=None, *, epochs=None, drain=False, block=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "Python's keywords")]
    fn new(
        sizes: &Any,
        mix: &Any,
        length: Option<&Any>,
        repeat: Option<&Any>,
        seed: Option<&Any>,
        epochs: Option<&Any>,
        drain: Option<&Any>,
        block: Option<&Any>,
    ) -> PyResult<Self> {
        let (py, mix) = (
            mix.py(),
            &mix.cast::<Mix>().map_err(|_| wrong_type("mix", mix, "a rondel.Mix"))?.get().0,
        );
        memory::check(mix.names().len(), 4 * PHASE_BYTES)?;
        let sizes = match in_order("size", sizes, mix.names().to_vec())? {
            Some(_) => names::sizes(sizes, mix.names())?,
            None => wholes("sizes", sizes)?,
        };
        let mut options = Options::default();
        options.length = length.map(turn_count).transpose()?;
        options.drain = flag("drain", drain)?;
        options.seed = seed.map(|seed| whole("seed", seed)).transpose()?;
        let positive = |block| {
            whole("block", block)?
                .try_into()
                .map_err(|_| invalid("block is 0; expected at least 1"))
        };
        options.block = block.map(positive).transpose()?;
        options.limits = match (flag("repeat", repeat)?, epochs) {
            (true, _) if epochs.is_some() || options.drain => {
                return Err(invalid("repeat=True means no limit, so it excludes epochs and drain"));
            }
            (true, _) if length.is_none() => {
                return Err(invalid("repeat=True never runs out, so it needs a length"));
            }
            (true, _) => Limits::Repeat,
            (false, Some(epochs)) => {
                Limits::epochs(&each_source(epochs, mix.names())?, &sizes).map_err(invalid)?
            }
            (false, None) => Limits::Once,
        };
        py.detach(|| rondel::Plan::new(mix.clone(), sizes, options)).map(Self).map_err(|error| {
            match error {
                Error::RunsOut { .. } => {
                    invalid(format!("{error}; pass more epochs, drain=True or repeat=True"))
                }
                error => invalid(error),
            }
        })
    }

    /// The mix that it was built from.
    #[getter]
    fn mix(&self) -> Mix {
        Mix(self.0.mix().clone())
    }

    /// Each source's name, in index order.
    #[getter]
    fn names(&self) -> &[String] {
        self.0.mix().names()
    }

    /// Each source's size, in index order.
    #[getter]
    fn sizes(&self) -> &[u64] {
        self.0.sizes()
    }

    /// How many turns it has. Unlike `len`, this may be as large as 2**64.
    #[getter]
    fn length(&self) -> u128 {
        self.0.length()
    }

    fn __len__(&self) -> PyResult<usize> {
        let len = isize::try_from(self.0.length()).map(|len| len as usize);
        len.map_err(|_| PyOverflowError::new_err("the plan is too long for len; use its length"))
    }

    fn __getitem__(&self, turn: &Any) -> PyResult<(usize, u64, u64)> {
        // A loop in C, such as `max(plan)`, would never look for Ctrl-C itself.
        turn.py().check_signals()?;
        self.sample(turn).map(|sample| (sample.source, sample.epoch, sample.item))
    }

    fn __contains__(&self, name: &Any) -> PyResult<bool> {
        contains(name, self.names())
    }

    /// The sources, the epochs and the items of the turns from `start` up to `stop`, as three arrays.
    fn take<'py>(
        &self,
        start: &Any<'py>,
        stop: &Any,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u64>, Array<'py, u64>)> {
        let (py, (start, len), length) = (start.py(), stretch(start, stop)?, self.0.length());
        if u128::from(start) + len > length {
            return Err(invalid(Error::PastTheEnd { needed: u128::from(start) + len, length }));
        }
        let arrays = (empty(py, len)?, empty(py, len)?, empty(py, len)?);
        let (mut sources, mut epochs, mut items) =
            (arrays.0.readwrite(), arrays.1.readwrite(), arrays.2.readwrite());
        let (sources, epochs, items) =
            (sources.as_slice_mut()?, epochs.as_slice_mut()?, items.as_slice_mut()?);
        py.detach(|| self.0.fill(start, sources, epochs, items)).map_err(invalid)?;
        Ok(arrays)
    }

    /// How many of the first `turns` turns each source takes. O(k).
    fn counts<'py>(&self, py: Python<'py>, turns: &Any) -> PyResult<Array<'py, u64>> {
        let turns = whole("turns", turns)?;
        Ok(py.detach(|| self.0.counts(turns)).map_err(invalid)?.into_pyarray(py))
    }

    /// Every turn that reads an item of a source, in order. The source is a name or an index.
    fn turns_of<'py>(&self, source: &Any<'py>, item: &Any) -> PyResult<Array<'py, u64>> {
        let (py, item) = (source.py(), whole("item", item)?);
        let source = match source.extract::<&str>() {
            Ok(name) => {
                let mut sources =
                    (0..self.names().len()).filter(|&source| self.names()[source] == name);
                sources.next().filter(|_| sources.next().is_none()).ok_or_else(|| {
                    invalid(format!("there is not exactly one source called {name:?}"))
                })?
            }
            Err(_) => whole("source", source)?.try_into().unwrap_or(usize::MAX),
        };
        let turns = self.0.turns_of(source, item).map_err(invalid)?;
        Ok(memory::collect(turns.map(|turn| py.check_signals().map(|()| turn)), 0)?
            .into_pyarray(py))
    }

    /// Raises `ValueError`, naming the cause, if going on from `turn` of `old` could repeat or skip.
    ///
    /// It accepts new sources at the end, a new length, and any change from `turn` on. It refuses
    /// another past, seed or block, another size of a source already read, and reordered sources.
    fn check_resumes(&self, py: Python, old: &Self, turn: &Any) -> PyResult<()> {
        let turn = whole("turn", turn)?;
        py.detach(|| self.0.check_resumes(&old.0, turn)).map_err(invalid)
    }

    /// The versioned JSON that `from_json` and `rondel mix --load` read.
    fn to_json(&self, py: Python) -> PyResult<String> {
        mix::check_room_to_save(self.0.mix())?;
        py.detach(|| serde_json::to_string(&self.0)).map_err(invalid)
    }

    /// The plan that `to_json` or `rondel mix --save` wrote, from a str or bytes.
    #[staticmethod]
    fn from_json(py: Python, text: &Any) -> PyResult<Self> {
        let json = json(text)?;
        py.detach(|| serde_json::from_slice(json))
            .map(Self)
            .map_err(|error| invalid(format!("cannot load a plan: {error}")))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(py)?,)))
    }

    fn __hash__(&self) -> u64 {
        hash((self.0.sizes(), self.0.length()))
    }

    fn __repr__(&self) -> String {
        let (plan, Options { limits, drain, seed, block, .. }) = (&self.0, self.0.options());
        let limits = if let Limits::Items(limits) = limits { &limits[..] } else { &[] };
        let options = [
            u64::from(*drain),
            seed.is_some().into(),
            seed.unwrap_or(0),
            block.map_or(0, u64::from),
        ];
        let numbers = mix::numbers(plan.mix())
            .chain(plan.sizes().iter().chain(limits).copied())
            .chain(options);
        format!(
            "Plan(<{} sources>, length={}){}",
            plan.sizes().len(),
            plan.length(),
            digest(self.names(), numbers)
        )
    }
}

impl Plan {
    /// A negative turn counts from the end.
    #[inline]
    fn sample(&self, turn: &Any) -> PyResult<Sample> {
        let length = self.0.length();
        let number = match turn.extract::<u64>() {
            Ok(number) => Some(number),
            Err(error) if !error.is_instance_of::<PyOverflowError>(turn.py()) => {
                return Err(wrong_type("the turn", turn, "an integer"));
            }
            Err(_) => turn
                .extract::<i128>()
                .ok()
                .filter(|&back| back < 0)
                .and_then(|back| (length as i128 + back).try_into().ok()),
        };
        number.and_then(|number| self.0.get(number)).ok_or_else(|| {
            PyIndexError::new_err(format!("turn {turn} is outside a plan of {length}"))
        })
    }
}

/// A number of turns, which may be 2⁶⁴.
fn turn_count(length: &Any) -> PyResult<u128> {
    length
        .extract()
        .ok()
        .filter(|&all| all == 1u128 << 64)
        .map_or_else(|| whole("length", length).map(u128::from), Ok)
}

/// True or false, and nothing that only happens to be one of them, such as `2` or a dict.
fn flag(what: &str, value: Option<&Any>) -> PyResult<bool> {
    let Some(value) = value else { return Ok(false) };
    match value.extract::<bool>().map(u8::from).or_else(|_| value.extract()) {
        Ok(bit @ (0 | 1)) => Ok(bit == 1),
        _ => Err(PyTypeError::new_err(format!(
            "{what} is {}; expected True or False",
            value.repr()?
        ))),
    }
}

/// The epochs of each source: from one number, a list, or a dict in which a name left out gets 1.
fn each_source(epochs: &Any, sources: &[String]) -> PyResult<Vec<Number>> {
    let kinds = Kinds::new(epochs.py())?;
    let of = |source: usize, value: &Any| {
        kinds.number(
            || format!("the epochs of {}", sources.get(source).map_or("a source", String::as_str)),
            value,
        )
    };
    match names::matched(epochs, sources)? {
        Some((_, Some(unknown))) => Err(invalid(format!(
            "there are epochs for {unknown:?}, but the mix has no such source"
        ))),
        Some((values, None)) => values
            .iter()
            .enumerate()
            .map(|(source, value)| value.as_ref().map_or(Ok(1.into()), |it| of(source, it)))
            .collect(),
        None if epochs.len().is_err() => {
            Ok(vec![kinds.number(|| "epochs", epochs)?; sources.len()])
        }
        None => items("epochs", epochs)?
            .enumerate()
            .map(|(source, value)| of(source, &value?))
            .collect(),
    }
}

/// Which block of the step that begins at turn `first` goes to `rank`.
#[pyfunction]
pub fn block_of(rank: u64, ranks: u64, first: u64) -> PyResult<u64> {
    rondel::mix::block_of(rank, ranks, first).ok_or_else(|| invalid("there is no such rank"))
}

/// What some turns read, source by source.
#[pyfunction]
pub fn groups(plan: &Plan, turns: &Any) -> PyResult<Vec<Group>> {
    let mut groups = BTreeMap::new();
    for (place, turn) in turns.try_iter()?.enumerate() {
        let Sample { source, item, .. } = plan.sample(&turn?)?;
        let (_, places, items): &mut Group =
            groups.entry(source).or_insert((source, Vec::new(), Vec::new()));
        places.push(place);
        items.push(item);
    }
    Ok(groups.into_values().collect())
}

/// Whether the weights change before a plan's end.
#[pyfunction]
pub fn has_phases(plan: &Plan) -> bool {
    plan.0.mix().phases().nth(1).is_some_and(|(start, _)| u128::from(start) < plan.0.length())
}

/// The first turn of a phase that a plan ends before.
#[pyfunction]
pub fn unreached(plan: &Plan) -> Option<u64> {
    plan.0.unreached()
}
