//! The questions that `schedule` and `mix` both answer.

use std::io::{self, Write};

use rondel::{Number, Turn};

use crate::output::report::{Cell, Format, Report};

#[derive(clap::Args)]
#[group(skip)]
pub struct Query {
    /// Count each source's part of the first N turns; N may be written 1e12, 5B or 1_000
    #[arg(long, value_name = "N", group = "query", value_parser = turn)]
    pub turns: Option<u64>,
    /// List who takes the turns from A up to, but not including, B
    #[arg(long, value_name = "A..B", group = "query", value_parser = stretch)]
    pub list: Option<Stretch>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, default_value = "table")]
    pub format: Format,
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub start: u64,
    /// At most 2⁶⁴.
    pub end: u128,
}

impl Stretch {
    pub fn last(self) -> u64 {
        self.end.saturating_sub(1) as u64
    }

    pub fn turns(self) -> impl Iterator<Item = u64> {
        (self.start.into()..self.end).map(|turn| turn as u64)
    }
}

/// A further column of the counts: its title, and its cell for each source.
pub type Column<'a> = (&'static str, &'a dyn Fn(usize) -> Cell<'static>);

impl Query {
    /// How many turns there must be to answer it.
    pub fn reach(&self) -> Option<u128> {
        self.turns.map(u128::from).or(self.list.map(|stretch| stretch.end))
    }

    /// `rates` are in proportion to the shares that the sources should have.
    pub fn write_counts(
        &self,
        out: &mut impl Write,
        names: &[String],
        counts: &[u64],
        rates: &[f64],
        more: &[Column],
    ) -> io::Result<()> {
        let (turns, total): (u64, f64) = (counts.iter().sum(), rates.iter().sum());
        let count = |source: usize| Cell::Number(counts[source]);
        let share = |source: usize| Cell::Share(counts[source] as f64 / turns.max(1) as f64);
        let target = |source: usize| Cell::Share(rates[source] / total);
        let mut columns: Vec<Column> = vec![("name", &Cell::Name), ("count", &count)];
        if self.format == Format::Table {
            columns.extend::<[Column; 2]>([("share", &share), ("target", &target)]);
        }
        columns.extend(more);

        let titles: Vec<_> = columns.iter().map(|&(title, _)| title).collect();
        let largest = |title: &str| {
            let cells = more
                .iter()
                .filter(|column| column.0 == title)
                .flat_map(|(_, cell)| (0..names.len()).map(cell));
            cells
                .filter_map(
                    |cell| if let Cell::Number(number) = cell { Some(number) } else { None },
                )
                .fold(turns, u64::max)
        };
        let mut report = Report::new(out, self.format, &titles, names, largest)?;
        for source in 0..names.len() {
            report.row(&columns.iter().map(|(_, cell)| cell(source)).collect::<Vec<_>>())?;
        }
        report.finish()
    }

    pub fn write_list(
        &self,
        out: &mut impl Write,
        names: &[String],
        stretch: Stretch,
        turns: impl Iterator<Item = Turn>,
    ) -> io::Result<()> {
        let mut report =
            Report::new(out, self.format, &["turn", "name", "position"], names, |_| {
                stretch.last()
            })?;
        for (number, turn) in stretch.turns().zip(turns) {
            report.row(&[
                Cell::Number(number),
                Cell::Name(turn.source),
                Cell::Number(turn.position),
            ])?;
        }
        report.finish()
    }
}

/// A whole number such as `1000`, `1_000`, `5M` or `1.5e9`.
fn whole(text: &str) -> Option<u128> {
    let text = text.trim().replace('_', "");
    if text.ends_with(char::is_alphabetic) {
        return text.parse::<Number>().ok()?.to_u64().map(u128::from);
    }
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
        return text.parse().ok();
    };
    let (units, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(places.len() as u32)?;
    [units, places].concat().parse::<u128>().ok()?.checked_mul(10u128.checked_pow(zeros)?)
}

pub fn turn(text: &str) -> Result<u64, String> {
    whole(text)
        .and_then(|turn| turn.try_into().ok())
        .ok_or(format!("expected a whole number from 0 to {}", u64::MAX))
}

pub fn stretch(text: &str) -> Result<Stretch, String> {
    let (start, end) = text.split_once("..").ok_or("expected two turns, such as 0..10")?;
    let start = turn(start)?;
    let end = whole(end).filter(|end| (start.into()..=1 << 64).contains(end));
    Ok(Stretch {
        start,
        end: end.ok_or(format!("expected an end from {start} to {}", 1u128 << 64))?,
    })
}

/// Each source's due part of the first `turns` turns, over all the phases that they reach.
pub fn targets(mix: &rondel::Mix, turns: u64) -> Vec<f64> {
    let mut targets = vec![0.0; mix.names().len()];
    let ends = mix.phases().skip(1).map(|(start, _)| start).chain([u64::MAX]);
    for ((start, weights), end) in mix.phases().zip(ends) {
        let scale =
            end.min(turns.max(1)).saturating_sub(start) as f64 / weights.iter().sum::<u64>() as f64;
        targets
            .iter_mut()
            .zip(weights)
            .for_each(|(target, &weight)| *target += scale * weight as f64);
    }
    targets
}
