//! The flags that change a mix's weights along the way.

use anyhow::{Context, Result};
use rondel::Mix;

use crate::commands::{query, shares};
use crate::input::sources::{Meaning, list};
use crate::output;

#[derive(clap::Args)]
#[group(skip)]
pub struct Changes {
    /// Change the weights from TURN on, replacing any change at or after it; may be repeated
    #[arg(long, value_name = "TURN:LIST", value_parser = then)]
    then: Vec<Change>,
    /// Move the shares linearly from turn A to turn B, where these weights take over; may be repeated
    #[arg(long, value_name = "A..B:LIST", value_parser = ramp)]
    ramp: Vec<Change>,
    /// The phases that a ramp is made of
    #[arg(long, value_name = "N", default_value_t = 100, requires = "ramp")]
    steps: u64,
}

#[derive(Clone)]
struct Change {
    start: u64,
    /// The end of a ramp.
    stop: Option<u64>,
    list: String,
}

fn then(text: &str) -> Result<Change, String> {
    let (turn, list) =
        text.split_once(':').ok_or("expected a turn and weights, such as 1000:5,3,2")?;
    Ok(Change { start: query::turn(turn)?, stop: None, list: list.into() })
}

fn ramp(text: &str) -> Result<Change, String> {
    let parts =
        text.split_once(':').and_then(|(turns, list)| Some((turns.split_once("..")?, list)));
    let ((start, stop), list) =
        parts.ok_or("expected two turns and weights, such as 900..1000:5,3,2")?;
    let (start, stop) = (query::turn(start)?, query::turn(stop)?);
    (start <= stop)
        .then(|| Change { start, stop: Some(stop), list: list.into() })
        .ok_or(format!("expected an end of at least {start}"))
}

impl Changes {
    /// Each flag's changes go in the order given, and the two are merged by their first turns.
    pub fn apply(&self, mut mix: Mix) -> Result<Mix> {
        let (mut thens, mut ramps) = (self.then.iter().peekable(), self.ramp.iter().peekable());
        while let Some(change) = thens
            .next_if(|then| ramps.peek().is_none_or(|ramp| then.start <= ramp.start))
            .or_else(|| ramps.next())
        {
            let flag = format!(
                "{} {}",
                if change.stop.is_some() { "--ramp" } else { "--then" },
                change.start
            );
            let changed = self.change(&mix, change).context(flag.clone())?;
            if mix.phases().last().is_some_and(|(last, _)| last > change.start)
                && let Some((later, _)) = mix.phases().find(|&(start, _)| start > change.start)
            {
                output::tell(
                    "note",
                    format_args!("{flag} replaces the later change at turn {later}"),
                );
            }
            mix = changed;
        }
        Ok(mix)
    }

    fn change(&self, mix: &Mix, &Change { start, stop, ref list }: &Change) -> Result<Mix> {
        let sources = list::parse(list, Meaning::Weight)?;
        let weights = shares::weights(&sources)?;
        Ok(match (stop, sources.is_named()) {
            (None, false) => mix.then(start, &weights),
            (None, true) => mix.then_named(start, sources.into_names(), &weights),
            (Some(stop), false) => mix.ramp(start..stop, &weights, self.steps),
            (Some(stop), true) => {
                mix.ramp_named(start..stop, sources.into_names(), &weights, self.steps)
            }
        }?)
    }
}
