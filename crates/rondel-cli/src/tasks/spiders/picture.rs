//! The queue before each round, with its window and the spider that is selected.

use anyhow::Result;
use rondel::naive;

use super::Spiders;
use crate::tasks::picture::{Ink, Picture, digits};

const ROUNDS: usize = 10;
const MARGIN: usize = "round 10 spider ".len();

pub fn draw(spiders: Spiders, picture: &mut Picture) -> Result<()> {
    let (count, window) = (spiders.powers.len(), spiders.rounds);
    let cell = digits(spiders.powers.iter().copied().fold(count as u64, u64::max)) + 2;
    let columns = (picture.width.saturating_sub(MARGIN + 4) / cell).max(1);
    picture.say(Ink::Strong, format_args!("Spiders: N = {count}, X = {window}"));
    picture.say(Ink::Plain, "Each spider is shown by its original position, above its power now. A round inspects those in brackets and selects the strongest, marked *, or on a tie the one nearest the front. The others lose one power and go to the back.");

    let mut queue = naive::Queue::new(&spiders.powers, window);
    for round in 1..=window.min(ROUNDS) {
        let items: Vec<(usize, u64)> = queue.items().collect();
        let selected = queue.next();
        let winner = items.iter().position(|&(index, _)| Some(index) == selected).unwrap_or(0);
        let inspected = window.min(items.len());

        // `None` stands for spiders that are left out. The winner never is.
        let mut places: Vec<Option<usize>> = (0..items.len()).take(columns).map(Some).collect();
        if items.len() > columns {
            let skips = winner + 1 >= columns;
            places.truncate(columns.saturating_sub(if skips { 3 } else { 1 }));
            places.extend(if skips { vec![None, Some(winner)] } else { vec![] });
            places.extend((winner + 1 < items.len()).then_some(None));
        }
        let closing = places.iter().position(|place| place.is_some_and(|place| place >= inspected));
        let closing = closing.or_else(|| {
            places.iter().position(|&place| place == Some(inspected - 1)).map(|at| at + 1)
        });

        picture.line();
        for powers in [false, true] {
            let label = if powers { "power ".into() } else { format!("round {round:<2} spider ") };
            picture.line().put(Ink::Faint, format_args!("{label:>MARGIN$}")).put(Ink::Plain, "[");
            for (at, &place) in places.iter().enumerate() {
                let ink = match place {
                    Some(place) if place == winner => Ink::Gold,
                    _ if closing.is_none_or(|closing| at < closing) => Ink::Blue,
                    _ => Ink::Plain,
                };
                let text = place.map_or("…".into(), |place| {
                    let (index, power) = items[place];
                    (if powers { power } else { index as u64 + 1 }).to_string()
                });
                picture.put(
                    ink,
                    format_args!(
                        "{text:>0$}{1}",
                        cell - 1,
                        if ink == Ink::Gold && !powers { '*' } else { ' ' }
                    ),
                );
                picture.put(Ink::Plain, if closing == Some(at + 1) { "]" } else { "" });
            }
        }
    }

    picture.line();
    if window > ROUNDS {
        picture.say(Ink::Faint, format_args!("Showing the first {ROUNDS} of {window} rounds."));
    }
    if count > columns {
        picture.say(
            Ink::Faint,
            "Showing the front of the queue and the selected spider; … stands for others.",
        );
    }
    picture.list("Selected", spiders.solve()?.into_iter());
    Ok(())
}
