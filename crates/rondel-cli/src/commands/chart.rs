//! A picture of a run: each source's share at every turn, with the phases and the sources' ends.

use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::{Result, ensure};
use rondel::{Mix, Plan};

use super::Usage;
use crate::output::{printable, svg};

/// The largest sources have a band each, and the rest share the last.
const COLOURS: [&str; 10] = [
    "#7fb3ec", "#f5b267", "#82cf9b", "#ee8f9b", "#b9a3e8", "#6fd0d4", "#e3d263", "#d9a683",
    "#eba8da", "#c5cad1",
];

/// The plot's place and size in pixels, and the width of the legend beside it.
const LEFT: f64 = 56.0;
const TOP: f64 = 58.0;
const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 240.0;
const LEGEND: f64 = 250.0;

struct Chart<'a> {
    mix: &'a Mix,
    plan: Option<&'a Plan>,
    turns: u64,
    /// What one turn counts for on the axis.
    scale: u64,
    /// The sources of each band, from the top.
    bands: Vec<Vec<usize>>,
    counts: Vec<u64>,
    ends: Vec<Option<u64>>,
    /// Each phase's first turn and weights.
    phases: Vec<(u64, &'a [u64])>,
}

/// The run is `turns` long, or else as long as the plan, or else a little past the last change.
///
/// Given the tokens in a `row`, the axis counts tokens.
pub fn draw(
    mix: &Mix,
    plan: Option<&Plan>,
    turns: Option<u64>,
    row: Option<u64>,
) -> Result<String> {
    let phases: Vec<_> = mix.phases().collect();
    let last = phases[phases.len() - 1].0;
    let turns = turns
        .or(plan.and_then(|plan| plan.length().try_into().ok()))
        .unwrap_or(last.saturating_add(last.div_ceil(4)));
    ensure!(turns > 0, Usage("the run has no turns to draw; pass --turns".into()));
    let counts = plan.map_or_else(|| Ok(mix.counts(turns)), |plan| plan.counts(turns))?;

    let mut sources: Vec<usize> = (0..counts.len()).filter(|&source| counts[source] > 0).collect();
    sources.sort_by_key(|&source| Reverse(counts[source]));
    let others = sources.split_off(if sources.len() > COLOURS.len() {
        COLOURS.len() - 1
    } else {
        sources.len()
    });
    sources.sort_unstable();
    let bands = sources
        .into_iter()
        .map(|source| vec![source])
        .chain((!others.is_empty()).then_some(others))
        .collect();
    let ends = plan.map_or(vec![None; counts.len()], Plan::ends);
    let (scale, unit) = row.map_or((1, "turns"), |tokens| (tokens, "tokens"));
    ensure!(turns.checked_mul(scale).is_some(), "the run has too many tokens to draw");
    let chart = Chart { mix, plan, turns, scale, bands, counts, ends, phases };

    let mut shapes = String::new();
    writeln!(
        shapes,
        r#"<text x="{LEFT}" y="26" font-size="14" font-weight="bold">Each source's share over {} {unit}</text>"#,
        short(turns * scale),
    )?;
    chart.draw_bands(&mut shapes)?;
    chart.draw_axes(&mut shapes)?;
    chart.draw_events(&mut shapes)?;
    Ok(svg::card(LEFT + WIDTH + LEGEND, TOP + HEIGHT + 62.0, svg::SANS, &shapes))
}

