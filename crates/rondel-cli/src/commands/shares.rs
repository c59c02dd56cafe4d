//! The flags that give `schedule` and `mix` their sources.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::input::list::{self, Sources};
use crate::input::{self, table};
use crate::output;

#[derive(clap::Args)]
#[group(skip)]
pub struct WeightFlags {
    /// Each source's weight, such as 5,3,2 or web=0.67,code=0.15
    #[arg(long, value_name = "LIST", group = "shares", allow_hyphen_values = true)]
    pub weights: Option<String>,
    /// A table of weights, such as a CSV file
    #[arg(long, value_name = "FILE", groups = ["shares", "file"])]
    pub weights_file: Option<PathBuf>,
}

/// Reads the list of `flag` if there is one and else the table, and lets `build` use them.
pub fn read<T>(
    (flag, list): (&str, Option<&str>),
    (file, options): (Option<&Path>, &table::Options),
    build: impl FnOnce(Sources) -> Result<T>,
) -> Result<T> {
    if let Some(list) = list {
        return list::parse(list).and_then(build).context(flag.to_owned());
    }
    input::read(file, |input| {
        let mut sources = table::read(input.bytes, options)?;
        for note in std::mem::take(&mut sources.notes) {
            output::tell("note", format_args!("{}: {note}", input::name(file)));
        }
        build(sources)
    })
}
