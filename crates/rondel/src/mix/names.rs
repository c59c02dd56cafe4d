//! Which source each value is for, where values come with names.

use foldhash::{HashMap, HashMapExt};

use super::Error;

/// Where each source's name is in a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matched {
    /// For each source, the place of its name, unless that is left out.
    pub places: Vec<Option<usize>>,
    /// The places of the names that no source has.
    pub unknown: Vec<usize>,
}

/// Matches some `names`, in any order, to those of `sources`.
///
/// Fails if a name is given twice, or if two sources have it. But equal lists match by place.
pub fn match_names(sources: &[String], names: &[String]) -> Result<Matched, Error> {
    if sources == names {
        return Ok(Matched { places: (0..names.len()).map(Some).collect(), unknown: Vec::new() });
    }
    match_distinct(sources, names)
}

pub(super) fn match_distinct(sources: &[String], names: &[String]) -> Result<Matched, Error> {
    // A name leads to `None` if two sources have it, or once it has been matched.
    let mut indices = HashMap::with_capacity(sources.len());
    for (index, name) in sources.iter().enumerate() {
        indices.entry(name).and_modify(|known| *known = None).or_insert(Some(index));
    }
    let mut matched = Matched { places: vec![None; sources.len()], unknown: Vec::new() };
    for (place, name) in names.iter().enumerate() {
        match indices.insert(name, None) {
            Some(Some(index)) => matched.places[index] = Some(place),
            Some(None) => return Err(Error::RepeatedName { name: name.clone() }),
            None => matched.unknown.push(place),
        }
    }
    Ok(matched)
}
