//! The flags that make a mix a plan, and the questions that only a plan answers.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rondel::mix::plan::{Error, Limits};
use rondel::mix::{Matched, match_names};
use rondel::{Mix, Plan};

use crate::commands::query::{self, Column, Query};
use crate::commands::{Usage, shares};
use crate::input::quote;
use crate::input::sources::{Meaning, Options, Sources, list};
use crate::output;
use crate::output::report::{Cell, Format, Report};

const LISTED: [&str; 5] = ["turn", "name", "position", "epoch", "item"];

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Plans, which also say which item is read")]
pub struct PlanFlags {
    /// How many items each source has, such as 9M,1M or web=9M,code=1M
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    sizes: Option<String>,
    /// A file of sizes: a table, JSON or YAML
    #[arg(long, value_name = "FILE", group = "file", conflicts_with = "sizes")]
    pub sizes_file: Option<PathBuf>,
    /// Its column, where --column is for the file of weights
    #[arg(long, value_name = "NAME", requires = "sizes_file")]
    sizes_column: Option<String>,
    /// Its key, where --key is for the file of weights
    #[arg(long, value_name = "PATH", requires = "sizes_file")]
    sizes_key: Option<String>,
    /// The most times that a source is read: one number for all, or such as code=2,books=3.5 [default: 1]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    epochs: Option<String>,
    /// Let a source drop out at its limit, and go on until nothing is left
    #[arg(long)]
    drain: bool,
    /// Read each source again and again, with no limit
    #[arg(long, conflicts_with_all = ["epochs", "drain"])]
    repeat: bool,
    /// End the plan after N turns
    #[arg(long, value_name = "N", value_parser = query::turn)]
    length: Option<u64>,
    /// Shuffle each epoch of each source
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// With a seed, keep runs of B neighbouring items close together, so that storage is read in large pieces
    #[arg(long, value_name = "B")]
    block: Option<NonZeroU64>,
    /// List the turns that read this item
    #[arg(long, value_name = "NAME:ITEM", group = "query", value_parser = item)]
    pub find: Option<(String, u64)>,
}

/// Where a plan comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Flags,
    Loaded,
}

fn item(text: &str) -> Result<(String, u64), String> {
    let (name, item) =
        text.rsplit_once(':').ok_or("expected a source and an item, such as web:1000")?;
    Ok((name.into(), query::turn(item)?))
}

impl PlanFlags {
    /// The plan, if there are sizes. The flags change what was `loaded`.
    pub fn build(
        &self,
        mix: &Mix,
        loaded: Option<&Plan>,
        weights: (Option<&Path>, &Options),
    ) -> Result<Option<Plan>> {
        let Some(sizes) = self.sizes(mix, loaded, weights)? else {
            let limited =
                self.epochs.is_some() || self.drain || self.repeat || self.length.is_some();
            ensure!(
                !limited && self.seed.is_none() && self.block.is_none() && self.find.is_none(),
                Usage(
                    "the flags of a plan need the sources' sizes; pass --sizes or --sizes-file"
                        .into()
                )
            );
            return Ok(None);
        };
        let mut options = loaded.map(Plan::options).cloned().unwrap_or_default();
        options.limits = self.limits(mix, loaded, &sizes)?;
        options.length = self.length.map(u128::from).or(options.length);
        options.drain = self.drain || options.drain && !self.repeat;
        (options.seed, options.block) = (self.seed.or(options.seed), self.block.or(options.block));
        Plan::new(mix.clone(), sizes, options).map(Some).map_err(hinted)
    }

