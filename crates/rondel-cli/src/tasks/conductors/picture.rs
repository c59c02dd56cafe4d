//! The statement's chart: a row for each conductor, and a column for each time unit.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use rondel::{Rule, Schedule, Turn, naive};

use super::Train;
use crate::tasks::picture::{Ink, Picture, digits};

const ROWS: usize = 12;

pub fn draw(train: &Train, picture: &mut Picture) -> Result<()> {
    let Train { compartments, times } = train;
    let schedule = Schedule::from_periods(times)?;
    let (counts, last) = (schedule.counts(*compartments), train.solve()?);
    let time_of = |source: usize, position: u64| u128::from(position) * u128::from(times[source]);

    // The conductors who take the final compartments are the ones to watch.
    let mut rows: Vec<usize> = (0..times.len()).collect();
    rows.sort_unstable_by_key(|&source| Reverse(last[source]));
    let final_start = time_of(rows[0], counts[rows[0]] - 1);
    rows.truncate(ROWS);
    rows.sort_unstable();

    let label = |source: usize| format!("#{} (takes {})", source + 1, times[source]);
    let margin = rows.iter().map(|&source| label(source).len() + 1).fold(0, usize::max);
    let end = (0..times.len()).map(|source| time_of(source, counts[source])).fold(0, u128::max);
    let cell = digits(compartments).max(2) + 2;
    let columns = (picture.width.saturating_sub(margin) / cell).max(1) as u128;
    let stop =
        if end <= columns { end } else { end.min(final_start + 1 + columns / 4).max(columns) };
    let shown = stop.saturating_sub(columns)..stop;
    let numbers = compartments_in(&shown, train, &schedule, &counts);

    // The first time at which two of these conductors start a compartment together, but for 0.
    let starting = |time: u128, source: usize| {
        let position = u64::try_from(time / u128::from(times[source])).ok()?;
        (time_of(source, position) == time && position < counts[source])
            .then(|| (source + 1, numbers[&Turn { source, position }]))
    };
    let tie = shown.clone().filter(|&time| time > 0).find_map(|time| {
        let mut together = rows.iter().filter_map(|&source| starting(time, source));
        Some((time, together.next()?, together.next()?))
    });

    picture.say(Ink::Strong, format_args!("Conductors: n = {compartments}, k = {}", times.len()));
    picture
        .say(Ink::Plain, "Each cell is the compartment being checked. Blue and green only tell one compartment from the next, and gold with * is a conductor's last.");
    picture.line().line().put(Ink::Faint, format_args!("{:margin$}", "time"));
    let relative = digits(stop) + usize::from(shown.start > 0) >= cell;
    for time in shown.clone() {
        let heading = if relative { format!("+{}", time - shown.start) } else { time.to_string() };
        let (ink, mark) = if tie.is_some_and(|(at, ..)| at == time) {
            (Ink::Rose, '!')
        } else {
            (Ink::Faint, ' ')
        };
        picture.put(ink, format_args!("{heading:>0$}{mark}", cell - 1));
    }
    for &source in &rows {
        picture.line().put(Ink::Plain, format_args!("{:margin$}", label(source)));
        for position in shown.clone().map(|time| time / u128::from(times[source])) {
            let (ink, mark) = match u128::from(counts[source]).checked_sub(position) {
                None | Some(0) => {
                    picture.put(Ink::Faint, format_args!("{:>1$} ", "·", cell - 1));
                    continue;
                }
                Some(1) => (Ink::Gold, '*'),
                _ => ([Ink::Blue, Ink::Green][(position % 2) as usize], ' '),
            };
            let number = numbers[&Turn { source, position: position as u64 }];
            picture.put(ink, format_args!("{number:>0$}{mark}", cell - 1));
        }
    }

    picture.line();
    if let Some((time, (first, low), (second, high))) = tie {
        picture.say(Ink::Plain, format_args!("! At time {time}, #{first} and #{second} are free together. The lower number chooses first, so #{first} takes {low} and #{second} takes {high}."));
    }
    if shown != (0..end) {
        let (from, to) = (shown.start, stop - 1);
        picture.say(
            Ink::Faint,
            format_args!(
                "Showing the final stretch, times {from} to {to}. Work ends at time {end}."
            ),
        );
    }
    if rows.len() < times.len() {
        picture.say(
            Ink::Faint,
            format_args!(
                "Showing the {ROWS} of {} conductors whose last compartments are highest.",
                times.len()
            ),
        );
    }
    picture.list("Last compartments", last.into_iter());
    Ok(())
}

/// The compartment of every turn that is under way at any of the times `shown`.
fn compartments_in(
    shown: &Range<u128>,
    train: &Train,
    schedule: &Schedule,
    counts: &[u64],
) -> HashMap<Turn, u64> {
    let begun =
        |(&time, &count): (&u64, &u64)| shown.start.div_ceil(time.into()).min(count.into()) as u64;
    let before: Vec<u64> = train.times.iter().zip(counts).map(begun).collect();
    let first: u64 = before.iter().sum();
    let running = schedule.last_turns(first).into_iter().enumerate();
    let running = running
        .filter_map(|(source, turn)| Some((turn?, Turn { source, position: before[source] - 1 })));
    let later: Box<dyn Iterator<Item = Turn>> = if first == 0 && train.times.len() <= ROWS {
        Box::new(naive::periods(&train.times, Rule::Adams))
    } else {
        Box::new(schedule.iter_from(first))
    };
    running
        .chain((first..train.compartments).zip(later))
        .map(|(number, turn)| (turn, number + 1))
        .collect()
}
