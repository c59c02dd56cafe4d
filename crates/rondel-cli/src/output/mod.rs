//! Writers. Results go to standard output or a file, and everything else to standard error.

#[cfg(unix)]
pub mod descriptor;
pub mod file;
pub mod progress;
pub mod report;
pub mod sink;
pub mod svg;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::input;

/// Standard output, whose errors say so.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The standard library's handle would search every byte for the ends of lines.
        #[cfg(unix)]
        return descriptor::standard_output().write(bytes).map_err(named);
        #[cfg(not(unix))]
        io::stdout().write(bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(named)
    }
}

fn named(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
}

/// Whether the cause is that a reader wanted no more, which is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Tells the user of the choices that were made in reading a file.
pub fn note_all(file: Option<&Path>, notes: impl IntoIterator<Item = String>) {
    notes.into_iter().for_each(|note| tell("note", format_args!("{}: {note}", input::name(file))));
}

/// Prints an error or a note. If that fails, there is nobody left to tell.
pub fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}

/// Spells out the characters that would command a terminal or reorder its text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let commands =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(commands) {
        return text.into();
    }
    text.chars()
        .map(|c| if commands(c) { c.escape_default().collect() } else { c.to_string() })
        .collect()
}
