//! From a recipe's text to what it says.

use std::ops::Range;

use super::keys::{Entry, Keys, whole};
use super::{After, Lined, Phase, Recipe, Source};
use crate::Number;
use crate::pack::{MAX_TOKENS, Method};
use crate::run::Skips;
use crate::tokens::{Dtype, Separator};
use crate::tree::{self, Error, Node, Value, refuse};

const RUN_KEYS: [&str; 9] =
    ["length", "tokens", "seed", "cache", "sources", "phases", "skip", "drain", "after"];

/// Each may also stand at the top, as a default.
const SOURCE_KEYS: [&str; 12] = [
    "files", "weight", "epochs", "holdout", "exclude", "dtype", "eos", "bos", "method", "long",
    "isolate", "pad",
];

/// The phases of a ramp, unless it says.
const STEPS: u64 = 100;

impl Recipe {
    /// Reads YAML or JSON. Fails on an unknown or repeated key, or a value that does not fit its key.
    pub fn parse(text: &str) -> Result<Self, Error> {
        // Nearly all JSON is YAML too, but for its tabs and some of its escapes.
        let root = tree::json(text).or_else(|_| tree::yaml(text))?;
        let top = Entry { key: "the recipe", node: &root }
            .keys(&[&RUN_KEYS[..], &SOURCE_KEYS].concat())?;
        let length = top.required("length", "the tokens in a row")?;
        let length = length.read("a whole number of at least 1", |text| {
            whole(text).filter(|length| (1..=MAX_TOKENS).contains(length))
        })?;
        let budget = top.get("tokens").map(|it| lined(it, it.whole())).transpose()?;
        if let Some(Lined { line, value }) = budget.as_ref().filter(|it| it.value < length) {
            return refuse(
                *line,
                format!("tokens is {value}; expected at least one row of {length}"),
            );
        }

        let listed = top.required("sources", "a name and some files for each")?;
        let sources = listed.named("a mapping of names")?.map(|entry| source(entry, top));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        if sources.is_empty() {
            return listed.refuse("there are no sources; expected at least one");
        }
        let names: Vec<&str> = sources.iter().map(|source| &*source.name).collect();
        let places = Places { length, budget: budget.as_ref().map(|it| it.value) };
        let phases = top.get("phases").into_iter().flat_map(Entry::items);
        Ok(Self {
            length,
            cache: top.get("cache").map(|it| it.text("a folder")).transpose()?.map(String::from),
            after: top.get("after").map(after).transpose()?,
            turns: budget.map(|it| Lined { value: it.value / length, ..it }),
            seed: top.get("seed").map_or(Ok(0), Entry::whole)?,
            drain: top.get("drain").map_or(Ok(false), Entry::flag)?,
            phases: phases
                .map(|it| lined(it, phase(it, &names, &places)))
                .collect::<Result<_, _>>()?,
            skips: top.get("skip").map(|it| lined(it, skips(it))).transpose()?,
            sources,
        })
    }
}

fn lined<T>(entry: Entry, value: Result<T, Error>) -> Result<Lined<T>, Error> {
    Ok(Lined { line: entry.node.line, value: value? })
}

fn source(entry: Entry, top: Keys) -> Result<Source, Error> {
    let own = entry.keys(&SOURCE_KEYS)?;
    let get = |key| own.get(key).or(top.get(key));
    let all = |key| get(key).into_iter().flat_map(Entry::items);

    let name = get("method").map_or(Ok("best-fit"), |it| it.text("best-fit or concatenate"))?;
    // A default for best fit does not concern a source that chooses to concatenate.
    let long = if name == "concatenate" && own.get("method").is_some() {
        own.get("long")
    } else {
        get("long")
    };
    let method =
        Method::named(name, long.map(|it| it.text("split, truncate or drop")).transpose()?);
    let holdout =
        |it: Entry| it.text("a share or a number")?.parse().or_else(|error| it.refuse(error));
    let dtype = |it: Entry| it.read("a type of integers, such as uint16", Dtype::parse);
    let path = |it: Entry| it.text("a file, a folder or a pattern").map(String::from);
    Ok(Source {
        name: entry.key.into(),
        line: entry.node.line,
        files: all("files").map(path).collect::<Result<_, _>>()?,
        dtype: get("dtype").map(dtype).transpose()?,
        separator: separator(own)?.or(separator(top)?),
        holdout: get("holdout").map(holdout).transpose()?,
        has_own_holdout: own.get("holdout").is_some(),
        method: method.or_else(|error| long.or(get("method")).unwrap_or(entry).refuse(error))?,
        has_long: long.is_some(),
        pad: get("pad").map_or(Ok(0), |it| it.read("a token", |text| text.parse().ok()))?,
        isolate: get("isolate").map_or(Ok(true), Entry::flag)?,
        exclude: all("exclude").map(Entry::whole).collect::<Result<_, _>>()?,
        weight: get("weight").map_or(Ok(0.into()), Entry::number)?,
        epochs: get("epochs").map_or(Ok(1.into()), Entry::number)?,
    })
}

