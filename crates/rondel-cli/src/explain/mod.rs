//! Pictures of the three tasks' processes, cut down to fit a given width.

mod cipher;
mod conductors;
mod picture;
mod spiders;

use std::io::Read;

use anyhow::Result;

use crate::input::numbers::Numbers;
use crate::tasks::Task;
use crate::tasks::cipher::Ciphertext;
use crate::tasks::conductors::Train;
use crate::tasks::spiders::Spiders;
use picture::Picture;

/// The width of an SVG picture, in characters.
pub const SVG_COLUMNS: usize = 110;

pub fn draw(task: Task, input: impl Read + Send, width: usize) -> Result<Picture> {
    let (input, mut picture) = (&mut Numbers::new(input, false)?, Picture::new(width));
    match task {
        Task::Conductors => conductors::draw(&Train::read(input)?, &mut picture)?,
        Task::Spiders => spiders::draw(Spiders::read(input)?, &mut picture)?,
        Task::Cipher => cipher::draw(&Ciphertext::read(input)?.column, &mut picture),
    }
    Ok(picture)
}

fn digits(number: impl ToString) -> usize {
    number.to_string().len()
}
