//! A cache line for every 64 rows, which has all that a step from nearly any of them needs.
//!
//! Plainly, as for packed rows, a link is the start of a bucket plus a rank. Neighbouring rows begin
//! alike, so in real text they end with only a few different bytes. There are two tricks:
//!
//! 1. A [`Line`] gives seven of those bytes a code, and has the link of each one's first row. A row's
//!    own link is that, plus the number of rows above it in the line that have its code.
//! 2. The few other rows are *spilt*. They share the eighth code, whose link leads to a word for each.
//!
//! **Safe on any column.** Every count is made here from the bytes. So a rank is below its bucket's
//! size, and the links are a permutation.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod line;
mod writer;

use std::sync::Mutex;

use super::{Group, Landing, Place, Rows, Step, Table};
use crate::bwt::{threads, tuning};
use crate::cpu;
use crate::memory::{self, Buffer, Exhausted};
use line::{ByKey, CHAPTER, LINE, Line, MARKER, SPILT, Spill, View};
use writer::{Window, Writer};

/// The most rows, so that a link fits 32 bits.
pub const MAX_ROWS: usize = u32::MAX as usize;

/// The rows that are read and written at a time, so that they stay in the cache.
const STAGE: usize = 1 << 16;

/// A column that can be read anywhere.
pub struct Source<'a, E> {
    pub rows: usize,
    /// The row of a removed marker. It sorts first, so it links to row 0.
    pub removed: Option<usize>,
    /// Fills some room with the bytes from a row on.
    pub read: &'a ReadRows<'a, E>,
}

type ReadRows<'a, E> = dyn Fn(usize, &mut [u8]) -> Result<(), E> + Sync + 'a;

pub struct Lines<'a> {
    rows: u64,
    lines: &'a [Line],
    spills: &'a [Spill],
    bases: Vec<ByKey>,
}

impl Table for Lines<'_> {
    type Symbol = u8;

    fn rows(&self) -> impl Rows<Symbol = u8> {
        View { rows: self.rows, lines: self.lines, spills: self.spills, bases: &self.bases }
    }
}

impl Rows for View<'_> {
    type Symbol = u8;
    const LANES: usize = tuning::LINE_LANES;

    fn places(&self) -> Place {
        Place(self.rows)
    }

    #[inline(always)]
    fn step(&self, Place(row): Place) -> Step<u8> {
        let line = self.line(row);
        let code = line.code(row);
        let link = line.links[code].wrapping_add(line.count_alike(row)).into();
        match code {
            SPILT => self.follow_spill(row, link),
            _ => Step { landing: Landing(link), symbol: line.symbols[code] },
        }
    }

    #[inline(always)]
    fn prefetch(&self, row: Landing) {
        self.prefetch_line(row);
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn advance(&self, stops: &super::Stops, group: &mut Group) -> usize {
        avx2::advance(*self, stops, group)
    }

    #[inline(always)]
    fn finish(&self, group: &mut Group) {
        for lane in cpu::ones(std::mem::take(&mut group.pending)) {
            let Step { landing, symbol } =
                self.follow_spill(group.places[lane].0, group.landings[lane].0);
            self.prefetch_line(landing);
            (group.landings[lane], group.words[lane]) =
                (landing, group.words[lane] | u64::from(symbol));
        }
    }
}

/// What is known of a chapter once its lines are written.
struct Written {
    counts: ByKey,
    /// Where its spills are among them all.
    first_spill: usize,
}

impl<'a> Lines<'a> {
    /// How many of some neighbouring bytes, which are at most a line, would be spilt.
    pub fn spilt(bytes: &[u8]) -> u64 {
        let (mut window, real): (Window, _) = ([0; _], u64::MAX >> (LINE - bytes.len()));
        window[..bytes.len()].copy_from_slice(bytes);
        (writer::describe(&window, real, cpu::equal).spilt() & real).count_ones().into()
    }

