//! Chooses and builds the rows of an index, and hides their kind from the rest.

use std::sync::{LazyLock, OnceLock};

use super::batch::{Survey, Walker};
use super::{Error, File, Format, Index};
use crate::bwt::format::fmd;
use crate::bwt::rows;
use crate::bwt::rows::fmd::Checks;
use crate::bwt::rows::packed::{self, Codes, Packed};
use crate::bwt::rows::runs::{Census, Runs};
use crate::cpu;

/// The rows of an `.fmd` that one thread packs at a time.
const SHARE: usize = packed::CHAPTER * if cfg!(test) { 2 } else { 64 };

/// For the progress: packing a row takes about this part of the time of a step.
pub const PACKING: u64 = 3;

pub(super) enum Kind {
    Packed(Packed),
    Runs(Box<Runs>),
    /// The `.fmd` itself.
    Direct(Checks),
}

/// Rows, and the survey of their cuts once a long string has needed it.
pub(super) struct Table {
    pub kind: Kind,
    pub survey: OnceLock<Result<Survey, Error>>,
}

pub(super) struct Tables {
    /// `None` if an `.fmd` is too large for one.
    pub built: OnceLock<Result<Option<Table>, Error>>,
    direct: LazyLock<Table>,
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            built: OnceLock::new(),
            direct: LazyLock::new(|| Table::new(Kind::Direct(Checks::new()))),
        }
    }
}

impl Index {
    /// The fastest rows, unless `few` strings can be had without building them.
    pub(super) fn table(&self, few: bool) -> Result<&Table, Error> {
        let (tables, is_fmd) = (&self.file.tables, self.format() == Format::Fmd);
        if few && is_fmd && tables.built.get().is_none() {
            return Ok(&tables.direct);
        }
        let built = tables.built.get_or_init(|| {
            match self.build(if is_fmd { self.memory } else { u64::MAX }) {
                Err(Error::Memory(_)) if is_fmd => Ok(None),
                built => Ok(built?.map(Table::new)),
            }
        });
        Ok(built.as_ref().map_err(Clone::clone)?.as_ref().unwrap_or(&tables.direct))
    }

    /// The smaller of the two kinds, if it fits `memory`.
    fn build(&self, memory: u64) -> Result<Option<Kind>, Error> {
        let (file, rows) = (&*self.file, self.symbols());
        // Rare rows are packed twice, and are held as bytes in between.
        let packed = rows / 2 + 2 * (self.len() + self.count('N'));
        // A file this large has too many runs to be worth counting. Its size also vouches for `rows`.
        if file.format != Format::Fmd || (file.bytes.len() as u64) < rows / 10 || cfg!(test) {
            let census = census(file)?;
            if census.bytes() <= packed {
                let runs = (census.bytes() <= memory).then(|| self.as_runs(&census));
                file.advance(rows / PACKING);
                return runs.transpose();
            }
        }
        (packed <= memory).then(|| self.as_packed()).transpose()
    }

    pub(super) fn as_runs(&self, census: &Census) -> Result<Kind, Error> {
        let (format, letters) = (self.format(), self.format().letters());
        let runs = Runs::new(census, letters, |add| {
            format.visit_whole(&self.file.bytes, &mut |code, len| {
                add(letters[usize::from(code)], len)
            })
        })?;
        self.file.bytes.release(0..self.file.bytes.len());
        Ok(Kind::Runs(Box::new(runs)))
    }

    pub(super) fn as_packed(&self) -> Result<Kind, Error> {
        let (file, letters) = (&*self.file, self.format().letters());
        let rows = usize::try_from(self.symbols()).unwrap_or(usize::MAX / 2);
        // Only an `.fmd` can be entered in the middle, and so shared among threads.
        let fmd = file.fmd().transpose()?;
        let share = if fmd.is_some() { SHARE } else { (rows + 1).next_multiple_of(SHARE) };
        let (packed, _) = Packed::new::<Error>(
            (rows, share),
            Codes { common: *b"ACGT", marker: Some(letters[0]) },
            letters,
            self.threads,
            &|rows, writer| {
                let rows = rows.start as u64..rows.end as u64;
                let mut write = |code: u8, len| writer.run(letters[usize::from(code)], len);
                match &fmd {
                    Some(fmd) => {
                        let visited = cpu::with_bit_instructions(
                            #[inline(always)]
                            || fmd.visit(rows.clone(), &mut write),
                        );
                        visited.map_err(|fault| fault.of(file.format))?;
                        fmd.bytes_of(rows.clone())
                            .into_iter()
                            .for_each(|bytes| file.bytes.release(bytes));
                    }
                    None => file.format.visit(&file.bytes, write)?,
                }
                file.advance((rows.end - rows.start) / PACKING);
                Ok(())
            },
        )?;
        file.bytes.release(0..file.bytes.len());
        Ok(Kind::Packed(packed))
    }
}

pub(super) fn census(file: &File) -> Result<Census, Error> {
    let (mut census, letters) = (Census::new(), file.format.letters());
    file.format
        .visit_whole(&file.bytes, &mut |code, len| census.add(letters[usize::from(code)], len))?;
    Ok(census)
}

impl File {
    fn fmd(&self) -> Option<Result<fmd::File<'_>, Error>> {
        (self.format == Format::Fmd)
            .then(|| fmd::File::open(&self.bytes).map_err(|fault| fault.of(self.format)))
    }
}

impl Table {
    pub fn new(kind: Kind) -> Self {
        Self { kind, survey: OnceLock::new() }
    }

    pub fn walker<'a>(&'a self, file: &'a File) -> Result<Box<dyn Walker + 'a>, Error> {
        Ok(match &self.kind {
            Kind::Packed(packed) => Box::new((packed.view(), file)),
            Kind::Runs(runs) => Box::new((runs.view(), file)),
            Kind::Direct(checks) => {
                let fmd = file.fmd().expect("only an fmd is read directly")?;
                Box::new((rows::fmd::View::new(fmd, checks), file))
            }
        })
    }
}
