//! The sorted rotations, and the links between them that spell the text.

use std::iter::successors;

use crate::tasks::picture::{Ink, Picture, digits};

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
    picture.say(Ink::Plain, "The ciphertext is the last column of the sorted rotations, and sorting it gives the first. The grey middle is not needed. Equal symbols are in the same order in both columns, so number them, and link each in the first column to itself in the last.");
    let (label, cell) = (digits(rows).max(3), digits(first(rows - 1)) + 2);
    let numbered = |row: usize| {
        let count = row + 1 - next.partition_point(|&other| column[other] < first(row));
        let subscript = |digit: u8| char::from_u32(u32::from('₀') + u32::from(digit - b'0'));
        first(row)
            .to_string()
            .chars()
            .chain(count.to_string().bytes().filter_map(subscript))
            .collect::<String>()
    };
    let mut before = vec![0; rows];
    (0..rows).for_each(|row| before[next[row]] = row);
    let edge = (cell + digits(rows)).max(6);
    let room = picture.width.saturating_sub(2 * (label + edge) + 5) / cell;
    let inner = rows.saturating_sub(2);
    let middle = if valid { inner.min(room) } else { inner.min(room).min(1) };
    // Where there is room, a wider middle spreads the links out.
    let wide = if 2 * middle <= room { 2 * cell } else { cell };
    let heading = format!(
        "{:>label$} {:>edge$}{:gap$}{:>edge$}  link",
        "row",
        "first",
        "",
        "last",
        gap = middle * wide
    );
    picture.line().line().put(Ink::Faint, heading);
    let mut spots = Vec::new();
    for row in 0..rows.min(ROWS) {
        picture.line().put(Ink::Faint, format_args!("{:>label$} ", row + 1));
        picture.put(Ink::Green, format_args!("{:>1$} ", numbered(row), edge - 1));
        let start = picture.here();
        for (at, row) in (1..=middle).zip(from(next[row])) {
            let symbol = if !valid {
                "?".into()
            } else if at == middle && middle < inner {
                "…".into()
            } else {
                first(row).to_string()
            };
            picture.put(Ink::Ghost, format_args!("{symbol:>0$} ", wide - 1));
        }
        spots.push((start, picture.here()));
        picture.put(
            if column[row] == 0 { Ink::Gold } else { Ink::Blue },
            format_args!("{:>1$} ", numbered(before[row]), edge - 1),
        );
        picture.put(Ink::Faint, format_args!("  → {}", next[row] + 1));
    }
    for row in (0..rows).filter(|_| rows <= ROWS && middle > 0) {
        picture.arrow(spots[row].0, spots[next[row]].1);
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
    let cell = cell + digits(rows);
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
            picture.put(ink, format_args!("{:>1$} ", numbered(row), cell - 1)).put(Ink::Plain, " ");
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