    /// The lines of a column whose bytes sort as `order` lists them, unless more than `most_spilt`
    /// rows are. It has at most [`MAX_ROWS`].
    pub fn new<E: From<Exhausted> + Send>(
        source: &Source<E>,
        order: &[u8],
        most_spilt: usize,
        room: &'a mut Buffer,
        threads: usize,
    ) -> Result<Option<Self>, E> {
        // Room for spills that are never written is never touched, and so costs nothing.
        let (lines, spills) = (
            source.rows.div_ceil(LINE),
            most_spilt.div_ceil(size_of::<Line>() / size_of::<Spill>()),
        );
        let (lines, spills) = room.get::<Line>(lines + spills)?.split_at_mut(lines);
        let spills: &mut [Spill] = bytemuck::cast_slice_mut(spills);

        // 1. Write each chapter by itself.
        let unused = Mutex::new((0, &mut *spills));
        let keep = |own: &[Spill]| {
            let (used, unused) = &mut *unused.lock().expect("no thread has panicked");
            unused.split_off_mut(..own.len())?.copy_from_slice(own);
            Some(std::mem::replace(used, *used + own.len()))
        };
        let chapters = lines.chunks_mut(CHAPTER / LINE).zip((0..).step_by(CHAPTER));
        let written =
            threads::map(threads, chapters, |(lines, first)| write(source, first, lines, keep));
        let Some(written) = written.into_iter().collect::<Result<Option<Vec<Written>>, E>>()?
        else {
            return Ok(None);
        };

        // 2. Only now are the buckets known. In each, a chapter's rows follow the earlier chapters'.
        let (mut bases, mut row): (Vec<ByKey>, _) = (memory::zeros(written.len())?, 0);
        for key in [MARKER].into_iter().chain(order.iter().map(|&byte| byte.into())) {
            for (bases, chapter) in bases.iter_mut().zip(&written) {
                (bases[key], row) = (row, row + chapter.counts[key]);
            }
        }
        debug_assert_eq!(row as usize, source.rows);

        // 3. Add them to the links. A row counts itself among those alike, so each is one less.
        let chapters = lines.chunks_mut(CHAPTER / LINE).zip(bases.iter().zip(&written));
        threads::map(threads, chapters, |(lines, (bases, chapter))| {
            for line in lines {
                let base = |code: usize| {
                    if code == SPILT {
                        chapter.first_spill as u32
                    } else {
                        bases[usize::from(line.symbols[code])]
                    }
                };
                line.links =
                    std::array::from_fn(|code| (line.links[code] + base(code)).wrapping_sub(1));
            }
        });
        Ok(Some(Self { rows: source.rows as u64, lines, spills, bases }))
    }
}

/// Writes the chapter that starts at row `first`. `None` if there is no room to `keep` its spills.
fn write<E: From<Exhausted>>(
    source: &Source<E>,
    first: usize,
    lines: &mut [Line],
    keep: impl Fn(&[Spill]) -> Option<usize>,
) -> Result<Option<Written>, E> {
    let mut stage = memory::zeros::<u8>(STAGE.min(source.rows) + size_of::<Window>())?;
    let mut writer = Writer { counts: [0; _], spills: &mut Vec::new() };
    for (lines, first) in lines.chunks_mut(STAGE / LINE).zip((first..).step_by(STAGE)) {
        let (rows, marker) =
            (STAGE.min(source.rows - first), source.removed.and_then(|it| it.checked_sub(first)));
        (source.read)(first, &mut stage[..rows])?;
        memory::grow(writer.spills, rows)?;
        #[cfg(target_arch = "x86_64")]
        if avx2::write(&mut writer, &stage, rows, marker, lines) {
            continue;
        }
        writer.write(&stage, rows, marker, lines, cpu::equal);
    }
    Ok(keep(writer.spills).map(|first_spill| Written { counts: writer.counts, first_spill }))
}
