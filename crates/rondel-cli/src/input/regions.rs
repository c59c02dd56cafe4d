//! Regions as samtools writes them, and as BED does.

use std::io::Read;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::quote;
use rondel_host::text::{Encodings, Text};

/// A region whose name has not been looked up yet.
pub struct Typed {
    /// What its record is called.
    pub text: String,
    /// Where it stands, for a message.
    pub place: String,
    /// Whether BED's strand is obeyed, and is `-`.
    pub is_reverse: bool,
    /// From BED, the length of the name in `text`, and the bases.
    exact: Option<(usize, Range<u64>)>,
}

impl Typed {
    pub fn new(text: &str, place: String) -> Self {
        Self { text: text.trim().into(), place, is_reverse: false, exact: None }
    }

    /// What its name could be, the longer first, each with the text of its range. A name may hold a
    /// colon, and braces settle that, as in `{chr1:5}:1-3`.
    pub fn names(&self) -> Vec<(&str, Option<&str>)> {
        let braced = self.text.strip_prefix('{').and_then(|rest| rest.rsplit_once('}'));
        match (&self.exact, braced) {
            (Some((len, _)), _) => vec![(&self.text[..*len], None)],
            (None, Some((name, ""))) => vec![(name, None)],
            (None, Some((name, rest))) if rest.starts_with(':') => vec![(name, Some(&rest[1..]))],
            _ => {
                let split = self.text.rsplit_once(':').map(|(name, range)| (name, Some(range)));
                [(&*self.text, None)].into_iter().chain(split).collect()
            }
        }
    }

    /// The bases from 0, given the range that came with its name. An open end is `u64::MAX`.
    pub fn bases(&self, range: Option<&str>) -> Result<Range<u64>> {
        let Some(range) = range else {
            return Ok(self.exact.clone().map_or(0..u64::MAX, |(_, bases)| bases));
        };
        let (from, to) = range.split_once(['-', '–']).unwrap_or((range, ""));
        let bound = |text: &str, open| match text.trim() {
            "" if !range.is_empty() => Ok(open),
            text => {
                position(text).with_context(|| format!("{} is not FROM or FROM-TO", quote(range)))
            }
        };
        let (from, to) = (bound(from, 1)?, bound(to, u64::MAX)?);
        ensure!(from > 0, "it starts at 0, but a region counts from 1");
        ensure!(from <= to, "it ends before it starts");
        Ok(from - 1..to)
    }
}

/// A whole number, perhaps with a comma between its thousands.
fn position(text: &str) -> Option<u64> {
    let is_grouped =
        text.split(',').skip(1).all(|group| group.len() == 3) && !text.starts_with(',');
    text.replace(',', "").parse().ok().filter(|_| is_grouped)
}

/// A region on each line, or BED, which counts from 0 and leaves out its ends.
///
/// If they are `stranded`, every line must be BED with a strand.
pub fn read(bytes: impl Read + Send, file: &str, stranded: bool) -> Result<Vec<Typed>> {
    let (mut lines, mut regions) = (Text::new(bytes, Encodings::Any)?.lines(), Vec::new());
    while let Some((number, line)) = lines.next()? {
        let (line, place) = (line.trim(), format!("{file}: line {number}"));
        let cells: Vec<&str> = match line.contains('\t') {
            true => line.split('\t').map(str::trim).collect(),
            false => line.split_whitespace().collect(),
        };
        let bed = cells.get(1..3).and_then(|ends| position(ends[0]).zip(position(ends[1])));
        match (&cells[..], bed) {
            _ if line.is_empty() || line.starts_with('#') => {}
            ([name, ..], Some((start, end))) => {
                ensure!(start <= end, "line {number}: the region ends before it starts");
                let text = format!("{name}:{}-{end}", start.saturating_add(1));
                let is_reverse = match cells.get(5) {
                    _ if !stranded => false,
                    Some(&("+" | ".")) => false,
                    Some(&"-") => true,
                    _ => bail!(
                        "line {number}: {} has no strand; expected +, - or . in the sixth column",
                        quote(line)
                    ),
                };
                regions.push(Typed {
                    text,
                    place,
                    is_reverse,
                    exact: Some((name.len(), start..end)),
                });
            }
            (["track" | "browser", _, ..], None) => {}
            _ if line.contains('\t') || stranded => {
                bail!("line {number}: {} is not BED: a name and two whole numbers", quote(line))
            }
            _ => regions.push(Typed::new(line, place)),
        }
    }
    ensure!(!regions.is_empty(), "there are no regions; expected one on each line, or BED");
    Ok(regions)
}