    /// A longer plan, if a query needs `reach` turns and `plan` ends sooner. That is an error
    /// unless the plan is new and nothing has limited its epochs.
    pub fn lengthened(&self, plan: &Plan, reach: u128, origin: Origin) -> Result<Option<Plan>> {
        let (mix, length, mut options) = (plan.mix(), plan.length(), plan.options().clone());
        if reach <= length {
            return Ok(None);
        }
        ensure!(options.length.is_none(), Error::PastTheEnd { needed: reach, length });
        options.length = Some(reach);
        if origin == Origin::Flags && self.epochs.is_none() && !self.drain {
            let name = quote(&mix.names()[mix.turn(length as u64).source]);
            output::tell(
                "note",
                format_args!(
                    "{name} has no item left for turn {length}, so sources are read again; --epochs or --drain limits that"
                ),
            );
            options.limits = Limits::Repeat;
        }
        Plan::new(mix.clone(), plan.sizes().into(), options).map(Some).map_err(hinted)
    }

    fn sizes(
        &self,
        mix: &Mix,
        loaded: Option<&Plan>,
        (weights_file, options): (Option<&Path>, &Options),
    ) -> Result<Option<Vec<u64>>> {
        let mut sizes = vec![None; mix.names().len()];
        if self.sizes.is_some() || self.sizes_file.is_some() {
            let (list, file) = (self.sizes.as_deref(), self.sizes_file.as_deref());
            sizes = shares::read(list, file, &self.options(weights_file, options), |sources| {
                by_source(sources.wholes(Meaning::Size)?, sources, mix)
            })?;
        } else if loaded.is_none() {
            return Ok(None);
        }
        let size = |(source, size): (usize, Option<u64>)| {
            let missing = || {
                anyhow!(
                    "there is no size for {}; pass it with --sizes",
                    quote(&mix.names()[source])
                )
            };
            size.or(loaded.and_then(|plan| plan.sizes().get(source).copied())).ok_or_else(missing)
        };
        sizes.into_iter().enumerate().map(size).collect::<Result<_>>().map(Some)
    }

    /// The flags for reading a file apply to both files, but for those that name a column or a key.
    fn options(&self, weights_file: Option<&Path>, shared: &Options) -> Options {
        let mut options = Options { meaning: Meaning::Size, ..shared.clone() };
        if weights_file.is_some() {
            (options.column, options.key, options.prefix) = (None, None, "sizes-");
            options.name_column.take_if(|_| weights_file != self.sizes_file.as_deref());
        }
        options.column = self.sizes_column.clone().or(options.column);
        options.key = self.sizes_key.clone().or(options.key);
        options
    }

    fn limits(&self, mix: &Mix, loaded: Option<&Plan>, sizes: &[u64]) -> Result<Limits> {
        let epochs = match (&self.epochs, loaded.map(|plan| &plan.options().limits)) {
            _ if self.repeat => return Ok(Limits::Repeat),
            (None, Some(Limits::Repeat)) if !self.drain => return Ok(Limits::Repeat),
            (None, _) => vec![None; sizes.len()],
            (Some(list), _) => {
                let read = |sources: Sources| match &sources.numbers[..] {
                    [all] if !sources.is_named() => Ok(vec![Some(all.clone()); sizes.len()]),
                    numbers => by_source(numbers.to_vec(), sources, mix),
                };
                list::parse(list, Meaning::Epochs).and_then(read).context("--epochs")?
            }
        };
        let numbers: Vec<_> =
            epochs.iter().map(|epochs| epochs.clone().unwrap_or(1.into())).collect();
        let mut limits = Limits::epochs(&numbers, sizes)?;
        // A source for which the flags name no epochs keeps those that it had.
        if let (Limits::Items(limits), Some((Limits::Items(old), old_sizes))) =
            (&mut limits, loaded.map(|plan| (&plan.options().limits, plan.sizes())))
        {
            let kept = |&source: &usize| epochs[source].is_none() && old_sizes[source] > 0;
            for source in (0..old.len()).filter(kept) {
                let scaled = u128::from(old[source]) * u128::from(sizes[source]);
                limits[source] =
                    (scaled / u128::from(old_sizes[source])).try_into().unwrap_or(u64::MAX);
            }
        }
        Ok(limits)
    }

