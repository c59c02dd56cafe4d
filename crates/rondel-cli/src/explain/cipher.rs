//! The sorted rotations, and the links between them that spell the text.

use std::iter::successors;

use super::digits;
use super::picture::{Ink, Picture};

const ROWS: usize = 20;
const STEPS: usize = 40;

/// `column` has exactly one 0, but need not be the ciphertext of any text.
pub fn draw(column: &[u64], picture: &mut Picture) {
    // Sorting the column, stably, gives the first column. Where each symbol came from is
    // the row that holds the same rotation, moved left by one.
    let rows = column.len();
    let mut next: Vec<usize> = (0..rows).collect();
    next.sort_by_key(|&row| column[row]);
    let first = |row: usize| column[next[row]];
    let from = |row: usize| successors(Some(row), |&row| Some(next[row]));
    let path: Vec<usize> = from(next[0]).take_while(|&row| row != 0).collect();
    let valid = path.len() == rows - 1;

    picture.say(Ink::Strong, format_args!("Cipher: N = {}", rows - 1));
    picture.say(Ink::Plain, "The ciphertext is the last column of the sorted rotations, and sorting it gives the first. The j-th row that begins with a symbol links to the j-th that ends with it.");
    let (label, cell) = (digits(rows).max(3), digits(first(rows - 1)) + 2);
    let edge = cell.max(6);
    let room = picture.width.saturating_sub(2 * (label + edge) + 5) / cell;
    let inner = rows.saturating_sub(2);
    let middle = if valid { inner.min(room) } else { inner.min(room).min(1) };
    let heading = format!(
        "{:>label$} {:>edge$}{:gap$}{:>edge$}  link",
        "row",
        "first",
        "",
        "last",
        gap = middle * cell
    );
    picture.line().line().put(Ink::Faint, heading);
    for row in 0..rows.min(ROWS) {
        let ink = |ink| if column[row] == 0 { Ink::Gold } else { ink };
        picture.line().put(Ink::Faint, format_args!("{:>label$} ", row + 1));
        picture.put(ink(Ink::Green), format_args!("{:>1$} ", first(row), edge - 1));
        for (at, row) in (1..=middle).zip(from(next[row])) {
            let symbol = if !valid {
                "?".into()
            } else if at == middle && middle < inner {
                "…".into()
            } else {
                first(row).to_string()
            };
            picture.put(Ink::Plain, format_args!("{symbol:>0$} ", cell - 1));
        }
        picture.put(ink(Ink::Blue), format_args!("{:>1$} ", column[row], edge - 1));
        picture.put(Ink::Faint, format_args!("  → {}", next[row] + 1));
    }
    if rows > ROWS || valid && middle < inner {
        let cut = if valid && middle < inner { ", with … for the rest of each" } else { "" };
        picture.say(
            Ink::Faint,
            format_args!("Showing the first {} of {rows} rows{cut}.", rows.min(ROWS)),
        );
    }

    picture.line().say(
        Ink::Plain,
        "Start at the row that ends with 0, follow the links, and read the first column:",
    );
    let cell = cell.max(digits(rows) + 2);
    let steps: Vec<usize> = path.iter().copied().chain([0]).take(STEPS).collect();
    for steps in steps.chunks((picture.width.min(84).saturating_sub(7) / (cell + 1)).max(1)) {
        picture.line().line().put(Ink::Faint, "   row ");
        for &row in steps {
            picture
                .put(Ink::Plain, format_args!("{:>1$} ", row + 1, cell - 1))
                .put(Ink::Faint, if row == 0 { "" } else { "→" });
        }
        picture.line().put(Ink::Faint, "symbol ");
        for &row in steps {
            let ink = if row == 0 { Ink::Gold } else { Ink::Green };
            picture.put(ink, format_args!("{:>1$} ", first(row), cell - 1)).put(Ink::Plain, " ");
        }
    }
    picture.line();
    if path.len() >= STEPS {
        picture.say(
            Ink::Faint,
            format_args!("Showing the first {STEPS} of {} steps.", path.len() + 1),
        );
    }
    if valid {
        picture.list("Text", path.iter().map(|&row| first(row)));
    } else {
        let (cycle, start) = (path.len() + 1, next[0] + 1);
        picture.say(Ink::Strong, format_args!("Row 1 links back to row {start}, closing a cycle of only {cycle} of the {rows} rows. A text would visit them all, so no text has this ciphertext."));
    }
}
