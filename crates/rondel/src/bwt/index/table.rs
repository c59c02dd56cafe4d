//! The rows of an index: a table that is built when it is first needed, or else the `.fmd` itself.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::Error;
use super::stored::Stored;
use crate::bwt::format::{Format, fmd};
use crate::bwt::kind::Kind;
use crate::bwt::rows::fmd::{Checks, Fmd};
use crate::bwt::rows::packed::{CHAPTER, Codes, Packed, Source, Writer};
use crate::bwt::rows::runs::Runs;
use crate::bwt::table::Profile;
use crate::bwt::tuning::{BUILT_ROWS_A_STEP, Tuning};
use crate::bwt::walk::{Measure, Text, Walker};
use crate::cpu;
use crate::memory::Buffer;

/// An open index, and the settings that it is read with. Clones share the file and its tables.
#[derive(Clone)]
pub(super) struct Context {
    pub file: Arc<Stored>,
    tables: Arc<Tables>,
    pub threads: usize,
    /// The most bytes for the table of an `.fmd`.
    pub memory: u64,
    pub tuning: Tuning,
}

pub(super) struct Built {
    kind: Kind,
    table: Box<dyn Walker<u8> + Send>,
}

/// What one walk of all the rows has found, so that a long string can be read from its start.
pub(super) enum Survey {
    /// Every string, in a spool, and where each ends.
    Spooled { text: Text, spool: Buffer, ends: Vec<usize> },
    /// Only how long the walk from each cut is, where a spool would be too large.
    Measured(Vec<Measure>),
}

#[derive(Default)]
struct Tables {
    /// `None` if an `.fmd` is too large for one.
    built: OnceLock<Result<Option<Built>, Error>>,
    checks: Checks,
    /// That of the rows of [`Way::Table`], once a long string has needed it.
    survey: OnceLock<Result<Survey, Error>>,
}

/// Places mean something only to the rows that gave them, and each way always gives the same rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// The `.fmd` as it lies.
    Direct,
    /// The fastest rows that there is memory for.
    Table,
}

/// Rows that are ready to be walked.
pub(super) enum Reader<'a> {
    Built(&'a Built),
    Direct(Fmd<'a>),
}

impl<'a> Deref for Reader<'a> {
    type Target = dyn Walker<u8> + 'a;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Built(built) => &*built.table,
            Self::Direct(fmd) => fmd,
        }
    }
}

impl Reader<'_> {
    pub fn kind(&self) -> Kind {
        if let Self::Built(built) = self { built.kind } else { Kind::Fmd }
    }
}

impl Context {
    pub fn new(file: Stored) -> Self {
        let (file, tables) = (Arc::new(file), Arc::default());
        Self { file, tables, threads: 1, memory: u64::MAX, tuning: Tuning::SHIPPED }
    }

    /// The way for work that is too little to be worth building a table.
    pub fn way_for_little(&self) -> Way {
        let is_direct = self.file.format == Format::Fmd && self.tables.built.get().is_none();
        if is_direct && self.tuning.forced.is_none() { Way::Direct } else { Way::Table }
    }

    /// For the progress: the work that is left before a walk can begin, in steps.
    pub fn building(&self, way: Way) -> u64 {
        let is_ready = way == Way::Direct || self.tables.built.get().is_some();
        if is_ready { 0 } else { self.file.rows() / BUILT_ROWS_A_STEP }
    }

    pub fn reader(&self, way: Way) -> Result<Reader<'_>, Error> {
        if way == Way::Table {
            let built = self.tables.built.get_or_init(|| match self.build() {
                Err(Error::Memory(_)) if self.file.format == Format::Fmd => Ok(None),
                built => built,
            });
            if let Some(table) = built.as_ref().map_err(Clone::clone)? {
                return Ok(Reader::Built(table));
            }
        }
        let fmd = self.file.fmd()?.expect("every other format has a table");
        Ok(Reader::Direct(Fmd::new(fmd, &self.tables.checks)))
    }

    pub fn survey(&self) -> &OnceLock<Result<Survey, Error>> {
        &self.tables.survey
    }

    /// About the most memory that a table would take.
    fn table_bytes(&self) -> u64 {
        Packed::bytes(self.file.rows(), self.file.strings() + self.file.count('N'))
    }

    /// Whether a spool of every string fits beside packed rows. It has two bits for each row, a word
    /// for each `N`, and while it is made several for each string.
    pub fn has_room_to_spool(&self) -> bool {
        let spool = self.file.rows() / 4 + self.file.count('N').saturating_mul(4);
        self.file.average() > self.tuning.spooled_average
            && self.table_bytes().saturating_add(spool) <= self.memory
    }

    fn build(&self) -> Result<Option<Built>, Error> {
        let (file, tuning, rows) = (&*self.file, &self.tuning, self.file.rows());
        let fmd = file.fmd()?;
        // Nothing is allocated on a header's word: the census checks `rows`, or the size vouches for it.
        let is_counted = !file.is_dense() || tuning.forced == Some(Kind::Runs);
        let census = is_counted.then(|| file.census(tuning.free_runs)).transpose()?;
        let run_bytes = census.as_ref().map(|census| census.bytes());

        let fits = |bytes: u64| fmd.is_none() || bytes <= self.memory;
        let profile = Profile { rows, run_bytes, is_mostly_four: true, spills_little: false };
        let kind = profile.kinds(tuning).find(|kind| match kind {
            Kind::Runs => run_bytes.is_some_and(fits),
            Kind::Packed => fits(self.table_bytes()),
            Kind::Lines | Kind::Links => false,
            Kind::Fmd => fmd.is_some(),
        });
        let kind = kind.expect("packed rows are possible for any index, unless it is an .fmd");
        let table: Box<dyn Walker<u8> + Send> = match (kind, census) {
            (Kind::Runs, Some(census)) => {
                let runs = Runs::new(&census, file.format.letters(), |add| file.visit_runs(add))?;
                file.progress.advance(rows / BUILT_ROWS_A_STEP);
                Box::new(runs)
            }
            (Kind::Packed, _) => Box::new(self.packed(fmd)?),
            _ => return Ok(None),
        };
        file.bytes.release(0..file.bytes.len());
        Ok(Some(Built { kind, table }))
    }

    fn packed(&self, fmd: Option<fmd::Blocks>) -> Result<Packed, Error> {
        let (file, letters) = (&*self.file, self.file.format.letters());
        let rows = usize::try_from(file.rows()).unwrap_or(usize::MAX / 2);
        let write = |rows: Range<usize>, writer: &mut Writer| {
            let rows = rows.start as u64..rows.end as u64;
            let mut write = |code: u8, len| writer.run(letters[usize::from(code)], len);
            let visited = match &fmd {
                Some(fmd) => cpu::with_bit_instructions(
                    #[inline(always)]
                    || fmd.visit(rows.clone(), &mut write),
                ),
                None => file.format.visit(&file.bytes, write),
            };
            visited.map_err(|fault| file.damaged(fault))?;
            let used = fmd.iter().flat_map(|fmd| fmd.bytes_of(rows.clone()));
            used.for_each(|bytes| file.bytes.release(bytes));
            file.progress.advance((rows.end - rows.start) / BUILT_ROWS_A_STEP);
            Ok(())
        };
        // Only an `.fmd` can be entered in the middle, and so shared among threads.
        let share = if fmd.is_some() { self.tuning.chapters_at_once * CHAPTER } else { rows };
        let codes = Codes { common: *b"ACGT", marker: Some(letters[0]) };
        Packed::new(&Source { rows, share, write: &write }, codes, letters, self.threads)
    }
}
