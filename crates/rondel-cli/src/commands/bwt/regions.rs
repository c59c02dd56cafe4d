//! Regions of an index's sequences: which of them, and how they are written.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::ArgGroup;
use rondel::bwt::Index;
use rondel::bwt::index::{Error, Record, Region, Regions};
use rondel_host::names::{Found, Names, Sequence, samples_beside};

use crate::input::regions::{self, Typed};
use crate::input::{self, quote};

#[derive(clap::Args)]
#[command(next_help_heading = "Regions of an index")]
#[group(multiple = true, conflicts_with_all = ["bare", "strings", "forward"])]
#[command(group = ArgGroup::new("regions").multiple(true))]
pub struct RegionFlags {
    /// Only these bases, counting from 1 as samtools does, such as chr1:1,001-2,000; may be repeated
    #[arg(long, value_name = "NAME:FROM-TO", group = "regions")]
    region: Vec<String>,
    /// A region on each line, or BED
    #[arg(long, value_name = "FILE", group = "regions")]
    pub regions_file: Option<PathBuf>,
    /// What `ropebwt3 ssa` made of the index, which makes regions fast [default: FILE.ssa or FILE.ssa.gz]
    #[arg(long, value_name = "FILE", requires = "regions")]
    samples: Option<PathBuf>,
    /// Write the other strand of each region
    #[arg(long, requires = "regions")]
    reverse_complement: bool,
    /// Write the other strand where BED's sixth column is -, as `bedtools getfasta -s` does
    #[arg(long, requires = "regions_file")]
    stranded: bool,
}

/// Regions that are ready to be written, and all that a message may need to name.
pub struct Opened<'a> {
    typed: Vec<Typed>,
    /// Whether each is written as its other strand.
    reversed: Vec<bool>,
    regions: Regions,
    flags: &'a RegionFlags,
    path: Option<&'a Path>,
}

impl RegionFlags {
    pub fn are_given(&self) -> bool {
        !self.region.is_empty() || self.regions_file.is_some()
    }

    /// The samples for the index at `path`, if it has any.
    pub fn samples(&self, path: Option<&Path>) -> Option<PathBuf> {
        self.samples.clone().or_else(|| input::file(path).and_then(samples_beside))
    }

