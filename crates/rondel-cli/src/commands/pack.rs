//! `rondel pack`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, anyhow, ensure};
use rondel::pack::{self, Packing};
use rondel::tokens::{self, Dtype, Fault, Separator};

use super::{Usage, query};
use crate::input::mapped::Whole;
use crate::output::report::{Cell, Format, Report};
use crate::output::{self, progress};

/// Count the rows, padding and splits that packing some files of tokens would give
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rondel pack web_text_document --length 4096
  rondel pack shards/*.bin --dtype uint16 --eos 50256 --length 1024 --format json")]
pub struct Pack {
    /// Files of Megatron, datatrove, llm.c, Dolma or NumPy, or bare tokens [default: standard input]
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
    #[arg(long, value_name = "M", default_value = "best-fit")]
    method: Method,
    /// What best fit does with a document that is longer than a row [default: split]
    #[arg(long, value_name = "L")]
    long: Option<Long>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, default_value = "table")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    BestFit,
    Concatenate,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Long {
    Split,
    Truncate,
    Drop,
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
        // A pattern such as `web.*` gives both files of a pair, which would count it twice.
        let has_bin = |path: &PathBuf| self.files.contains(&path.with_extension("bin"));
        if let Some(index) =
            self.files.iter().find(|it| it.extension() == Some("idx".as_ref()) && has_bin(it))
        {
            Err(Usage(format!(
                "{} and its .bin are one corpus; give only one of them",
                index.display()
            )))?;
        }
        let (method, mut notes) = (self.method()?, Vec::new());
        // Files are opened one at a time, so the whole is known only by their sizes.
        let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
        let (all, scanned) = (self.files.iter().map(size).sum::<u64>(), AtomicU64::new(0));
        let share = || scanned.load(Relaxed) as f64 / all.max(1) as f64;
        let packing = progress::show("scanning", Some(&share), || {
            let mut lengths = Vec::new();
            for path in &self.files {
                self.add_lengths(path, &mut lengths, &scanned, &mut notes)?;
            }
            anyhow::Ok(Packing::new(lengths.iter().copied(), self.length, method)?)
        })?;
        notes.iter().for_each(|note| output::tell("note", note));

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

    fn method(&self) -> Result<pack::Method, Usage> {
        Ok(match (self.method, self.long.unwrap_or(Long::Split)) {
            (Method::BestFit, Long::Split) => pack::Method::BestFit(pack::Long::Split),
            (Method::BestFit, Long::Truncate) => pack::Method::BestFit(pack::Long::Truncate),
            (Method::BestFit, Long::Drop) => pack::Method::BestFit(pack::Long::Drop),
            (Method::Concatenate, Long::Split) => pack::Method::Concatenate,
            (Method::Concatenate, _) => {
                return Err(Usage(
                    "concatenation keeps every token; --long is for best fit".into(),
                ));
            }
        })
    }

    fn add_lengths(
        &self,
        path: &Path,
        lengths: &mut Vec<u64>,
        scanned: &AtomicU64,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        // A pipe can be read only once.
        let given = Whole::open(path).ok();
        let load = |other: &Path| match &given {
            Some(bytes) if other == path => Ok(bytes.clone()),
            _ => Whole::open(other),
        };
        let separator = self.eos.map(Separator::Eos).or(self.bos.map(Separator::Bos));
        let file = tokens::File::open(path, self.dtype, load).map_err(hinted)?;
        let progress = |bytes| _ = scanned.fetch_add(bytes as u64, Relaxed);
        let ends = file.ends(separator, load, progress).map_err(hinted)?;
        file.index().inspect(|_| progress(file.bytes().len()));
        notes.extend(file.doubt(ends.len(), separator));

        ensure!(lengths.try_reserve(ends.len()).is_ok(), "out of memory");
        let starts = [0].iter().chain(&ends);
        lengths.extend(ends.iter().zip(starts).map(|(end, start)| end - start));
        Ok(())
    }
}

fn hinted(error: tokens::Error) -> anyhow::Error {
    match error.fault {
        Fault::NoDtype => anyhow!("{error}; pass --dtype"),
        Fault::NoSeparator => anyhow!("{error}; pass --eos or --bos"),
        _ => anyhow!("{error}"),
    }
}
