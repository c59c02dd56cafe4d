//! Values that come with the names of their sources: a dict, or a pandas Series of them.

use std::collections::{HashMap, HashSet};

use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};

use crate::arguments::{Any, invalid, whole, wholes, wrong_type};
use crate::memory::{self, NAME_BYTES};

pub struct Names {
    pub given: Vec<String>,
    /// Whether the values also have an order of their own, as a Series has.
    ordered: bool,
}

impl Names {
    /// The names of `values` if it has any, and the values alone.
    pub fn split<'py>(values: &Any<'py>) -> PyResult<(Option<Self>, Any<'py>)> {
        let name = |key: PyResult<Any>| {
            key.and_then(|key| key.extract().map_err(|_| wrong_type("a name", &key, "a str")))
        };
        if let Ok(mapping) = values.cast::<PyMapping>() {
            let given = memory::collect(mapping.keys()?.try_iter()?.map(name), NAME_BYTES)?;
            return Ok((Some(Self { given, ordered: false }), mapping.values()?.into_any()));
        }
        // A Series that is labelled by numbers is only a list.
        if values.hasattr("iloc")? && values.getattr("ndim")?.eq(1)? {
            let labels = values.getattr("index")?;
            if labels.try_iter()?.any(|label| label.is_ok_and(|it| it.is_instance_of::<PyString>()))
            {
                let given = memory::collect(labels.try_iter()?.map(name), NAME_BYTES)?;
                return Ok((Some(Self { given, ordered: true }), values.clone()));
            }
        }
        Ok((None, values.clone()))
    }

    /// Whether to match by name. Sources that have none of their own take a Series in its order.
    pub fn apply_to(&self, sources: &[String]) -> bool {
        let unnamed = || sources.iter().enumerate().all(|(index, name)| *name == index.to_string());
        !self.ordered || !unnamed() || self.given.iter().any(|name| name.parse::<usize>().is_ok())
    }
}

/// Each source's value or `None`, and a name that is no source's. `None` if `values` is a list.
pub type Matched<'py> = Option<(Vec<Option<Any<'py>>>, Option<String>)>;

pub fn matched<'py>(values: &Any<'py>, sources: &[String]) -> PyResult<Matched<'py>> {
    let (Some(names), values) = Names::split(values)? else { return Ok(None) };
    if !names.apply_to(sources) {
        return Ok(None);
    }
    memory::check(names.given.len() + sources.len(), NAME_BYTES)?;
    let mut by_name = HashMap::new();
    for (name, value) in names.given.iter().zip(values.try_iter()?) {
        if by_name.insert(name, value?).is_some() {
            return Err(invalid(format!("the name {name:?} is given twice")));
        }
    }
    let known: HashSet<&String> = sources.iter().collect();
    let unknown = names.given.iter().find(|name| !known.contains(name)).cloned();
    Ok(Some((sources.iter().map(|name| by_name.get(name).cloned()).collect(), unknown)))
}

/// Each source's size, from a list or by name. Sizes of other sources do no harm.
pub fn sizes(sizes: &Any, sources: &[String]) -> PyResult<Vec<u64>> {
    let Some((sizes, _)) = matched(sizes, sources)? else { return wholes("sizes", sizes) };
    let size = |(size, name): (&Option<Any>, &String)| match size {
        Some(size) => whole(format_args!("the size of {name:?}"), size),
        None => Err(invalid(format!("there is no size for {name:?}"))),
    };
    sizes.iter().zip(sources).map(size).collect()
}

/// Exactly one of `what` for each source, in their order, or `None` if `values` has no names.
#[pyfunction]
pub fn in_order<'py>(
    what: &str,
    values: &Any<'py>,
    names: Vec<String>,
) -> PyResult<Option<Vec<Any<'py>>>> {
    let Some((ordered, unknown)) = matched(values, &names)? else { return Ok(None) };
    let shown = |name: &str| PyString::new(values.py(), name).repr();
    if names.iter().collect::<HashSet<_>>().len() < names.len() {
        return Err(invalid(format!("the mix uses a name twice; give the {what}s as a list")));
    }
    if let Some(source) = ordered.iter().position(Option::is_none) {
        return Err(invalid(format!(
            "there is no {what} for the source {}",
            shown(&names[source])?
        )));
    }
    match unknown {
        Some(name) => Err(invalid(format!(
            "the mix has no source {}; give it a weight, even 0",
            shown(&name)?
        ))),
        None => Ok(ordered.into_iter().collect()),
    }
}