    /// Looks up and checks every region, before any is written. `notes` gets what the user should know.
    pub fn open<'a>(
        &'a self,
        index: &Index,
        path: Option<&'a Path>,
        names: Option<&Path>,
        notes: &mut Vec<String>,
    ) -> Result<Opened<'a>> {
        let typed = self.typed()?;
        let asked: HashSet<&str> =
            typed.iter().flat_map(Typed::names).map(|(name, _)| name).collect();
        let found = names.map(|names| Names::open(names, index, Some(&asked), &[])).transpose()?;
        let found = found.map(|(_, found)| found);
        let find = |typed: &Typed| self.find(typed, found.as_ref()).with_context(|| label(typed));
        let (wanted, lengths): (Vec<Region>, Vec<_>) =
            typed.iter().map(find).collect::<Result<_>>()?;

        let samples = self.samples(path);
        let mut stream = match &samples {
            Some(samples) => Some(input::read(Some(samples), |input| Ok(input.bytes))?),
            None => None,
        };
        let regions = index.regions(&wanted, stream.as_mut().map(|bytes| bytes as &mut dyn Read));
        let regions = regions.map_err(|error| self.blame(error, &typed, path))?;
        let length = |region: &Region| regions.length_of(region.string).unwrap_or_default();
        for (region, expected) in wanted.iter().zip(lengths) {
            Record::check_length(region.string, length(region), expected)?;
        }

        if found.is_none() {
            notes.push("there are no names, so each region's is a string's number, from 0".into());
        }
        if samples.is_none() {
            notes.push(format!(
                "there are no samples, so each sequence was walked from its end; `ropebwt3 ssa -o {0}.ssa {0}` makes regions fast",
                input::file(path).map_or("FILE".into(), Path::to_string_lossy)
            ));
        }
        let is_cut =
            |(_, it): &(&Typed, &Region)| (length(it) + 1..u64::MAX).contains(&it.bases.end);
        let mut cut = typed.iter().zip(&wanted).filter(is_cut);
        if let Some((first, region)) = cut.next() {
            let more = Some(cut.count()).filter(|&more| more > 0);
            let more = more.map(|more| format!(", and so were {more} more")).unwrap_or_default();
            notes.push(format!(
                "{} was cut at its sequence's end, {}{more}",
                label(first),
                length(region)
            ));
        }
        Ok(Opened {
            typed,
            reversed: wanted.iter().map(|it| it.reverse).collect(),
            regions,
            flags: self,
            path,
        })
    }

    fn typed(&self) -> Result<Vec<Typed>> {
        let mut typed: Vec<_> =
            self.region.iter().map(|it| Typed::new(it, "--region".into())).collect();
        if let Some(file) = self.regions_file.as_deref() {
            let name = input::name(Some(file));
            typed.extend(input::read(Some(file), |input| {
                regions::read(input.bytes, &name, self.stranded)
            })?);
        }
        Ok(typed)
    }

    /// With names, a number is a name too, as chromosome 1 is. Without, it is a string's number.
    ///
    /// Also gives the length of its sequence, if the names have that.
    fn find(&self, typed: &Typed, found: Option<&Found>) -> Result<(Region, Option<u64>)> {
        let (mut readings, mut unknown) = (Vec::new(), "");
        for (name, range) in typed.names() {
            let numbered = || Ok(name.parse().ok().map(|string| Sequence { string, len: None }));
            let sequence = found.map_or_else(numbered, |found| found.get(name))?;
            readings.extend(sequence.map(|sequence| (name, sequence, typed.bases(range))));
            unknown = name;
        }
        if let [(whole, ..), (name, _, Ok(_))] = readings[..] {
            let range = &whole[name.len()..];
            bail!(
                "it is the name of a sequence, and a region of {} too; write {{{whole}}} or {{{name}}}{range}",
                quote(name)
            );
        }
        match (readings.into_iter().next(), found) {
            (Some((_, Sequence { string, len }, bases)), _) => {
                let mut region = Region::new(string, bases?);
                region.reverse = self.reverse_complement != typed.is_reverse;
                Ok((region, len))
            }
            (None, Some(_)) => bail!("no sequence is called {}", quote(unknown)),
            (None, None) => {
                bail!("{} is not a number, and there are no names; pass --names", quote(unknown))
            }
        }
    }

    /// Says which file or region an error is about.
    fn blame(&self, error: Error, typed: &[Typed], path: Option<&Path>) -> anyhow::Error {
        match error {
            Error::Outside { region, len, .. } => {
                anyhow!(
                    "{}: it starts past its sequence's end, which is at {len}",
                    label(&typed[region])
                )
            }
            Error::Samples { .. } => {
                anyhow!("{}: {error}", input::name(self.samples(path).as_deref()))
            }
            _ => anyhow!("{}: {error}", input::name(path)),
        }
    }
}

impl Opened<'_> {
    pub fn write(mut self, fasta: bool, mut out: impl Write) -> Result<()> {
        let (mut names, flags) = (self.typed.iter().zip(&self.reversed), self.flags);
        let blame = |error| flags.blame(error, &self.typed, self.path);
        while let Some(piece) = self.regions.next_piece().map_err(blame)? {
            if let Some((typed, &reverse)) = (fasta && piece.first).then(|| names.next()).flatten()
            {
                writeln!(out, ">{}{}", typed.text, if reverse { "/rc" } else { "" })?;
            }
            out.write_all(piece.bases)?;
            out.write_all(if piece.last { b"\n" } else { b"" })?;
        }
        Ok(out.flush()?)
    }
}

fn label(typed: &Typed) -> String {
    format!("{}: {}", typed.place, quote(&typed.text))
}
