//! Where a result goes: the draft of `-o` if there is one, or else standard output.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Result, anyhow};

use super::file::{self, Draft};
use crate::input;

pub struct Sink<'a> {
    draft: Option<Draft>,
    out: &'a mut dyn Write,
}

impl<'a> Sink<'a> {
    pub fn new(
        input: Option<&Path>,
        output: Option<&Path>,
        out: &'a mut dyn Write,
    ) -> Result<Self> {
        let draft = |path: &Path| file::protect(input, path).and_then(|()| Draft::new(path));
        Ok(Self { draft: input::file(output).map(draft).transpose()?, out })
    }

    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    pub fn target(&self) -> Option<&Path> {
        self.draft.as_ref().map(Draft::name)
    }

    pub fn is_terminal(&self) -> bool {
        !self.is_file() && io::stdout().is_terminal()
    }

    /// A reader drops one U+FEFF as a byte-order mark, so a text that begins with it gets two.
    pub fn write_text(&mut self, text: &[u8]) -> Result<()> {
        if text.starts_with("\u{feff}".as_bytes()) {
            self.write_all("\u{feff}".as_bytes())?;
        }
        Ok(self.write_all(text)?)
    }

    /// Prints a column's index. A file is useless without it, so here even a closed pipe is a failure.
    pub fn print_index(&mut self, index: u64) -> Result<()> {
        match writeln!(self.out, "{index}").and_then(|()| self.out.flush()) {
            Err(error) if self.is_file() => Err(anyhow!("{error}")),
            printed => Ok(printed?),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.draft.map_or(Ok(()), Draft::publish)
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.draft {
            Some(draft) => draft.write(bytes).map(|()| bytes.len()),
            None => self.out.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
