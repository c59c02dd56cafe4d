//! From what a recipe says, and how its sources pack, to a run.

use std::fmt::Display;

use super::{Lined, Recipe};
use crate::mix::plan::{self, Limits, Options};
use crate::pack::Packing;
use crate::run::{self, Run};
use crate::tree::{Error, refuse};
use crate::{Mix, Number, Plan, Weights};

impl Recipe {
    /// The run, given the training rows of each source.
    ///
    /// Fails, and says what would fit, if a source runs out before the budget does, or if a phase, a
    /// skipped turn or an excluded document is never reached.
    pub fn run(&self, packings: Vec<Packing>) -> Result<Run, Error> {
        if packings.len() != self.sources.len() {
            return Err(unplaced(run::Error::OtherSources));
        }
        let plan = self.plan(self.mix(&packings)?, packings.iter().map(Packing::len).collect())?;
        self.check_phases(plan.length())?;

        let source = |(packing, source): (Packing, &super::Source)| {
            Some(run::Source { packing, excluded: source.exclude.clone() })
        };
        let sources = packings.into_iter().zip(&self.sources).map(source).collect();
        let skips = self.skips.as_ref().map(|it| it.value.clone()).unwrap_or_default();
        Run::new(plan, skips, sources).map_err(|error| {
            let line = match &error {
                run::Error::NoDocument { name, .. } => self.line_of(name),
                _ => self.skips.as_ref().map(|it| it.line),
            };
            Error { line, ..unplaced(error) }
        })
    }

    fn mix(&self, packings: &[Packing]) -> Result<Mix, Error> {
        let in_rows = |line: u32, weights: Vec<&Number>| {
            let scaled = |(weight, packing): (&Number, &Packing)| match packing.tokens() {
                0 => weight.scaled(1, self.length),
                tokens => weight.scaled(packing.len(), tokens),
            };
            let weights: Vec<Number> = weights.into_iter().zip(packings).map(scaled).collect();
            Weights::from_numbers(&weights).or_else(|error| refuse(line, error))
        };
        // The sources' own weights start the run, unless they have none and a phase does.
        let own: Vec<&Number> = self.sources.iter().map(|source| &source.weight).collect();
        let first = match self.phases.first() {
            Some(Lined { line, value }) if value.turns.end == 0 => {
                if !own.iter().all(|weight| weight.is_zero()) {
                    return refuse(
                        *line,
                        "this phase is at turn 0, so the sources' own weights are never used; places are in tokens",
                    );
                }
                in_rows(*line, value.weights.iter().collect())?
            }
            _ => in_rows(self.sources[0].line, own)?,
        };
        let mut mix =
            Mix::named(self.sources.iter().map(|it| &it.name), &first).map_err(unplaced)?;

        let mut last: Option<&super::Phase> = None;
        for Lined { line, value: phase } in &self.phases {
            // A ramp may start where a phase does, since it starts from that phase's weights.
            if let Some(last) = last.replace(phase).map(|last| last.turns.end)
                && (phase.turns.start < last || phase.turns.end == last)
            {
                let reason = format!(
                    "this phase does not come after the one before it, at {}",
                    self.shown(last.into())
                );
                return refuse(*line, reason);
            }
            let weights = in_rows(*line, phase.weights.iter().collect())?;
            mix = mix
                .ramp(phase.turns.clone(), &weights, phase.steps)
                .or_else(|error| refuse(*line, error))?;
        }
        Ok(mix)
    }

    fn plan(&self, mix: Mix, sizes: Vec<u64>) -> Result<Plan, Error> {
        let epochs: Vec<Number> = self.sources.iter().map(|source| source.epochs.clone()).collect();
        let options = Options {
            length: self.turns.as_ref().map(|turns| turns.value.into()),
            limits: Limits::epochs(&epochs, &sizes).map_err(unplaced)?,
            drain: self.drain,
            seed: Some(self.seed),
            block: None,
        };
        Plan::new(mix.clone(), sizes.clone(), options).map_err(|error| match error {
            plan::Error::RunsOut { length, name, turns } => {
                let source = mix.turn(turns).source;
                let hundredths = (100 * u128::from(mix.counts(length as u64)[source])).div_ceil(sizes[source].into());
                let reason = format!(
                    "source '{name}' runs out after {}, before the budget does; give it epochs: {}.{:02}, or lower its weight, or set tokens: {} or drain: true",
                    self.shown(turns.into()),
                    hundredths / 100,
                    hundredths % 100,
                    u128::from(turns) * u128::from(self.length),
                );
                Error { line: self.line_of(&name), reason }
            }
            plan::Error::PastTheEnd { length, .. } => Error {
                line: self.turns.as_ref().map(|turns| turns.line),
                reason: format!("the sources are drained after {}; lower tokens to that, or give them more epochs", self.shown(length)),
            },
            plan::Error::Empty { name } => Error {
                line: self.line_of(&name),
                reason: format!("source '{name}' has no tokens to train on; take its weight away, or set drain: true"),
            },
            error => unplaced(error),
        })
    }

    fn check_phases(&self, length: u128) -> Result<(), Error> {
        for Lined { line, value: phase } in &self.phases {
            if u128::from(phase.turns.start) >= length || u128::from(phase.turns.end) > length {
                let (needed, had) = (self.shown(phase.turns.end.into()), self.shown(length));
                return refuse(
                    *line,
                    format!(
                        "this phase's weights are reached at {needed}, but the run ends after {had}; move it before that, or give the run more tokens and epochs"
                    ),
                );
            }
        }
        Ok(())
    }

    fn line_of(&self, name: &str) -> Option<u32> {
        self.sources.iter().find(|source| source.name == name).map(|source| source.line)
    }

    /// A place in the run, in both its units.
    fn shown(&self, turns: u128) -> String {
        format!("{} tokens ({turns} turns)", turns * u128::from(self.length))
    }
}

fn unplaced(error: impl Display) -> Error {
    Error { line: None, reason: error.to_string() }
}