fn separator(keys: Keys) -> Result<Option<Separator>, Error> {
    match (keys.get("eos"), keys.get("bos")) {
        (Some(_), Some(bos)) => {
            bos.refuse("eos and bos are both given; expected the one that parts documents")
        }
        (Some(eos), None) => Ok(Some(Separator::Eos(eos.whole()?))),
        (None, bos) => Ok(bos.map(Entry::whole).transpose()?.map(Separator::Bos)),
    }
}

/// Turns places in the run into turns.
struct Places {
    length: u64,
    budget: Option<u64>,
}

impl Places {
    fn turn(&self, entry: Entry) -> Result<u64, Error> {
        let wanted = "a number of tokens such as 20B, or a part of the budget such as 90%";
        let place: Number = entry.read(wanted, |text| text.parse().ok())?;
        let tokens = match (place.is_percent(), self.budget) {
            (false, _) => place.to_u64(),
            (true, Some(budget)) => place.times(budget),
            (true, None) => {
                return entry.expected("a number of tokens, since the recipe has no budget");
            }
        };
        tokens.map_or_else(|| entry.expected(wanted), |tokens| Ok(tokens / self.length))
    }
}

fn phase(entry: Entry, names: &[&str], places: &Places) -> Result<Phase, Error> {
    let keys = Entry { key: "a phase", ..entry }.keys(&["at", "from", "to", "weights", "steps"])?;
    let turns = match ["at", "from", "to", "steps"].map(|key| keys.get(key)) {
        [Some(at), None, None, None] => places.turn(at).map(|turn| turn..turn)?,
        [None, Some(from), Some(to), _] => places.turn(from)?..places.turn(to)?,
        _ => return entry.refuse("a phase has either at, or from and to and perhaps steps"),
    };
    let mut weights = vec![Number::from(0); names.len()];
    for weight in keys
        .required("weights", "a weight for each source that goes on")?
        .named("a mapping of names")?
    {
        weights[weight.among("source", names)?] = weight.number()?;
    }
    Ok(Phase { turns, steps: keys.get("steps").map_or(Ok(STEPS), Entry::whole)?, weights })
}

fn skips(entry: Entry) -> Result<Skips, Error> {
    let range = |node: &Node| -> Option<Range<u64>> {
        let (start, stop) = match &node.value {
            Value::Scalar(text) => text.split_once("..")?,
            Value::List(pair) if pair.len() == 2 => (pair[0].scalar()?, pair[1].scalar()?),
            _ => return None,
        };
        Some(whole(start)?..whole(stop)?)
    };
    let read =
        |it: Entry| range(it.node).map_or_else(|| it.expected("turns such as 1000..1064"), Ok);
    let ranges = entry.items().map(read).collect::<Result<Vec<_>, _>>()?;
    Skips::new(ranges).or_else(|error| entry.refuse(error))
}

fn after(entry: Entry) -> Result<After, Error> {
    let keys = entry.keys(&["recipe", "turn"])?;
    Ok(After {
        recipe: keys.required("recipe", "the file of the earlier stage")?.text("a file")?.into(),
        turn: keys.required("turn", "the turn at which that stage was left")?.whole()?,
        line: entry.node.line,
    })
}
