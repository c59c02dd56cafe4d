//! `rondel solve`, `rondel explain` and `rondel cases`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::input;
use crate::output::file::{self, Draft};
use crate::tasks::Task;

/// The width of an SVG picture, in characters.
const SVG_COLUMNS: usize = 110;

/// Solve one of the three tasks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 10 3 3 5 6 | rondel solve conductors
  rondel solve cipher test.in --strict")]
pub struct Solve {
    task: Task,
    /// The task's input [default: standard input]
    file: Option<PathBuf>,
    /// Also enforce the task's limits and exact layout
    #[arg(long)]
    strict: bool,
}

impl Solve {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let answer =
            input::read(self.file.as_deref(), |input| self.task.solve(input.bytes, self.strict))?;
        Ok(answer.write(out)?)
    }
}

/// Draw a task's process, step by step
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel explain spiders
  echo 10 3 3 5 6 | rondel explain conductors --svg train.svg")]
pub struct Explain {
    task: Task,
    /// The task's input [default: standard input, or on a terminal the sample]
    file: Option<PathBuf>,
    /// Write a picture to this file instead
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
}

impl Explain {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let width = if self.svg.is_some() { SVG_COLUMNS } else { terminal_width() };
        let picture = if self.file.is_none() && io::stdin().is_terminal() {
            self.task.draw(self.task.sample().as_bytes(), width)?
        } else {
            input::read(self.file.as_deref(), |input| self.task.draw(input.bytes, width))?
        };
        if let Some(path) = input::file(self.svg.as_deref()) {
            file::protect(self.file.as_deref(), path)?;
            return file::write(path, picture.svg().as_bytes());
        }
        let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let drawn = if self.svg.is_some() { picture.svg() } else { picture.text(colour) };
        Ok(out.write_all(drawn.as_bytes())?)
    }
}

fn terminal_width() -> usize {
    let measured = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(100).clamp(20, 1000)
}

/// Write a test suite with answers, to check your own solution against
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  rondel cases spiders test && oj test --command ./my-solution")]
pub struct Cases {
    task: Task,
    /// The folder for NAME.in and NAME.out; it is created, and no file is overwritten
    dir: PathBuf,
    /// Chooses the random cases; the same seed gives the same suite
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Cases {
    /// Writes every case and its answer, or none.
    pub fn run(self) -> Result<()> {
        let Self { task, dir: folder, seed } = self;
        let mut files = Vec::new();
        for (number, case) in (1..).zip(task.suite(seed)?) {
            let (name, input, mut answer) = (case.name, case.input()?, Vec::new());
            task.solve(&input[..], true)?.write(&mut answer)?;
            files.push((folder.join(format!("{number:02}-{name}.in")), input));
            files.push((folder.join(format!("{number:02}-{name}.out")), answer));
        }
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            bail!("{} exists already; choose an empty folder", path.display());
        }
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;

        for (done, (path, bytes)) in files.iter().enumerate() {
            let written = Draft::new(path).and_then(|mut draft| {
                draft.write(bytes)?;
                draft.publish_new()
            });
            // Half a suite would pass for a whole one.
            written.inspect_err(|_| {
                files[..done].iter().for_each(|(path, _)| drop(fs::remove_file(path)))
            })?;
        }
        Ok(())
    }
}
