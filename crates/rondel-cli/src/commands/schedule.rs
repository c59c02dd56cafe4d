//! `rondel schedule`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::ArgGroup;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rondel::{Number, Rule};

use super::query::{Column, Query};
use super::shares::{self, WeightFlags};
use crate::input::sources::{Meaning, Options};
use crate::output::report::{Cell, Format};
use crate::output::{printable, progress};

/// Hand out turns or seats by speed or by weight, exactly, from any turn
#[derive(clap::Args)]
#[command(groups = [ArgGroup::new("shares").required(true), ArgGroup::new("query").required(true), ArgGroup::new("file")])]
#[command(after_help = "\
Examples:
  rondel schedule --periods 3,5,6 --turns 10 --last
  rondel schedule --weights-file votes.csv --column votes --rule dhondt --turns 120
  rondel schedule --weights 5,3,2 --list 0..10 --format csv")]
pub struct Schedule {
    #[command(flatten)]
    shares: WeightFlags,
    /// The time that each source needs for a turn, such as 3,5,6 or ann=3,bob=5
    #[arg(long, value_name = "LIST", group = "shares", allow_hyphen_values = true)]
    periods: Option<String>,
    /// A file of periods: a table, JSON or YAML
    #[arg(long, value_name = "FILE", groups = ["shares", "file"])]
    periods_file: Option<PathBuf>,
    /// When a source is due [default: adams for periods, sainte-lague for weights]
    #[arg(long, value_parser = rule())]
    rule: Option<Rule>,
    /// Give no turn to a source with less than this share of the total, such as 5%
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with_all = ["periods", "periods_file"])]
    threshold: Option<Number>,
    #[command(flatten)]
    query: Query,
    /// With --turns, also show each source's last turn
    #[arg(long, conflicts_with = "list")]
    last: bool,
    #[command(flatten)]
    options: Options,
}

fn rule() -> impl TypedValueParser<Value = Rule> {
    let rules = [
        ("adams", "At the start of its period, so each gets a turn before any gets two"),
        ("sainte-lague", "In the middle, which favours neither large nor small (Webster)"),
        ("dhondt", "At the end, which favours large sources (Jefferson)"),
    ];
    let values = rules.map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(values).try_map(|name| name.parse())
}

fn share(text: &str) -> Result<Number, &'static str> {
    let share = text.parse().ok().filter(|share: &Number| share.times(1) == Some(0));
    share.ok_or("expected a share below 100%, such as 5% or 0.05")
}

impl Schedule {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let (names, mut schedule, rates) = self.read()?;
        if let Some(rule) = self.rule {
            schedule = schedule.with_rule(rule);
        }
        if let Some(stretch) = self.query.list {
            return Ok(self.query.write_list(
                out,
                &names,
                stretch,
                schedule.iter_from(stretch.start),
            )?);
        }

        let turns = self.query.turns.unwrap_or_default();
        let ties = schedule.ties(turns);
        let last_turns = self
            .last
            .then(|| progress::show("finding last turns", None, || schedule.last_turns(turns)));
        let last = |source: usize| {
            last_turns.as_ref().and_then(|last| last[source]).map_or(Cell::Empty, Cell::Number)
        };
        let tied = |source: usize| Cell::Flag(ties.binary_search(&source).is_ok());
        let for_people = self.query.format == Format::Table;
        let more: [Option<Column>; 2] =
            [self.last.then_some(("last", &last)), (!for_people).then_some(("tied", &tied))];
        let more: Vec<Column> = more.into_iter().flatten().collect();
        self.query.write_counts(out, &names, &schedule.counts(turns), &rates, &more)?;
        if for_people && !ties.is_empty() {
            let winner = schedule.turn(turns - 1).source;
            write_tie(
                out,
                &names,
                ties.split_at(ties.partition_point(|&source| source <= winner)),
            )?;
        }
        Ok(())
    }

    /// The sources' names, their schedule, and their rates.
    fn read(&self) -> Result<(Vec<String>, rondel::Schedule, Vec<f64>)> {
        if self.periods.is_some() || self.periods_file.is_some() {
            let (list, file) = (self.periods.as_deref(), self.periods_file.as_deref());
            let options = Options { meaning: Meaning::Period, ..self.options.clone() };
            return shares::read(list, file, &options, |sources| {
                let periods = sources.periods()?;
                let rates = periods.iter().map(|&period| 1.0 / period as f64).collect();
                Ok((sources.into_names(), rondel::Schedule::from_periods(&periods)?, rates))
            });
        }
        let (names, mut weights) = self.shares.read(&self.options)?;
        if let Some(share) = &self.threshold {
            let none = |_| anyhow!("--threshold: every source is below it");
            weights = weights.with_threshold(share).map_err(none)?;
        }
        let rates = weights.as_slice().iter().map(|&weight| weight as f64).collect();
        Ok((names, rondel::Schedule::from_weights(&weights), rates))
    }
}

fn write_tie(
    out: &mut impl Write,
    names: &[String],
    (winners, losers): (&[usize], &[usize]),
) -> io::Result<()> {
    const SHOWN: usize = 5;
    let list = |sources: &[usize]| {
        let shown: Vec<_> =
            sources.iter().take(SHOWN).map(|&source| printable(&names[source])).collect();
        let more = if sources.len() > SHOWN {
            format!(" and {} more", sources.len() - SHOWN)
        } else {
            String::new()
        };
        shown.join(", ") + &more
    };
    writeln!(
        out,
        "\nnote: a tie decided the final turn, by input order: {} before {}",
        list(winners),
        list(losers)
    )
}
