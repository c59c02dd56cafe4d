//! The run-length files in which other tools keep a column of DNA. Bytes go in, and runs come out.
//!
//! None has a checksum, so each reader checks every field that can be derived from the others.
//! A run is a symbol's *code*, which is also its place in the sorting order, and a length above 0.

mod bre;
pub mod fmd;
mod fmr;
mod kind;
mod msbwt;
mod reader;
mod sga;
pub mod ssa;

pub use kind::Format;
pub use reader::{Counts, Fault};
use reader::{Reader, Tally};

impl Format {
    /// Shows the runs in order, as they are stored. An error may come after some have been shown.
    pub(super) fn visit(self, bytes: &[u8], run: impl FnMut(u8, u64)) -> Result<(), Fault> {
        let codes = if self == Self::Sga { 5 } else { 6 };
        let mut runs = Tally { codes, counts: [0; 6], rows: 0, run };
        let file = Reader { bytes, at: 0 };
        match self {
            Self::Fmd => {
                fmd::Blocks::open(bytes).and_then(|file| file.visit(0..file.rows, runs.run))
            }
            Self::Fmr => fmr::visit(file, &mut runs),
            Self::Bre => bre::visit(file, &mut runs),
            Self::Msbwt => msbwt::visit(file, &mut runs),
            Self::Sga => sga::visit(file, &mut runs),
        }
    }

    /// The same, with equal neighbours joined.
    pub(super) fn visit_whole(
        self,
        bytes: &[u8],
        run: &mut dyn FnMut(u8, u64),
    ) -> Result<(), Fault> {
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
