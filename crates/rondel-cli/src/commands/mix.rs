//! `rondel mix`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ArgGroup;

use super::Usage;
use super::query::{self, Query};
use super::shares::{self, WeightFlags};
use crate::input::sources::{Meaning, Options, list};
use crate::input::{self, saved};
use crate::output;
use crate::output::file::{self, Draft};

/// Blend sources by weight, keeping each within two turns of its share, from any turn
#[derive(clap::Args)]
#[command(groups = [ArgGroup::new("shares").required(true), ArgGroup::new("query"), ArgGroup::new("file")])]
#[command(group = ArgGroup::new("result").args(["turns", "list", "save"]).required(true).multiple(true))]
#[command(after_help = "\
Examples:
  rondel mix --weights web=0.67,code=0.15,books=0.18 --turns 1e12
  rondel mix --weights web=3,code=1 --then 1000:web=1,math=1 --save mix.json
  rondel mix --load mix.json --list 998..1004 --format csv")]
pub struct Mix {
    #[command(flatten)]
    shares: WeightFlags,
    /// A mix that --save wrote
    #[arg(long, value_name = "FILE", group = "shares")]
    load: Option<PathBuf>,
    /// Change the weights from TURN on, replacing any change at or after it; may be repeated
    #[arg(long, value_name = "TURN:LIST", value_parser = change)]
    then: Vec<(u64, String)>,
    /// Save the mix as JSON
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    query: Query,
    #[command(flatten)]
    options: Options,
}

fn change(text: &str) -> Result<(u64, String), String> {
    let (turn, list) =
        text.split_once(':').ok_or("expected a turn and weights, such as 1000:5,3,2")?;
    Ok((query::turn(turn)?, list.into()))
}

impl Mix {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let mix = self.then.iter().try_fold(self.read()?, |mix, (turn, list)| {
            then(&mix, *turn, list).with_context(|| format!("--then {turn}"))
        })?;
        // The saved mix appears only once the answer has been given, or is no longer wanted.
        let draft = self.save.is_some().then(|| self.save(&mix, out)).transpose()?.flatten();
        let answered = self.answer(&mix, out).and_then(|()| Ok(out.flush()?));
        if answered.as_ref().err().is_none_or(output::is_closed_pipe) {
            draft.map_or(Ok(()), Draft::publish)?;
        }
        answered
    }

    fn answer(&self, mix: &rondel::Mix, out: &mut impl Write) -> Result<()> {
        if let Some(stretch) = self.query.list {
            self.query.write_list(out, mix.names(), stretch, mix.iter_from(stretch.start))?;
        } else if let Some(turns) = self.query.turns {
            self.query.write_counts(
                out,
                mix.names(),
                &mix.counts(turns),
                &targets(mix, turns),
                &[],
            )?;
        }
        Ok(())
    }

    fn read(&self) -> Result<rondel::Mix> {
        if self.load.is_some() {
            return input::read(self.load.as_deref(), |input| saved::read(input.bytes));
        }
        let (names, weights) = self.shares.read(&self.options)?;
        Ok(rondel::Mix::named(names, &weights)?)
    }

    fn save(&self, mix: &rondel::Mix, out: &mut impl Write) -> Result<Option<Draft>> {
        let json = serde_json::to_string(mix)? + "\n";
        let Some(path) = input::file(self.save.as_deref()) else {
            if self.query.turns.is_some() || self.query.list.is_some() {
                Err(Usage(
                    "--save - and a query cannot share standard output; save to a file".into(),
                ))?;
            }
            out.write_all(json.as_bytes())?;
            return Ok(None);
        };
        // Saving over the mix that was loaded is how a phase is added to it.
        if self.shares.weights_file.is_some() {
            file::protect(self.shares.weights_file.as_deref(), path)?;
        }
        let mut draft = Draft::new(path)?;
        draft.write(json.as_bytes())?;
        Ok(Some(draft))
    }
}

fn then(mix: &rondel::Mix, turn: u64, list: &str) -> Result<rondel::Mix> {
    let sources = list::parse(list, Meaning::Weight)?;
    let weights = shares::weights(&sources)?;
    let changed = if sources.is_named() {
        mix.then_named(turn, sources.into_names(), &weights)
    } else {
        mix.then(turn, &weights)
    }?;
    if changed.phases().len() <= mix.phases().len()
        && let Some((start, _)) = mix.phases().find(|&(start, _)| start > turn)
    {
        output::tell(
            "note",
            format_args!("--then {turn} replaces the later change at turn {start}"),
        );
    }
    Ok(changed)
}

/// Each source's due part of the first `turns` turns, over all the phases that they reach.
fn targets(mix: &rondel::Mix, turns: u64) -> Vec<f64> {
    let mut targets = vec![0.0; mix.names().len()];
    let ends = mix.phases().skip(1).map(|(start, _)| start).chain([u64::MAX]);
    for ((start, weights), end) in mix.phases().zip(ends) {
        let scale =
            end.min(turns.max(1)).saturating_sub(start) as f64 / weights.iter().sum::<u64>() as f64;
        targets
            .iter_mut()
            .zip(weights)
            .for_each(|(target, &weight)| *target += scale * weight as f64);
    }
    targets
}
