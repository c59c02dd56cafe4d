//! `rondel recipe`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rondel::pack::Piece;
use rondel_host::{Given, Origin, Stage};

use super::query::{self, Stretch};
use super::{Usage, chart};
use crate::input::{self, saved};
use crate::output::file::{self, Draft};
use crate::output::report::{Cell, Format, Report};
use crate::output::{self, progress};

/// What `rondel.transformers.InOrder` keeps in each checkpoint.
const STATE: &str = "rondel_sampler.json";

/// Show what a training run will read, from the one file that describes its data
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel recipe run.yaml --svg run.svg
  rondel recipe run.yaml --list 120000..120512
  rondel recipe run.yaml --find code:4211
  rondel recipe run.yaml --resumes out/checkpoint-500")]
pub struct Recipe {
    /// YAML or JSON [default: standard input]
    file: Option<PathBuf>,
    /// List the pieces of documents that the turns from A up to, but not including, B read
    #[arg(long, value_name = "A..B", group = "query", value_parser = query::stretch)]
    list: Option<Stretch>,
    /// List the turns that read a document of a source
    #[arg(long, value_name = "NAME:DOCUMENT", group = "query", value_parser = document)]
    find: Option<(String, u64)>,
    /// Check that a job with this recipe would go on from a Trainer's checkpoint, or a state in JSON
    #[arg(long, value_name = "CHECKPOINT", group = "query")]
    resumes: Option<PathBuf>,
    /// Draw the shares over the run
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, default_value = "table")]
    format: Format,
}

fn document(text: &str) -> Result<(String, u64), String> {
    let (name, number) =
        text.rsplit_once(':').ok_or("expected a source and a document, such as web:17")?;
    Ok((name.into(), query::turn(number)?))
}

impl Recipe {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let is_drawn_here = self.svg.is_some() && input::file(self.svg.as_deref()).is_none();
        if is_drawn_here && (self.list.is_some() || self.find.is_some() || self.resumes.is_some()) {
            Err(Usage("--svg - and a query cannot share standard output; save to a file".into()))?;
        }
        let stage = self.open()?;
        let (plan, length) = (stage.run.plan(), stage.recipe.length);
        let draw = || chart::draw(plan.mix(), Some(plan), None, Some(length));
        if is_drawn_here {
            return Ok(out.write_all(draw()?.as_bytes())?);
        }

