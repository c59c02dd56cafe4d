//! What every format's reader needs: checked reads, a tally of runs, and faults.

use std::fmt;

/// The most rows, which leaves room to add two row numbers.
pub const MAX_ROWS: u64 = 1 << 62;

/// How many symbols of each code there are.
pub type Counts = [u64; 6];

/// What is wrong with a file, and at which byte.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: usize,
    pub reason: String,
}

impl Fault {
    pub fn new(at: usize, reason: impl Into<String>) -> Self {
        Self { at, reason: reason.into() }
    }
}

/// Fails unless a field has the value that the rest of the file gives it.
pub fn expect<T: PartialEq + fmt::Debug>(
    at: usize,
    what: &str,
    found: T,
    expected: T,
) -> Result<(), Fault> {
    if found == expected {
        Ok(())
    } else {
        Err(Fault::new(at, format!("{what} is {found:?}; expected {expected:?}")))
    }
}

/// Counts the runs that pass through it.
pub struct Tally<F> {
    /// Above every code that the format has.
    pub codes: u64,
    pub counts: Counts,
    pub rows: u64,
    pub run: F,
}

impl<F: FnMut(u8, u64)> Tally<F> {
    /// Takes the run at byte `at`.
    #[inline(always)]
    pub fn add(&mut self, at: usize, code: u64, len: u64) -> Result<(), Fault> {
        if code >= self.codes || len == 0 || len > MAX_ROWS - self.rows {
            return Err(Fault::new(
                at,
                format!("there cannot be a run of {len} with the code {code}"),
            ));
        }
        self.counts[code as usize] += len;
        self.rows += len;
        (self.run)(code as u8, len);
        Ok(())
    }
}

/// A file, and how much of it has been read.
pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Reader<'a> {
    pub fn take(&mut self, len: u64) -> Result<&'a [u8], Fault> {
        let taken = usize::try_from(len).ok().and_then(|len| self.bytes[self.at..].get(..len));
        let taken = taken.ok_or_else(|| Fault::new(self.bytes.len(), "the file is cut short"))?;
        self.at += taken.len();
        Ok(taken)
    }

    /// A little-endian number of up to 8 bytes.
    pub fn number(&mut self, bytes: u64) -> Result<u64, Fault> {
        Ok(self.take(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    pub fn expect(&mut self, what: &str, bytes: u64, expected: u64) -> Result<(), Fault> {
        expect(self.at, what, self.number(bytes)?, expected)
    }

    pub fn finish(&self) -> Result<(), Fault> {
        expect(self.at, "the file's length", self.bytes.len(), self.at)
    }
}
