//! Weights or periods, as a list, an array or a dict of names, taken exactly.

use std::fmt::Display;

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyTuple};
use rondel::weights::{Error, MAX_SOURCES};
use rondel::{Number, Schedule, Weights, schedule};

use crate::arguments::{Any, invalid, items, wrong_type};
use crate::memory::{self, NAME_BYTES};
use crate::names;

pub struct Shares {
    /// "weight" or "period".
    what: &'static str,
    pub names: Option<Vec<String>>,
    numbers: Vec<Number>,
}

impl Shares {
    pub fn new(what: &'static str, shares: &Any) -> PyResult<Self> {
        let ((names, values), kinds) = (names::split(shares)?, Kinds::new(shares.py())?);
        let mut shares = Self { what, names, numbers: Vec::new() };
        let values = items(&format!("{what}s"), &values)?.take(MAX_SOURCES + 1).enumerate();
        let numbers = values.map(|(index, value)| kinds.number(|| shares.label(index), &value?));
        // A fraction or a very long number has digits of its own.
        shares.numbers = memory::collect(numbers, 128)?;
        if shares.numbers.len() > MAX_SOURCES {
            return Err(shares.refused(Error::TooMany));
        }
        memory::check(shares.numbers.len(), 24)?;
        Ok(shares)
    }

    fn label(&self, index: usize) -> String {
        match self.names.as_ref().and_then(|names| names.get(index)) {
            Some(name) => format!("the {} of {name:?}", self.what),
            None => format!("the {} of source {index}", self.what),
        }
    }

    fn refused(&self, error: Error) -> PyErr {
        match error {
            Error::TooMany => invalid(format!("there are more than {MAX_SOURCES} {}s", self.what)),
            error => invalid(error),
        }
    }

    /// The names given, or else the indices.
    pub fn into_names(self) -> PyResult<Vec<String>> {
        let indices = (0..self.numbers.len()).map(|index| Ok(index.to_string()));
        self.names.map_or_else(|| memory::collect(indices, NAME_BYTES), Ok)
    }

    pub fn weights(&self) -> PyResult<Weights> {
        Weights::from_numbers(&self.numbers).map_err(|error| self.refused(error))
    }

    /// The schedule with these periods, and the periods in whole units.
    pub fn periods(&self) -> PyResult<(Schedule, Vec<u64>)> {
        let periods = schedule::whole_periods(&self.numbers).map_err(|error| match error {
            schedule::Error::ZeroPeriod { index } => {
                invalid(format!("{} is 0; expected more than 0", self.label(index)))
            }
            error => invalid(error),
        })?;
        Ok((Schedule::from_periods(&periods).map_err(invalid)?, periods))
    }
}

/// The classes of Python's numbers.
pub struct Kinds<'py> {
    numpy: Bound<'py, PyModule>,
    float32: Any<'py>,
    floating: Any<'py>,
    bool: Any<'py>,
    /// Those that print themselves exactly.
    exact: Bound<'py, PyTuple>,
}

impl<'py> Kinds<'py> {
    pub fn new(py: Python<'py>) -> PyResult<Self> {
        let (numpy, class) =
            (py.import("numpy")?, |module: &str, name: &str| py.import(module)?.getattr(name));
        Ok(Self {
            float32: numpy.getattr("float32")?,
            floating: numpy.getattr("floating")?,
            bool: numpy.getattr("bool_")?,
            exact: PyTuple::new(
                py,
                [class("decimal", "Decimal")?, class("fractions", "Fraction")?],
            )?,
            numpy,
        })
    }

    /// A float is the shortest decimal that prints it in its own width. `what` names it in an error.
    pub fn number<D: Display>(&self, what: impl Fn() -> D, value: &Any) -> PyResult<Number> {
        let mut digits = ryu::Buffer::new();
        let text: String = if let Ok(float) = value.cast::<PyFloat>() {
            digits.format(float.value()).into()
        } else if value.is_instance(&self.float32)? {
            digits.format(value.extract::<f32>()?).into()
        } else if value.is_instance(&self.floating)? {
            // Unlike `str`, this ignores NumPy's print options.
            self.numpy.call_method1("format_float_scientific", (value,))?.extract()?
        } else if value.is_instance(&self.bool)? {
            u8::from(value.is_truthy()?).to_string()
        } else if let Ok(integer) = value.call_method0("__index__") {
            integer.str()?.to_string()
        } else if value.is_instance(&self.exact)? {
            value.str()?.to_string()
        } else {
            return Err(wrong_type(what(), value, "an int, a float, a Decimal or a Fraction"));
        };
        text.parse().map_err(|reason| invalid(format!("{}, {text:.40}, {reason}", what())))
    }
}
