//! `rondel.Queue`.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arguments::{Any, invalid, size, wholes};
use crate::memory;
use crate::results::{Array, describe, digest_if_long};

/// A rotating queue whose items lose power as they wait.
///
/// A round inspects the first `window` items and removes the strongest, the earliest on a
/// tie. The others lose one point, never going below zero, and rejoin at the back in order.
#[pyclass(frozen, eq, hash, module = "rondel")]
#[derive(PartialEq, Hash)]
pub struct Queue {
    powers: Vec<u64>,
    window: usize,
}

#[pymethods]
impl Queue {
    #[new]
    fn new(powers: &Any, window: &Any) -> PyResult<Self> {
        let window = size("window", window)?;
        rondel::Queue::new([], window).map_err(invalid)?;
        Ok(Self { powers: wholes("powers", powers)?, window })
    }

    /// The original indices of the items that the first `rounds` rounds remove, or of all the
    /// items if there are fewer. O(n + rounds log n) for n items.
    fn take<'py>(&self, py: Python<'py>, rounds: &Any) -> PyResult<Array<'py, u32>> {
        let rounds = size("rounds", rounds)?;
        memory::check(self.powers.len(), 24)?;
        let removed = py.detach(|| {
            let queue = rondel::Queue::new(&self.powers[..], self.window).map_err(invalid)?;
            PyResult::Ok(queue.take(rounds).map(|index| index as u32).collect::<Vec<_>>())
        });
        Ok(removed?.into_pyarray(py))
    }

    fn __len__(&self) -> usize {
        self.powers.len()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Array<'py, u64>, usize)) {
        (py.get_type::<Self>(), (PyArray1::from_slice(py, &self.powers), self.window))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let (powers, digest) =
            (describe(py, &[], &self.powers)?, digest_if_long(&[], &self.powers));
        Ok(format!("Queue({powers}, window={}){digest}", self.window))
    }
}