        // The picture appears only once the answer has been given, or is no longer wanted.
        let draft =
            self.svg.as_deref().map(|path| self.draft(&stage, path, &draw()?)).transpose()?;
        let answered = self.answer(&stage, out).and_then(|()| Ok(out.flush()?));
        if answered.as_ref().err().is_none_or(output::is_closed_pipe) {
            draft.map(Draft::publish).transpose()?;
        }
        answered
    }

    fn open(&self) -> Result<Stage> {
        let (path, mut bytes) = (input::file(self.file.as_deref()), Vec::new());
        input::read(path, |mut input| Ok(input.bytes.read_to_end(&mut bytes)?))?;
        let origin =
            path.map_or(Origin { name: Some(input::name(None)), folder: "".into() }, Origin::of);
        Ok(progress::show("packing", None, || {
            Stage::open(&bytes, &origin, &Given::new(), &|| Ok(()))
        })?)
    }

    fn draft(&self, stage: &Stage, path: &Path, picture: &str) -> Result<Draft> {
        let files = stage.sources.iter().flat_map(|source| &source.files).flat_map(|it| it.files());
        let data =
            files.map(|it| it.file()).flat_map(|it| [Some(it.path()), it.index(), it.mask()]);
        let mut inputs = data.flatten().chain(self.resumes.as_deref());
        inputs.try_for_each(|input| file::protect(Some(input), path))?;
        file::protect(self.file.as_deref(), path)?;
        let mut draft = Draft::new(path)?;
        draft.write(picture.as_bytes())?;
        Ok(draft)
    }

    fn answer(&self, stage: &Stage, out: &mut impl Write) -> Result<()> {
        if let Some(stretch) = self.list {
            let length = stage.run.plan().length();
            ensure!(stretch.end <= length, "the run has only {length} turns");
            self.write_pieces(stage, stretch.turns(), |_| true, out)
        } else if let Some((name, document)) = &self.find {
            let names = || stage.run.plan().mix().names().join(", ");
            let unknown = || {
                anyhow!("there is no source {}; expected one of {}", input::quote(name), names())
            };
            let turns = stage.run.turns_of(stage.index(name).ok_or_else(unknown)?, *document)?;
            if turns.is_empty() {
                output::tell(
                    "note",
                    "no turn reads that document: it is empty, held out, dropped, skipped or never reached",
                );
            }
            self.write_pieces(stage, turns.into_iter(), |piece| piece.document == *document, out)
        } else if let Some(checkpoint) = &self.resumes {
            self.write_resumed(stage, checkpoint, out)
        } else {
            self.write_sources(stage, out)
        }
    }

    fn write_sources(&self, stage: &Stage, out: &mut impl Write) -> Result<()> {
        let (run, names) = (&stage.run, stage.run.plan().mix().names());
        let length =
            u64::try_from(run.plan().length()).context("the run has too many turns to count")?;
        let trained = run.trained(length)?.into_iter().flatten().map(u64::try_from);
        let trained = trained
            .collect::<Result<Vec<_>, _>>()
            .context("the run has too many tokens to count")?;
        let (turns, all) = (run.counts(length)?, trained.iter().map(|&it| it as f64).sum::<f64>());

        let titles = [
            "name",
            "documents",
            "held_out",
            "tokens",
            "rows",
            "padding",
            "turns",
            "trained",
            "share",
            "epochs",
        ];
        let numbers = |source: usize| {
            let (held, packing) = (stage.sources[source].held, &stage.sources[source].rows.packing);
            [
                packing.documents(),
                held,
                packing.tokens(),
                packing.len(),
                packing.padding(),
                turns[source],
                trained[source],
            ]
        };
        let largest = |title: &str| {
            let column = titles[1..].iter().position(|&it| it == title);
            (0..names.len())
                .filter_map(|source| numbers(source).get(column?).copied())
                .max()
                .unwrap_or(0)
        };
        let mut report = Report::new(out, self.format, &titles, names, largest)?;
        for (source, opened) in stage.sources.iter().enumerate() {
            let share = trained[source] as f64 / all.max(1.0);
            let share =
                if self.format == Format::Table { Cell::Share(share) } else { Cell::Ratio(share) };
            let epochs =
                Cell::Ratio(turns[source] as f64 / opened.rows.packing.len().max(1) as f64);
            report.row(
                &[&[Cell::Name(source)], &numbers(source).map(Cell::Number)[..], &[share, epochs]]
                    .concat(),
            )?;
        }
        Ok(report.finish()?)
    }

    fn write_pieces(
        &self,
        stage: &Stage,
        turns: impl Iterator<Item = u64>,
        is_wanted: impl Fn(&Piece) -> bool,
        out: &mut impl Write,
    ) -> Result<()> {
        let plan = stage.run.plan();
        let largest = |title: &str| match title {
            "turn" => plan.length().try_into().unwrap_or(u64::MAX),
            "document" => {
                stage.sources.iter().map(|it| it.rows.packing.documents()).max().unwrap_or(0)
            }
            _ => 999_999,
        };
        let titles = ["turn", "name", "document", "start", "stop", "path"];
        let mut report = Report::new(out, self.format, &titles, plan.mix().names(), largest)?;
        for (turn, (source, pieces)) in
            turns.filter_map(|turn| Some((turn, stage.run.pieces(turn)?)))
        {
            let files =
                stage.sources[source].files.as_ref().expect("the command is given no other data");
            for Piece { document, tokens } in pieces.into_iter().filter(&is_wanted) {
                let path = files.locate(document).0.file().path().to_string_lossy();
                let [turn, document, start, stop] =
                    [turn, document, tokens.start, tokens.end].map(Cell::Number);
                report.row(&[
                    turn,
                    Cell::Name(source),
                    document,
                    start,
                    stop,
                    Cell::Text(&path),
                ])?;
            }
        }
        Ok(report.finish()?)
    }

    fn write_resumed(&self, stage: &Stage, checkpoint: &Path, out: &mut impl Write) -> Result<()> {
        let path = if checkpoint.is_dir() { checkpoint.join(STATE) } else { checkpoint.into() };
        let state = input::read(Some(&path), |input| saved::state(input.bytes))?;
        stage.run.check_resumes(&stage.identities(), &state)?;
        let (turn, length) = (state.turn, stage.run.plan().length());
        if self.format == Format::Table {
            return Ok(writeln!(out, "it resumes at turn {turn} of {length}")?);
        }
        let mut report = Report::new(out, self.format, &["turn", "turns"], &[], |_| 0)?;
        report.row(&[turn, length.try_into()?].map(Cell::Number))?;
        Ok(report.finish()?)
    }
}
