//! The run-length files in which other tools keep a column of DNA. Bytes go in, and runs come out.
//!
//! None has a checksum, so each reader checks every field that can be derived from the others.
//! A run is a symbol's *code*, which is also its place in the sorting order, and a length above 0.

mod bre;
pub mod fmd;
mod fmr;
mod msbwt;
mod sga;

use std::fmt;

use super::index::Error;

/// The kind of file that an [`Index`](super::Index) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// ropebwt's `.fmd`.
    Fmd,
    /// ropebwt's `.fmr`.
    Fmr,
    /// What `ropebwt3 build -e` writes.
    Bre,
    /// The `.npy` of msbwt and fmlrc.
    Msbwt,
    /// SGA's `.bwt` and `.rbwt`.
    Sga,
}

/// Writes `fmd`, `fmr`, `bre`, `msbwt` or `sga`.
impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Fmd => "fmd",
            Self::Fmr => "fmr",
            Self::Bre => "bre",
            Self::Msbwt => "msbwt",
            Self::Sga => "sga",
        })
    }
}

/// The most rows, which leaves room to add two row numbers.
pub const MAX_ROWS: u64 = 1 << 62;

/// How many symbols of each code there are.
pub type Counts = [u64; 6];

impl Format {
    /// The format of a file that starts with these bytes, of which 8 are enough.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [b'R', b'L', b'D', 3, ..] => Some(Self::Fmd),
            [b'R', b'B', 2, ..] => Some(Self::Fmr),
            [b'B', b'R', b'E', 1, ..] => Some(Self::Bre),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Self::Msbwt),
            [0xca, 0xca, ..] => Some(Self::Sga),
            _ => None,
        }
    }

    /// The letter of each code.
    pub(super) fn letters(self) -> &'static [u8; 6] {
        if self == Self::Msbwt { b"$ACGNT" } else { b"$ACGTN" }
    }

    /// Shows the runs in order, as they are stored. An error may come after some have been shown.
    pub(super) fn visit(self, bytes: &[u8], run: impl FnMut(u8, u64)) -> Result<(), Error> {
        let mut runs = Tally { counts: [0; 6], rows: 0, run };
        let file = Reader { bytes, at: 0 };
        match self {
            Self::Fmd => fmd::File::open(bytes).and_then(|file| file.visit(0..file.rows, runs.run)),
            Self::Fmr => fmr::visit(file, &mut runs),
            Self::Bre => bre::visit(file, &mut runs),
            Self::Msbwt => msbwt::visit(file, &mut runs),
            Self::Sga => sga::visit(file, &mut runs),
        }
        .map_err(|fault| fault.of(self))
    }

    /// The same, with equal neighbours joined.
    pub(super) fn visit_whole(
        self,
        bytes: &[u8],
        run: &mut dyn FnMut(u8, u64),
    ) -> Result<(), Error> {
        let (mut last, mut total) = (0, 0);
        self.visit(bytes, |code, len| {
            if code != last && total > 0 {
                run(last, std::mem::take(&mut total));
            }
            (last, total) = (code, total + len);
        })?;
        if total > 0 {
            run(last, total);
        }
        Ok(())
    }
}

/// What is wrong with a file, and at which byte.
#[derive(Clone, Debug)]
pub struct Fault(usize, String);

impl Fault {
    pub fn of(self, format: Format) -> Error {
        Error::Damaged { format, at: self.0 as u64, reason: self.1 }
    }
}

/// Fails unless a field has the value that the rest of the file gives it.
fn expect<T: PartialEq + fmt::Debug>(
    at: usize,
    what: &str,
    found: T,
    expected: T,
) -> Result<(), Fault> {
    if found == expected {
        Ok(())
    } else {
        Err(Fault(at, format!("{what} is {found:?}; expected {expected:?}")))
    }
}

/// Counts the runs that pass through it.
struct Tally<F> {
    counts: Counts,
    rows: u64,
    run: F,
}

impl<F: FnMut(u8, u64)> Tally<F> {
    /// Takes the run at byte `at`, whose code must be below `codes`.
    #[inline(always)]
    fn add(&mut self, at: usize, (code, codes): (u64, u64), len: u64) -> Result<(), Fault> {
        if code >= codes || len == 0 || len > MAX_ROWS - self.rows {
            return Err(Fault(at, format!("there cannot be a run of {len} with the code {code}")));
        }
        self.counts[code as usize] += len;
        self.rows += len;
        (self.run)(code as u8, len);
        Ok(())
    }
}

/// A file, and how much of it has been read.
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, len: u64) -> Result<&'a [u8], Fault> {
        let taken = usize::try_from(len).ok().and_then(|len| self.bytes[self.at..].get(..len));
        let taken = taken.ok_or_else(|| Fault(self.bytes.len(), "the file is cut short".into()))?;
        self.at += taken.len();
        Ok(taken)
    }

    /// A little-endian number of up to 8 bytes.
    fn number(&mut self, bytes: u64) -> Result<u64, Fault> {
        Ok(self.take(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn expect(&mut self, what: &str, bytes: u64, expected: u64) -> Result<(), Fault> {
        expect(self.at, what, self.number(bytes)?, expected)
    }

    fn finish(&self) -> Result<(), Fault> {
        expect(self.at, "the file's length", self.bytes.len(), self.at)
    }
}
