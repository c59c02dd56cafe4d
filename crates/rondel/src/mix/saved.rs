//! The stored forms of a mix and of a plan. Every later release must read what this one writes.

use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plan::{Limits, Options, Plan};
use super::{Mix, check_len, check_size};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a saved mix")]
struct Saved {
    // Checked as soon as it is read, so a newer file is not blamed for its new fields.
    #[serde(deserialize_with = "known_version")]
    version: u64,
    names: Vec<String>,
    phases: Vec<SavedPhase>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a phase")]
struct SavedPhase {
    start: Digits,
    weights: Vec<Digits>,
}

/// A number stored as a string, because many JSON tools round numbers above 2⁵³.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Digits(u64);

impl From<Digits> for String {
    fn from(digits: Digits) -> Self {
        digits.0.to_string()
    }
}

impl TryFrom<String> for Digits {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let shown = || text.chars().take(40).collect::<String>();
        text.parse().map(Self).map_err(|_| format!("{:?} is not a whole 64-bit number", shown()))
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match u64::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format!(
            "found format version {other}, but this release reads version {VERSION}"
        ))),
    }
}

impl Saved {
    fn load(self) -> Result<Mix, Box<dyn std::error::Error>> {
        let last = self.phases.last().ok_or("the mix has no phases")?;
        check_len("weights in the last phase", last.weights.len(), self.names.len())?;
        check_size(self.phases.len(), self.names.len())?;
        let mut mix = Mix { names: Arc::new(self.names), phases: Vec::new() };
        for (index, SavedPhase { start: Digits(start), weights }) in
            self.phases.into_iter().enumerate()
        {
            let weights: Vec<u64> = weights.iter().map(|weight| weight.0).collect();
            let previous = mix.phases.last();
            let sum = weights.iter().copied().try_fold(0, u64::checked_add);
            let fault = if previous.map_or(start > 0, |previous| start <= previous.start) {
                "is out of order; expected starts that rise from 0"
            } else if previous.is_some_and(|previous| weights.len() < previous.weights.len()) {
                "has fewer weights than the phase before it"
            } else if weights.len() > mix.names.len() {
                "has more weights than there are names"
            } else if sum.is_none_or(|sum| sum == 0) {
                "has weights whose sum is 0 or does not fit 64 bits"
            } else {
                mix.push(start, weights);
                continue;
            };
            return Err(format!("phase {index}, at turn {start}, {fault}").into());
        }
        Ok(mix)
    }
}

/// Writes the versioned form that the `rondel` command and the Python package share.
impl Serialize for Mix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let phases = self.phases().map(|(start, weights)| SavedPhase {
            start: Digits(start),
            weights: weights.iter().copied().map(Digits).collect(),
        });
        Saved { version: VERSION, names: self.names().to_vec(), phases: phases.collect() }
            .serialize(serializer)
    }
}

/// Fails on an unknown version, and on anything that no mix would have written.
impl<'de> Deserialize<'de> for Mix {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?.load().map_err(D::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a saved plan")]
struct SavedPlan {
    #[serde(deserialize_with = "known_version")]
    version: u64,
    mix: Mix,
    sizes: Vec<Digits>,
    // Naming the default reader makes a missing field an error, where it would be `None`.
    /// `None` to repeat.
    #[serde(deserialize_with = "Option::deserialize")]
    limits: Option<Vec<Digits>>,
    drain: bool,
    #[serde(deserialize_with = "Option::deserialize")]
    seed: Option<Digits>,
    #[serde(deserialize_with = "Option::deserialize")]
    block: Option<Digits>,
    /// It may be 2⁶⁴.
    #[serde(deserialize_with = "Option::deserialize")]
    length: Option<String>,
}

/// Writes the versioned form that the `rondel` command and the Python package share.
impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (options, digits) =
            (self.options(), |numbers: &[u64]| numbers.iter().copied().map(Digits).collect());
        let saved = SavedPlan {
            version: VERSION,
            mix: self.mix().clone(),
            sizes: digits(self.sizes()),
            limits: if let Limits::Items(limits) = &options.limits {
                Some(digits(limits))
            } else {
                None
            },
            drain: options.drain,
            seed: options.seed.map(Digits),
            block: options.block.map(|block| Digits(block.get())),
            length: options.length.map(|length| length.to_string()),
        };
        saved.serialize(serializer)
    }
}

/// Fails on an unknown version, and on anything that no plan would have written.
impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (saved, numbers) = (SavedPlan::deserialize(deserializer)?, |all: Vec<Digits>| {
            all.iter().map(|digits| digits.0).collect()
        });
        let options = Options {
            length: saved
                .length
                .map(|length| length.parse())
                .transpose()
                .map_err(|_| D::Error::custom("the length is not a whole number"))?,
            limits: saved.limits.map_or(Limits::Repeat, |limits| Limits::Items(numbers(limits))),
            drain: saved.drain,
            seed: saved.seed.map(|seed| seed.0),
            block: saved
                .block
                .map(|block| block.0.try_into())
                .transpose()
                .map_err(|_| D::Error::custom("the block is 0"))?,
        };
        Self::new(saved.mix, numbers(saved.sizes), options).map_err(D::Error::custom)
    }
}
