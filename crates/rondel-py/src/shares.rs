//! Weights or periods, as a list, an array or a dict of names, taken exactly.

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyMapping, PyTuple};
use rondel::weights::{Error, MAX_SOURCES};
use rondel::{Schedule, Weights, schedule};

use crate::arguments::{Any, invalid, items, wrong_type};

pub struct Shares {
    /// "weight" or "period".
    what: &'static str,
    pub names: Option<Vec<String>>,
    numbers: Vec<String>,
}

impl Shares {
    pub fn new(what: &'static str, shares: &Any) -> PyResult<Self> {
        let (names, values) = match shares.cast::<PyMapping>() {
            Ok(mapping) => {
                let name =
                    |key: Any| key.extract().map_err(|_| wrong_type("a name", &key, "a str"));
                let names = mapping.keys()?.iter().map(name).collect::<PyResult<_>>()?;
                (Some(names), mapping.values()?.into_any())
            }
            Err(_) => (None, shares.clone()),
        };
        let py = shares.py();
        let class = |module: &str, name: &str| py.import(module)?.getattr(name);
        let (float32, bool) = (class("numpy", "float32")?, class("numpy", "bool_")?);
        let printed = [("numpy", "floating"), ("decimal", "Decimal"), ("fractions", "Fraction")];
        let printed = printed.into_iter().map(|(module, name)| class(module, name));
        let printed = PyTuple::new(py, printed.collect::<PyResult<Vec<_>>>()?)?;

        let mut shares = Self { what, names, numbers: Vec::new() };
        for value in items(&format!("{what}s"), &values)?.take(MAX_SOURCES + 1) {
            let (value, mut digits) = (value?, ryu::Buffer::new());
            let number = if let Ok(float) = value.cast::<PyFloat>() {
                digits.format(float.value()).into()
            } else if value.is_instance(&float32)? {
                digits.format(value.extract::<f32>()?).into()
            } else if value.is_instance(&bool)? {
                u8::from(value.is_truthy()?).to_string()
            } else if let Ok(integer) = value.call_method0("__index__") {
                integer.str()?.to_string()
            } else if value.is_instance(&printed)? {
                value.str()?.to_string()
            } else {
                let source = shares.label(shares.numbers.len());
                return Err(wrong_type(source, &value, "an int, a float, a Decimal or a Fraction"));
            };
            shares.numbers.push(number);
        }
        Ok(shares)
    }

    fn label(&self, index: usize) -> String {
        match self.names.as_ref().and_then(|names| names.get(index)) {
            Some(name) => format!("the {} of {name:?}", self.what),
            None => format!("the {} of source {index}", self.what),
        }
    }

    /// The names given, or else the indices.
    pub fn into_names(self) -> Vec<String> {
        let indices = || (0..self.numbers.len()).map(|index| index.to_string()).collect();
        self.names.unwrap_or_else(indices)
    }

    pub fn weights(&self) -> PyResult<Weights> {
        Weights::parse(&self.numbers).map_err(|error| match error {
            Error::Invalid { index, value, reason } => {
                invalid(format!("{}, {value}, {reason}", self.label(index)))
            }
            error => invalid(error.to_string().replace("weight", self.what)),
        })
    }

    /// The schedule with these periods, and the periods in whole units.
    pub fn periods(&self) -> PyResult<(Schedule, Vec<u64>)> {
        let whole: Option<Vec<u64>> = self.numbers.iter().map(|text| text.parse().ok()).collect();
        let periods = match whole.filter(|whole| whole.len() <= MAX_SOURCES) {
            Some(whole) => whole,
            None => {
                let scaled = Some(self.weights()?).filter(Weights::is_exact);
                let message = "the periods have too many digits; expected integers below 2**64";
                scaled.ok_or_else(|| invalid(message))?.as_slice().to_vec()
            }
        };
        match Schedule::from_periods(&periods) {
            Err(schedule::Error::ZeroPeriod { index }) => {
                Err(invalid(format!("{} is 0; expected more than 0", self.label(index))))
            }
            schedule => Ok((schedule.map_err(invalid)?, periods)),
        }
    }
}
