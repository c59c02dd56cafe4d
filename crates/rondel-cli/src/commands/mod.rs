//! The command line's definition. Help, completions and the manual page all come from it.

mod bwt;
mod chart;
mod manual;
mod mix;
mod pack;
mod query;
mod recipe;
mod schedule;
mod shares;
mod task;
mod usage;

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

pub use usage::Usage;

/// Exact, fast algorithms for things that take turns
#[derive(clap::Parser)]
#[command(
    name = "rondel",
    version,
    after_help = "\
Examples:
  rondel recipe run.yaml
  echo 10 3 3 5 6 | rondel solve conductors
  rondel schedule --weights red=380,green=300,blue=180 --turns 6
  rondel mix --weights web=0.67,code=0.15,books=0.18 --list 1e12..1000000000005
  echo banana | rondel bwt encode --text

Exit status: 0 for success, 1 for bad data or failed I/O, 2 for bad usage."
)]
pub enum Rondel {
    Recipe(recipe::Recipe),
    Solve(task::Solve),
    Explain(task::Explain),
    Cases(task::Cases),
    Schedule(schedule::Schedule),
    Mix(Box<mix::Mix>),
    Pack(pack::Pack),
    #[command(subcommand)]
    Bwt(bwt::Bwt),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Rondel {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        match self {
            Self::Recipe(command) => command.run(out),
            Self::Solve(command) => command.run(out),
            Self::Explain(command) => command.run(out),
            Self::Cases(command) => command.run(),
            Self::Schedule(command) => command.run(out),
            Self::Mix(command) => command.run(out),
            Self::Pack(command) => command.run(out),
            Self::Bwt(command) => command.run(out),
            Self::Completions(command) => command.run(Self::command(), out),
            Self::Man(command) => command.run(Self::command(), out),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory};

    #[test]
    fn every_help_has_an_example() {
        fn check(command: &Command) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(
                help.contains("Example") && help.contains(command.get_name()),
                "{}",
                command.get_name()
            );
            command.get_subcommands().for_each(check);
        }
        super::Rondel::command().debug_assert();
        check(&super::Rondel::command());
    }
}
