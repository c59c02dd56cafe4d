//! `rondel pack`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use rondel::pack;
use rondel::run::{Layout, Selection};
use rondel::tokens::{self, Corpus, Dtype, Fault, File, Separator};

use super::{Usage, query};
use crate::input::mapped::Whole;
use crate::output::progress;
use crate::output::report::{Cell, Format, Report};

/// Count the rows, padding and splits that packing some files of tokens would give
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel pack web_text_document --length 4096
  rondel pack shards/*.bin --dtype uint16 --eos 50256 --length 1024 --format json")]
pub struct Pack {
    /// Files of Megatron, datatrove, llm.c, Dolma or NumPy, or bare tokens, or folders or patterns of them [default: standard input]
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// The tokens in a row
    #[arg(long, value_name = "N", value_parser = length)]
    length: u64,
    /// The type of a token, such as uint16, where the file does not say
    #[arg(long, value_name = "T", value_parser = dtype)]
    dtype: Option<Dtype>,
    /// The token that ends a document, where the file has no index
    #[arg(long, value_name = "ID")]
    eos: Option<u64>,
    /// The token that starts one
    #[arg(long, value_name = "ID", conflicts_with = "eos")]
    bos: Option<u64>,
    /// How documents become rows
    #[arg(long, value_name = "M", default_value = "best-fit", value_parser = ["best-fit", "concatenate"])]
    method: String,
    /// What best fit does with a document that is longer than a row [default: split]
    #[arg(long, value_name = "L", value_parser = ["split", "truncate", "drop"])]
    long: Option<String>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, default_value = "table")]
    format: Format,
}

fn length(text: &str) -> Result<u64, String> {
    let length = query::turn(text).ok().filter(|length| (1..=pack::MAX_TOKENS).contains(length));
    length.ok_or(format!("expected a whole number from 1 to {}", pack::MAX_TOKENS))
}

fn dtype(text: &str) -> Result<Dtype, &'static str> {
    Dtype::parse(text).ok_or("expected a type of integers, such as uint16 or int32")
}

impl Pack {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let method = pack::Method::named(&self.method, self.long.as_deref());
        let method = method
            .map_err(|_| Usage("concatenation keeps every token; --long is for best fit".into()))?;
        let paths = self.files.iter().map(|path| rondel_host::expand(Path::new(""), path));
        let paths = paths.collect::<Result<Vec<_>, _>>()?.concat();
        // A pipe can be read only once.
        let piped = paths.iter().filter(|path| !path.is_file());
        let piped: HashMap<_, _> =
            piped.filter_map(|path| Some((&**path, Whole::open(path).ok()?))).collect();
        let load = |path: &Path| piped.get(path).cloned().map_or_else(|| Whole::open(path), Ok);
        let files = paths.iter().map(|path| File::open(path, self.dtype, load).map_err(hinted));
        let files = files.collect::<Result<Vec<_>>>()?;
        rondel_host::check_distinct(&paths, &files).map_err(|error| Usage(error.to_string()))?;

        let unindexed = files.iter().filter(|file| file.index().is_none());
        let (all, scanned) =
            (unindexed.map(|file| file.bytes().len()).sum::<usize>(), AtomicUsize::new(0));
        let share = || scanned.load(Relaxed) as f64 / all.max(1) as f64;
        let packing = progress::show("scanning", Some(&share), || {
            let separator = self.eos.map(Separator::Eos).or(self.bos.map(Separator::Bos));
            let corpus =
                Corpus::new(&files, separator, load, |bytes| _ = scanned.fetch_add(bytes, Relaxed));
            let layout =
                Layout { length: self.length, method, pad: 0, selection: Selection::Training(0) };
            anyhow::Ok(layout.pack(corpus.map_err(hinted)?.bounds())?)
        })?;

        let columns = [
            ("documents", packing.documents()),
            ("tokens", packing.tokens()),
            ("rows", packing.len()),
            ("padding", packing.padding()),
            ("split", packing.split()),
            ("dropped", packing.dropped()),
        ];
        let value = |title: &str| columns.iter().find(|it| it.0 == title).map_or(0, |it| it.1);
        let mut report = Report::new(out, self.format, &columns.map(|it| it.0), &[], value)?;
        report.row(&columns.map(|(_, number)| Cell::Number(number)))?;
        Ok(report.finish()?)
    }
}

fn hinted(error: tokens::Error) -> anyhow::Error {
    match error.fault {
        Fault::NoDtype => anyhow!("{error}; pass --dtype"),
        Fault::NoSeparator => anyhow!("{error}; pass --eos or --bos"),
        _ => anyhow!("{error}"),
    }
}
