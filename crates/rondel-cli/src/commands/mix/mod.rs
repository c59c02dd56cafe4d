//! `rondel mix`.

mod changes;
mod plan;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ArgGroup;
use rondel::Plan;

use super::query::{self, Query};
use super::shares::WeightFlags;
use super::{Usage, chart};
use crate::input::saved::{self, Saved};
use crate::input::sources::Options;
use crate::output::file::{self, Draft};
use crate::{input, output};
use changes::Changes;
use plan::{Origin, PlanFlags};

/// Blend sources by weight, keeping each within two turns of its share, from any turn
#[derive(clap::Args)]
#[command(groups = [ArgGroup::new("shares").required(true), ArgGroup::new("query"), ArgGroup::new("file").multiple(true)])]
#[command(group = ArgGroup::new("result").args(["turns", "list", "find", "save", "svg", "sizes", "sizes_file"]).required(true).multiple(true))]
#[command(after_help = "\
Examples:
  rondel mix --weights web=0.67,code=0.15,books=0.18 --turns 1e12
  rondel mix --weights web=3,code=1 --then 1000:web=1,math=1 --save mix.json
  rondel mix --load mix.json --list 998..1004 --format csv
  rondel mix --weights web=3,code=1 --sizes web=9M,code=1M --epochs code=2 --drain --svg run.svg")]
pub struct Mix {
    #[command(flatten)]
    shares: WeightFlags,
    /// A mix or a plan that --save wrote
    #[arg(long, value_name = "FILE", group = "shares")]
    load: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    /// Save the mix, or with sizes the plan, as JSON
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Draw the shares over the run
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    query: Query,
    #[command(flatten)]
    plan: PlanFlags,
    #[command(flatten)]
    options: Options,
}

impl Mix {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let outputs = [&self.save, &self.svg].map(Option::as_deref);
        let printed =
            outputs.iter().flatten().filter(|&&path| input::file(Some(path)).is_none()).count();
        let asked = self.query.reach().is_some() || self.plan.find.is_some();
        if printed + usize::from(asked) > 1 {
            let flag = if outputs[0].is_some_and(|path| path.as_os_str() == "-") {
                "--save"
            } else {
                "--svg"
            };
            Err(Usage(format!(
                "{flag} - and a query cannot share standard output; save to a file"
            )))?;
        }

        if let [Some(save), Some(svg)] = outputs.map(input::file)
            && file::are_one(save, svg)
        {
            Err(Usage(format!("--save and --svg both name {}; choose two files", svg.display())))?;
        }

        let (mix, loaded) = match self.read()? {
            Saved::Mix(mix) => (self.changes.apply(mix)?, None),
            Saved::Plan(plan) => (self.changes.apply(plan.mix().clone())?, Some(plan)),
        };
        let weights_file = self.shares.weights_file.as_deref();
        let plan = self.plan.build(&mix, loaded.as_ref(), (weights_file, &self.options))?;
        // A query may look past the end of the plan, but never changes what is saved.
        let origin = if loaded.is_some() { Origin::Loaded } else { Origin::Flags };
        let longer = match (&plan, self.query.reach()) {
            (Some(plan), Some(reach)) => self.plan.lengthened(plan, reach, origin)?,
            _ => None,
        };
        let shown = longer.as_ref().or(plan.as_ref());

        if let Some(plan) = plan.as_ref().filter(|plan| plan.options().length.is_none())
            && let Some(turn) = plan.unreached()
        {
            let length = plan.length();
            output::tell(
                "note",
                format_args!(
                    "the weights change at turn {turn}, but the plan ends after {length} turns; to reach that, give it more --epochs, or --drain"
                ),
            );
        }

        // Files appear only once the answer has been given, or is no longer wanted.
        let mut drafts = Vec::new();
        if let Some(path) = &self.save {
            let json =
                plan.as_ref().map_or_else(|| serde_json::to_string(&mix), serde_json::to_string)?;
            drafts.extend(self.draft(path, &(json + "\n"), out)?);
        }
        if let Some(path) = &self.svg {
            // Saving over what was loaded is how a phase is added to it, but a picture may not go there.
            self.load.iter().try_for_each(|loaded| file::protect(Some(loaded), path))?;
            drafts.extend(self.draft(
                path,
                &chart::draw(&mix, shown, self.query.turns, None)?,
                out,
            )?);
        }
        let wanted = asked || outputs == [None; 2];
        let answered = if wanted { self.answer(&mix, shown, out) } else { Ok(()) };
        let answered = answered.and_then(|()| Ok(out.flush()?));
        if answered.as_ref().err().is_none_or(output::is_closed_pipe) {
            drafts.into_iter().try_for_each(Draft::publish)?;
        }
        answered
    }

    fn read(&self) -> Result<Saved> {
        if self.load.is_some() {
            return input::read(self.load.as_deref(), |input| saved::read(input.bytes));
        }
        let (names, weights) = self.shares.read(&self.options)?;
        Ok(Saved::Mix(rondel::Mix::named(names, &weights)?))
    }

    /// Writes to standard output now, or to a file that is yet to be published.
    fn draft(&self, path: &Path, text: &str, out: &mut impl Write) -> Result<Option<Draft>> {
        if input::file(Some(path)).is_none() {
            out.write_all(text.as_bytes())?;
            return Ok(None);
        }
        let mut inputs = self.shares.weights_file.iter().chain(&self.plan.sizes_file);
        inputs.try_for_each(|input| file::protect(Some(input), path))?;
        let mut draft = Draft::new(path)?;
        draft.write(text.as_bytes())?;
        Ok(Some(draft))
    }

    fn answer(&self, mix: &rondel::Mix, plan: Option<&Plan>, out: &mut impl Write) -> Result<()> {
        match (plan, self.query.list, self.query.turns.unwrap_or_default()) {
            (Some(plan), ..) => self.plan.answer(plan, &self.query, out),
            (None, Some(stretch), _) => Ok(self.query.write_list(
                out,
                mix.names(),
                stretch,
                mix.iter_from(stretch.start),
            )?),
            (None, None, turns) => Ok(self.query.write_counts(
                out,
                mix.names(),
                &mix.counts(turns),
                &query::targets(mix, turns),
                &[],
            )?),
        }
    }
}
