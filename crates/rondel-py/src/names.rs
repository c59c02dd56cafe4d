//! Values that come with the names of their sources: a dict, or a pandas Series of them.

use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};
use rondel::mix::match_names;

use crate::arguments::{Any, invalid, whole, wholes, wrong_type};
use crate::memory::{self, NAME_BYTES};

/// The names of `values` if it has any, and the values alone.
pub fn split<'py>(values: &Any<'py>) -> PyResult<(Option<Vec<String>>, Any<'py>)> {
    let name = |key: PyResult<Any>| {
        key.and_then(|key| key.extract().map_err(|_| wrong_type("a name", &key, "a str")))
    };
    if let Ok(mapping) = values.cast::<PyMapping>() {
        let names = memory::collect(mapping.keys()?.try_iter()?.map(name), NAME_BYTES)?;
        return Ok((Some(names), mapping.values()?.into_any()));
    }
    // A Series that is labelled by numbers is only a list.
    if values.hasattr("iloc")? && values.getattr("ndim")?.eq(1)? {
        let labels = values.getattr("index")?;
        if labels.try_iter()?.any(|label| label.is_ok_and(|it| it.is_instance_of::<PyString>())) {
            return Ok((
                Some(memory::collect(labels.try_iter()?.map(name), NAME_BYTES)?),
                values.clone(),
            ));
        }
    }
    Ok((None, values.clone()))
}

/// Each source's value or `None`, and a name that is no source's. `None` if `values` is a list.
pub type Matched<'py> = Option<(Vec<Option<Any<'py>>>, Option<String>)>;

pub fn matched<'py>(values: &Any<'py>, sources: &[String]) -> PyResult<Matched<'py>> {
    let (Some(names), values) = split(values)? else { return Ok(None) };
    memory::check(names.len() + sources.len(), NAME_BYTES)?;
    let values = memory::collect(values.try_iter()?, 0)?;
    let matched = match_names(sources, &names).map_err(invalid)?;
    let ordered = matched.places.into_iter().map(|place| Some(values[place?].clone())).collect();
    Ok(Some((ordered, matched.unknown.first().map(|&place| names[place].clone()))))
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