impl Chart<'_> {
    fn x(&self, turn: u64) -> f64 {
        LEFT + WIDTH * turn as f64 / self.turns as f64
    }

    /// The top of each band at a turn, and the bottom of the last.
    fn edges(&self, turn: u64) -> Vec<f64> {
        let (_, weights) =
            self.phases[self.phases.partition_point(|&(start, _)| start <= turn) - 1];
        let drains = self.plan.is_some_and(|plan| plan.options().drain);
        let is_live = |&&source: &&usize| !drains || self.ends[source].is_none_or(|end| end > turn);
        let weight = |band: &Vec<usize>| {
            band.iter().filter(is_live).filter_map(|&source| weights.get(source)).sum::<u64>()
                as f64
        };
        let mut sums = vec![0.0];
        self.bands.iter().for_each(|band| sums.push(sums[sums.len() - 1] + weight(band)));
        sums.iter().map(|sum| TOP + HEIGHT * sum / sums[sums.len() - 1].max(1.0)).collect()
    }

    fn draw_bands(&self, svg: &mut String) -> Result<()> {
        // Shares change where a phase starts or a source ends. One change a pixel is enough.
        let mut steps: Vec<u64> = self
            .phases
            .iter()
            .map(|&(start, _)| start)
            .chain(self.ends.iter().flatten().copied())
            .collect();
        steps.retain(|&turn| turn < self.turns);
        steps.sort_unstable_by_key(|&turn| Reverse(turn));
        steps.dedup_by_key(|turn| self.x(*turn) as u64);
        let steps: Vec<_> =
            steps.into_iter().rev().map(|turn| (self.x(turn), self.edges(turn))).collect();

        // Each band is painted down to the bottom, and the next covers what is not its own.
        for (number, (band, colour)) in self.bands.iter().zip(COLOURS).enumerate() {
            write!(svg, r#"<path fill="{colour}" d="M{LEFT} {}"#, TOP + HEIGHT)?;
            let mut height = f64::NAN;
            for (x, edges) in &steps {
                if std::mem::replace(&mut height, edges[number]) != edges[number] {
                    write!(svg, "H{x:.1}V{height:.1}")?;
                }
            }
            let (x, y) = (LEFT + WIDTH + 16.0, TOP + 24.0 * number as f64);
            writeln!(svg, r#"H{}V{}Z"/>"#, LEFT + WIDTH, TOP + HEIGHT)?;
            writeln!(
                svg,
                r#"<rect x="{x}" y="{y}" width="14" height="14" rx="3" fill="{colour}"/>"#
            )?;
            writeln!(
                svg,
                r#"<text x="{}" y="{}">{}</text>"#,
                x + 20.0,
                y + 11.0,
                self.legend(band)
            )?;
        }
        Ok(())
    }

    fn legend(&self, band: &[usize]) -> String {
        let &[source] = band else { return format!("{} others", band.len()) };
        let name = printable(&self.mix.names()[source]);
        // Paths differ at their ends.
        let cut = name
            .char_indices()
            .rev()
            .nth(15)
            .filter(|&(at, _)| at > 0)
            .map(|(at, _)| format!("…{}", &name[at..]));
        let name = svg::escape(&cut.unwrap_or(name.into_owned()));
        let epochs = self.plan.map(|plan| self.counts[source] as f64 / plan.sizes()[source] as f64);
        name + &epochs
            .map(|epochs| format!(r##"<tspan fill="#59636e" dx="6">{epochs:.2} epochs</tspan>"##))
            .unwrap_or_default()
    }

    fn draw_axes(&self, svg: &mut String) -> Result<()> {
        for percent in [0, 50, 100] {
            let y = TOP + HEIGHT * f64::from(100 - percent) / 100.0 + 4.0;
            writeln!(
                svg,
                r##"<text x="{}" y="{y}" text-anchor="end" fill="#59636e">{percent}%</text>"##,
                LEFT - 8.0
            )?;
        }
        let end = self.turns * self.scale;
        let power = 10u64.pow((end / 7).max(1).ilog10());
        let step = [1, 2, 5, 10]
            .map(|factor| power.saturating_mul(factor))
            .into_iter()
            .find(|step| end / step <= 7);
        for tick in (0..=end).step_by(step.unwrap_or(end) as usize) {
            let (x, y) = (LEFT + WIDTH * tick as f64 / end as f64, TOP + HEIGHT);
            writeln!(svg, r##"<path d="M{x:.1} {y}v5" stroke="#59636e"/>"##)?;
            writeln!(
                svg,
                r##"<text x="{x:.1}" y="{}" text-anchor="middle" fill="#59636e">{}</text>"##,
                y + 19.0,
                short(tick)
            )?;
        }
        Ok(())
    }

    fn draw_events(&self, svg: &mut String) -> Result<()> {
        // The steps of a ramp are too close for a line each, so only its two ends get one.
        let starts: Vec<u64> = self
            .phases
            .iter()
            .map(|&(start, _)| start)
            .take_while(|&start| start < self.turns)
            .collect();
        let is_wide = |at: usize| {
            starts.get(at + 1).is_none_or(|&next| self.x(next) - self.x(starts[at]) > 20.0)
        };
        let (mut keys, mut labelled) = (Vec::new(), f64::MIN);
        for at in (1..starts.len()).filter(|&at| is_wide(at - 1) || is_wide(at)) {
            let x = self.x(starts[at]);
            writeln!(
                svg,
                r##"<path d="M{x:.1} {}v{}" stroke="#1f2328" stroke-dasharray="4 3"/>"##,
                TOP - 6.0,
                HEIGHT + 6.0
            )?;
            if x > labelled + 44.0 {
                writeln!(
                    svg,
                    r#"<text x="{x:.1}" y="{}" text-anchor="middle">{}</text>"#,
                    TOP - 10.0,
                    short(starts[at] * self.scale)
                )?;
                labelled = x;
            }
            keys.push("Dashes: the weights change.");
        }
        for (number, band) in self.bands.iter().enumerate() {
            let &[source] = &band[..] else { continue };
            let Some(end) = self.ends[source].filter(|end| (1..=self.turns).contains(end)) else {
                continue;
            };
            let edges = self.edges(end - 1);
            let (x, y) = (self.x(end), (edges[number] + edges[number + 1]) / 2.0);
            writeln!(
                svg,
                r##"<circle cx="{x:.1}" cy="{y:.1}" r="5" fill="{}" stroke="#1f2328" stroke-width="1.5"/>"##,
                COLOURS[number]
            )?;
            keys.push("Circle: a source runs out.");
        }
        keys.dedup();
        Ok(writeln!(
            svg,
            r##"<text x="{LEFT}" y="{}" fill="#59636e">{}</text>"##,
            TOP + HEIGHT + 45.0,
            keys.join(" ")
        )?)
    }
}

/// A number in at most three digits and a suffix, such as `1.25M`.
fn short(number: u64) -> String {
    let thousands = number.max(1).ilog10() as usize / 3;
    let scaled = number as f64 / 1000f64.powi(thousands as i32);
    let digits = format!("{scaled:.0$}", 2 - number.max(1).ilog10() as usize % 3);
    let digits = if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        &digits
    };
    format!("{digits}{}", ["", "K", "M", "B", "T", "e15", "e18"][thousands])
}
