//! The flags that give `schedule` and `mix` their sources.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rondel::Weights;

use crate::input::sources::{self, Options, Sources, list};
use crate::{input, output};

#[derive(clap::Args)]
#[group(skip)]
pub struct WeightFlags {
    /// Each source's weight, such as 5,3,2 or web=0.67,code=0.15
    #[arg(long, value_name = "LIST", group = "shares", allow_hyphen_values = true)]
    pub weights: Option<String>,
    /// A file of weights: a table, JSON, YAML or a Megatron blend
    #[arg(long, value_name = "FILE", groups = ["shares", "file"])]
    pub weights_file: Option<PathBuf>,
}

impl WeightFlags {
    pub fn read(&self, options: &Options) -> Result<(Vec<String>, Weights)> {
        let (list, file) = (self.weights.as_deref(), self.weights_file.as_deref());
        read(list, file, options, |sources| {
            let weights = weights(&sources)?;
            Ok((sources.into_names(), weights))
        })
    }
}

/// The sources' weights, with a note if they had to be rounded.
pub fn weights(sources: &Sources) -> Result<Weights> {
    let weights = sources.weights()?;
    if !weights.is_exact() {
        output::tell(
            "note",
            "the weights have too many digits for 64 bits, and were rounded to fit",
        );
    }
    Ok(weights)
}

/// Reads the list if there is one and else the file, and lets `build` use them.
pub fn read<T>(
    list: Option<&str>,
    file: Option<&Path>,
    options: &Options,
    build: impl FnOnce(Sources) -> Result<T>,
) -> Result<T> {
    if let Some(list) = list {
        let meaning = options.meaning;
        return list::parse(list, meaning).and_then(build).context(format!("--{meaning}s"));
    }
    input::read(file, |input| {
        let mut sources = sources::read(input.bytes, &input::extension(file), options)?;
        output::note_all(file, std::mem::take(&mut sources.notes));
        build(sources)
    })
}
