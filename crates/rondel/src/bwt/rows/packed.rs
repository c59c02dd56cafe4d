//! The column itself in half a byte a row, with enough counts to compute each link.
//!
//! The row before row `i`, which ends with `x`, is the first row of the bucket of `x` plus the
//! number of `x` above `i`. For the four commonest symbols that number is the sum of a count for the
//! row's [`Chapter`], one for its [`Block`], and the matching bits of that block: one cache miss.
//!
//! Rows with any other symbol are *rare*. They make a short column of their own, which is packed in
//! the same way. So `N` costs one more step, and any alphabet is right, if slow. Markers are rare too,
//! but short reads have many. A walk ends at one whatever its rank, so a spare bit says where they are.

use std::ops::Range;

use super::{Rows, bucket_starts, histogram};
use crate::bwt::memory::{self, Buffer};
use crate::bwt::{Error, threads};
use crate::cpu;

/// The rows in a chapter.
pub const CHAPTER: usize = if cfg!(test) { 128 } else { 1 << 16 };
const _: () =
    assert!(CHAPTER <= 1 << 16 && CHAPTER.is_multiple_of(64), "a block's counts have 16 bits");

/// The rows that a [`Writer`] collects before it packs them.
const STAGE: usize = if cfg!(test) { 64 } else { 4096 };

/// 64 rows. Bit `i` of each word is about row `i`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Block {
    /// The two bits of its symbol's code, and whether it has one. If not, `low` marks a marker.
    low: u64,
    high: u64,
    common: u64,
    /// For each code, its rows earlier in the chapter.
    counts: [u16; 4],
}

/// For each code, the row above the one that its first use in the chapter links to, wrapping.
type Chapter = [u64; 4];

/// Gives a [`Writer`] the symbols of a range of rows.
type Column<'a, E> = dyn Fn(Range<usize>, &mut Writer) -> Result<(), E> + Sync + 'a;

/// The symbols that a block can name.
#[derive(Clone, Copy)]
pub struct Codes {
    pub common: [u8; 4],
    /// The one whose bucket is the roots.
    pub marker: Option<u8>,
}

pub struct Packed {
    blocks: Buffer,
    chapters: Vec<Chapter>,
    /// The symbol of each code, and how often it occurs.
    common: [u8; 4],
    counts: [u64; 4],
    rare: Option<Box<Packed>>,
    /// What a step that reads a marker gives: the first root, and the marker.
    end: (u64, u8),
    rows: u64,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) blocks: &'a [Block],
    pub(super) chapters: &'a [Chapter],
    packed: &'a Packed,
}

impl Rows for View<'_> {
    type Symbol = u8;
    type Step = u8;
    const LANES: usize = 96;
    const SLOWLY: usize = 4;

    fn places(&self) -> u64 {
        self.packed.rows
    }

    #[inline(always)]
    fn step(&self, row: u64) -> (u64, u8) {
        let block = &self.blocks[(row / 64) as usize];
        // Move this row's bit to the top, so that the rows after it fall away.
        let up = |bits: u64| bits.wrapping_shl(!row as u32);
        let (low, high, common) = (up(block.low), up(block.high), up(block.common));
        if common >> 63 == 0 {
            let packed = self.packed;
            return if low >> 63 == 1 { packed.end } else { packed.rare_step(row, block, common) };
        }
        // Each of these is all ones if the row's own bit is set.
        let (low_bit, high_bit) = ((low as i64 >> 63) as u64, (high as i64 >> 63) as u64);
        let alike = common & !((low ^ low_bit) | (high ^ high_bit));
        let code = (low >> 63 | high >> 63 << 1) as usize;
        let so_far = u64::from(block.counts[code]) + u64::from(alike.count_ones());
        (self.chapters[row as usize / CHAPTER][code].wrapping_add(so_far), self.common()[code])
    }

    #[inline(always)]
    fn prefetch(&self, row: u64) {
        cpu::prefetch(self.blocks, (row / 64) as usize);
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn advance_quickly(&self, stops: &crate::bwt::walk::Stops, front: super::Front<u8>) -> usize {
        super::avx2::packed(self, stops, front)
    }
}