    pub fn answer(&self, plan: &Plan, query: &Query, out: &mut impl Write) -> Result<()> {
        let last = plan.length().saturating_sub(1) as u64;
        if let Some((name, item)) = &self.find {
            let mut sources =
                (0..plan.sizes().len()).filter(|&source| plan.mix().names()[source] == *name);
            let (Some(source), None) = (sources.next(), sources.next()) else {
                bail!("--find: there is not exactly one source called {}", quote(name));
            };
            let turns = plan.turns_of(source, *item).context("--find")?;
            return list(
                plan,
                query.format,
                last,
                turns.map(|turn| Ok((turn, plan.counts(turn)?[source]))),
                out,
            );
        }
        if let Some(stretch) = query.list {
            let mut counts = plan.counts(stretch.start)?;
            let position = |turn: u64| {
                let count = &mut counts[plan.get(turn).context("the plan has ended")?.source];
                Ok((turn, std::mem::replace(count, count.wrapping_add(1))))
            };
            return list(plan, query.format, stretch.last(), stretch.turns().map(position), out);
        }

        let turns = query.turns.map_or(
            u64::try_from(plan.length()).ok().context("the plan has no end; pass --turns"),
            Ok,
        )?;
        let (counts, sizes, for_people) =
            (plan.counts(turns)?, plan.sizes(), query.format == Format::Table);
        let ends = if for_people { plan.ends() } else { Vec::new() };
        let size = |source: usize| Cell::Number(sizes[source]);
        let epochs = |source: usize| {
            if sizes[source] == 0 {
                Cell::Empty
            } else {
                Cell::Ratio(counts[source] as f64 / sizes[source] as f64)
            }
        };
        let end = |source: usize| ends[source].map_or(Cell::Empty, Cell::Number);
        let more: [Column; 3] = [("size", &size), ("epochs", &epochs), ("runs out", &end)];
        Ok(query.write_counts(
            out,
            plan.mix().names(),
            &counts,
            &query::targets(plan.mix(), turns),
            &more[..2 + usize::from(for_people)],
        )?)
    }
}

/// Writes some turns, each of which is given with its position.
fn list(
    plan: &Plan,
    format: Format,
    last: u64,
    turns: impl Iterator<Item = Result<(u64, u64)>>,
    out: &mut impl Write,
) -> Result<()> {
    let largest = plan.sizes().iter().copied().fold(last, u64::max);
    let mut report = Report::new(out, format, &LISTED, plan.mix().names(), |title| {
        if title == "item" {
            largest
        } else if title == "epoch" {
            0
        } else {
            last
        }
    })?;
    for turn in turns {
        let (turn, position) = turn?;
        let sample = plan.get(turn).context("the plan has ended")?;
        let [turn, position, epoch, item] =
            [turn, position, sample.epoch, sample.item].map(Cell::Number);
        report.row(&[turn, Cell::Name(sample.source), position, epoch, item])?;
    }
    Ok(report.finish()?)
}

/// Puts values in the order of the mix's sources: by their names if they have any.
fn by_source<T: Clone>(values: Vec<T>, sources: Sources, mix: &Mix) -> Result<Vec<Option<T>>> {
    if !sources.is_named() {
        let (given, count) = (values.len(), mix.names().len());
        ensure!(
            given == count,
            "there are {count} sources but {given} numbers; expected one for each source"
        );
        return Ok(values.into_iter().map(Some).collect());
    }
    let names = sources.into_names();
    let Matched { places, unknown } = match_names(mix.names(), &names)?;
    if let Some(&place) = unknown.first() {
        bail!("the mix has no source {}; give it a weight, even 0", quote(&names[place]));
    }
    Ok(places.into_iter().map(|place| Some(values[place?].clone())).collect())
}

fn hinted(error: Error) -> anyhow::Error {
    match error {
        Error::RunsOut { .. } => anyhow!("{error}; pass more --epochs, or --drain"),
        Error::Empty { .. } => anyhow!("{error}; pass --drain to leave it out"),
        Error::Options { .. } => Usage(error.to_string()).into(),
        error => error.into(),
    }
}