impl View<'_> {
    pub(super) fn common(&self) -> [u8; 4] {
        self.packed.common
    }
}

impl Packed {
    /// Packs a column whose symbols sort as `order` lists them, and counts them.
    ///
    /// Each thread writes ranges of `share` rows, which must be a multiple of [`CHAPTER`].
    pub fn new<E: From<Error> + From<memory::Exhausted> + Send>(
        (rows, share): (usize, usize),
        codes: Codes,
        order: &[u8],
        threads: usize,
        write: &Column<E>,
    ) -> Result<(Self, [u64; 256]), E> {
        let (mut packed, mut counts) =
            (Self::pack((rows, share), codes, threads, write)?, [0; 256]);
        for level in std::iter::successors(Some(&packed), |level| level.rare.as_deref()) {
            (0..4).for_each(|code| counts[usize::from(level.common[code])] += level.counts[code]);
        }
        // Only now are the buckets known. Adding them here saves each step an addition.
        let starts = bucket_starts(&counts, order);
        packed.end = codes.marker.map_or((0, 0), |marker| (starts[usize::from(marker)], marker));
        let mut next = Some(&mut packed);
        while let Some(level) = next {
            for chapter in &mut level.chapters {
                (0..4).for_each(|code| {
                    chapter[code] =
                        (chapter[code] + starts[usize::from(level.common[code])]).wrapping_sub(1)
                });
            }
            next = level.rare.as_deref_mut();
        }
        Ok((packed, counts))
    }

    fn pack<E: From<Error> + From<memory::Exhausted> + Send>(
        (rows, share): (usize, usize),
        codes: Codes,
        threads: usize,
        write: &Column<E>,
    ) -> Result<Self, E> {
        let (mut blocks, mut chapters) =
            (Buffer::default(), memory::zeros::<Chapter>(rows.div_ceil(CHAPTER))?);
        let shares = blocks.get::<Block>(rows.div_ceil(64))?.chunks_mut(share / 64);
        let shares = shares.zip(chapters.chunks_mut(share / CHAPTER)).zip((0..rows).step_by(share));
        let rare = threads::map(threads, shares, |((blocks, chapters), start)| {
            let (stage, rare) = ([0; STAGE + 32], Ok(Vec::new()));
            let mut writer = Writer { blocks, chapters, codes, packed: 0, stage, staged: 0, rare };
            write(start..rows.min(start + share), &mut writer)?;
            writer.flush();
            Ok(writer.rare?)
        });
        let rare: Vec<Vec<u8>> = rare.into_iter().collect::<Result<_, E>>()?;

        // The writers left each chapter's own counts. Make them those of the chapters before it.
        let mut counts = [0; 4];
        for chapter in &mut chapters {
            (0..4).for_each(|code| {
                counts[code] += std::mem::replace(&mut chapter[code], counts[code])
            });
        }
        let rare_rows: usize = rare.iter().map(Vec::len).sum();
        let rare = (rare_rows > 0).then(|| {
            let each = rare.iter().map(|symbols| histogram(symbols));
            let all =
                each.fold([0; 256], |all, own| std::array::from_fn(|byte| all[byte] + own[byte]));
            let write = |_, writer: &mut Writer| {
                rare.iter().for_each(|symbols| writer.bytes(symbols));
                Ok(())
            };
            Self::pack::<Error>(
                (rare_rows, rare_rows.next_multiple_of(CHAPTER)),
                Codes { common: commonest(&all), marker: None },
                1,
                &write,
            )
            .map(Box::new)
        });
        let (common, rare) = (codes.common, rare.transpose()?);
        Ok(Self { blocks, chapters, common, counts, rare, end: (0, 0), rows: rows as u64 })
    }

    /// The rare rows above this one are all that are not common.
    #[cold]
    fn rare_step(&self, row: u64, block: &Block, common: u64) -> (u64, u8) {
        let chapter = self.chapters[row as usize / CHAPTER].iter().zip(self.chapters[0]);
        let in_chapters: u64 = chapter.map(|(now, first)| now.wrapping_sub(first)).sum();
        let in_blocks: u64 = block.counts.iter().copied().map(u64::from).sum();
        let rare = self.rare.as_ref().expect("the rare rows are packed");
        rare.view().step(row - in_chapters - in_blocks - u64::from(common.count_ones()))
    }

    pub fn view(&self) -> View<'_> {
        View { blocks: self.blocks.items(), chapters: &self.chapters, packed: self }
    }
}

/// The four bytes with the highest counts.
pub fn commonest(counts: &[u64; 256]) -> [u8; 4] {
    let mut bytes: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    bytes.select_nth_unstable_by_key(3, |&byte| std::cmp::Reverse(counts[usize::from(byte)]));
    std::array::from_fn(|code| bytes[code])
}

/// Takes the symbols of some whole chapters, in order.
pub struct Writer<'a> {
    blocks: &'a mut [Block],
    chapters: &'a mut [Chapter],
    codes: Codes,
    /// How many blocks are done.
    packed: usize,
    /// Symbols that wait to be packed, and room to write past them.
    stage: [u8; STAGE + 32],
    staged: usize,
    rare: Result<Vec<u8>, Error>,
}

impl Writer<'_> {
    pub fn bytes(&mut self, mut bytes: &[u8]) {
        while let Some(some) =
            bytes.split_off(..bytes.len().min(STAGE - self.staged)).filter(|some| !some.is_empty())
        {
            self.stage[self.staged..][..some.len()].copy_from_slice(some);
            self.advance(some.len());
        }
    }

    #[inline(always)]
    pub fn run(&mut self, symbol: u8, mut len: u64) {
        // Most runs are short. Always writing 32 bytes saves a branch on how short.
        while len > 0 {
            let some = len.min(32).min((STAGE - self.staged) as u64);
            self.stage[self.staged..][..32].fill(symbol);
            self.advance(some as usize);
            len -= some;
        }
    }

    #[inline(always)]
    fn advance(&mut self, rows: usize) {
        self.staged += rows;
        if self.staged == STAGE {
            self.flush();
        }
    }

    /// Packs the stage, which is full unless this is the column's end.
    fn flush(&mut self) {
        cpu::with_bit_instructions(
            #[inline(always)]
            || {
                let staged = std::mem::take(&mut self.staged);
                for (bytes, start) in
                    self.stage.as_chunks::<64>().0.iter().zip((0..staged).step_by(64))
                {
                    let real = u64::MAX >> (64 - (staged - start).min(64));
                    let Codes { common: [a, b, c, d], marker } = self.codes;
                    let codes = [
                        cpu::matches(bytes, a),
                        cpu::matches(bytes, b),
                        cpu::matches(bytes, c),
                        cpu::matches(bytes, d),
                    ];
                    let common = codes[0] | codes[1] | codes[2] | codes[3];
                    let markers = match marker {
                        Some(marker) if common != u64::MAX => cpu::matches(bytes, marker) & !common,
                        _ => 0,
                    };
                    let chapter = &mut self.chapters[self.packed / (CHAPTER / 64)];
                    let counts = [
                        chapter[0] as u16,
                        chapter[1] as u16,
                        chapter[2] as u16,
                        chapter[3] as u16,
                    ];
                    self.blocks[self.packed] = Block {
                        low: codes[1] | codes[3] | markers,
                        high: codes[2] | codes[3],
                        common,
                        counts,
                    };
                    self.packed += 1;

                    (0..4).for_each(|code| {
                        chapter[code] += u64::from((codes[code] & real).count_ones())
                    });
                    let mut rare = !common & real;

                    while rare != 0
                        && let Ok(symbols) = &mut self.rare
                    {
                        match memory::grow(symbols, 1) {
                            Ok(()) => symbols.push(bytes[rare.trailing_zeros() as usize]),
                            Err(error) => self.rare = Err(error.into()),
                        }
                        rare &= rare - 1;
                    }
                }
            },
        );
    }
}
