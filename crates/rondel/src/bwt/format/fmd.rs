//! FMD: a header, blocks of runs in Elias delta code, and entries that find the block of a row.
//!
//! Each block starts with the counts of the block *before* it, and a closing header follows the
//! last. Entry `k` names the last block whose first row is below `k · 2^shift`, and has the counts
//! before that block. So reading can start anywhere, and checks only what it passes.

use std::ops::Range;

use super::reader::{Counts, Fault, MAX_ROWS, Reader, expect};
use crate::cpu;

const HEADER: usize = 80;
const BLOCK: usize = 64;
const ENTRY: usize = 56;

#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    /// With the closing header.
    blocks: &'a [u8],
    entries: &'a [[u8; ENTRY]],
    pub counts: Counts,
    pub rows: u64,
    /// An entry stands for `2^shift` rows, which are a *zone*.
    pub shift: u32,
}

/// A row's code, and how many rows above it have that code too.
pub struct Ranked {
    pub code: u8,
    pub rank: u64,
}

/// A block, with the symbols and the rows before it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cursor {
    block: usize,
    before: Counts,
    row: u64,
}

impl Cursor {
    /// The next block, if this one has these counts.
    #[inline(always)]
    fn after(self, counts: &Counts) -> Self {
        let before = std::array::from_fn(|code| self.before[code].saturating_add(counts[code]));
        Self { block: self.block + 1, before, row: sum(&before) }
    }
}

fn word(bytes: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(bytes.as_chunks().0[index])
}

fn sum(counts: &Counts) -> u64 {
    counts.iter().fold(0, |sum, &count| sum.saturating_add(count))
}

impl<'a> Blocks<'a> {
    /// Checks the header, the file's length and the end of the blocks, but reads no more.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut header = Reader { bytes, at: 4 };
        header.expect("the logarithm of a block's words", 2, 3)?;
        header.expect("the number of codes", 2, 6)?;
        header.expect("the unused word", 8, 0)?;
        let (size, entries, counts) = (header.number(8)?, header.number(8)?, header.take(48)?);
        let (blocks, table) =
            (header.take(size)?, header.take(entries.saturating_mul(ENTRY as u64))?);
        header.finish()?;

        let counts = std::array::from_fn(|code| word(counts, code));
        let rows = sum(&counts);
        if rows > MAX_ROWS || ![16, 32, 56].contains(&(blocks.len() % BLOCK)) {
            return Err(Fault::new(
                16,
                format!("there cannot be {rows} symbols in {size} bytes of blocks"),
            ));
        }
        let shift =
            (rows / (size / BLOCK as u64 + 1)).checked_ilog2().map_or(3, |log| log + 4).min(63);
        expect(24, "the number of entries", entries, rows.div_ceil(1 << shift) + 1)?;
        let file = Self { blocks, entries: table.as_chunks().0, counts, rows, shift };

        expect(
            file.entry_at(0),
            "the first entry",
            file.entry(0)?,
            Cursor { block: 0, before: [0; 6], row: 0 },
        )?;
        expect(HEADER, "the first block's header", file.header(0)?.0, [0; 6])?;
        let mut end = file.entry(file.entries.len() - 1)?;
        while end.block < file.closing() {
            end = file.pass(end, file.skip(end)?, &mut |_, _| {})?;
        }
        expect(32, "the count of each symbol", counts, end.before)?;
        file.check_entries(end, end.row + 1..u64::MAX)?;
        Ok(file)
    }

    /// Shows the runs of some rows, cut to fit, and checks all the blocks and entries that hold them.
    #[inline(always)]
    pub fn visit(&self, rows: Range<u64>, mut run: impl FnMut(u8, u64)) -> Result<(), Fault> {
        let zone = (rows.start >> self.shift) as usize;
        let mut cursor = self.entry(zone)?;
        if cursor.row > rows.start {
            return Err(Fault::new(self.entry_at(zone), "an entry lies past its rows"));
        }
        while cursor.row < rows.end {
            let (mut row, next) = (cursor.row, self.skip(cursor)?);
            cursor = if rows.start <= row && next.row <= rows.end {
                self.pass(cursor, next, &mut run)?
            } else {
                self.pass(cursor, next, &mut |code, len| {
                    let end = row + len;
                    if let len @ 1.. = end.min(rows.end).saturating_sub(row.max(rows.start)) {
                        run(code, len);
                    }
                    row = end;
                })?
            };
        }
        Ok(())
    }

    /// Checks the whole file.
    #[inline(never)]
    pub fn check(&self) -> Result<(), Fault> {
        cpu::with_bit_instructions(
            #[inline(always)]
            || self.visit(0..self.rows, |_, _| {}),
        )
    }

    /// A row's code and rank. Unless the file `is_checked`, this checks all that they depend on: the
    /// zone's entry and headers against the next entry, and the row's block against the next header.
    #[inline(always)]
    pub fn rank(&self, row: u64, is_checked: bool) -> Result<Ranked, Fault> {
        // 1. Add up the zone's headers, and stop counting at the row's block.
        let zone = (row >> self.shift) as usize;
        let (first, last) = (self.entry(zone)?, self.entry(zone + 1)?);
        let (mut cursor, mut found) = (first, first);
        while cursor.block < last.block {
            let (counts, _) = self.header(cursor.block + 1)?;
            cursor = cursor.after(&counts);
            if cursor.row <= row {
                found = cursor;
            } else if is_checked {
                break;
            }
        }
        if !is_checked && (cursor != last || first.row > row) {
            return Err(Fault::new(self.entry_at(zone + 1), "an entry does not match the blocks"));
        }

        // 2. Decode that block up to the row.
        let (mut bits, mut counts, mut left) =
            (self.bits(found.block)?, found.before, row - found.row);
        let (code, len) = loop {
            let (code, len) = bits.run().ok_or_else(|| Self::bad_block(found.block))?;
            if left < len {
                break (code, len);
            }
            (counts[usize::from(code)], left) = (counts[usize::from(code)] + len, left - len);
        };
        let ranked = Ranked { code, rank: counts[usize::from(code)] + left };

        // 3. And the rest of it, which must come to the next header's counts.
        if !is_checked {
            let rest = std::iter::once((code, len)).chain(std::iter::from_fn(|| bits.run()));
            rest.for_each(|(code, len)| {
                counts[usize::from(code)] = counts[usize::from(code)].saturating_add(len)
            });
            if !bits.is_spent() || counts != self.skip(found)?.before {
                return Err(Self::bad_block(found.block));
            }
        }
        Ok(ranked)
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.entry_at(self.entries.len()) as u64
    }

    /// Starts loading the entry that `rank` begins with.
    pub fn prefetch_entry(&self, row: u64) {
        let zone = (row >> self.shift) as usize;
        (0..3).for_each(|line| {
            cpu::prefetch(
                self.entries.as_flattened(),
                zone.wrapping_mul(ENTRY).wrapping_add(55 * line),
            )
        });
    }

    /// Starts loading the blocks that it goes on to.
    pub fn prefetch_zone(&self, row: u64) {
        let block = |zone: u64| {
            self.entries.get(zone as usize).map_or(0, |entry| word(entry, 0) as usize / 8)
        };
        let blocks = block(row >> self.shift)..block((row >> self.shift) + 1) + 2;
        blocks.take(32).for_each(|block| cpu::prefetch(self.blocks, block.wrapping_mul(BLOCK)));
    }

    /// The bytes of the file that hold some rows, roughly.
    pub fn bytes_of(&self, rows: Range<u64>) -> [Range<usize>; 2] {
        let [first, last] = [rows.start, rows.end].map(|row| (row >> self.shift) as usize);
        let block = |zone| HEADER + BLOCK * self.entry(zone).map_or(0, |entry| entry.block);
        [block(first)..block(last), self.entry_at(first)..self.entry_at(last)]
    }

    /// Shows a block's runs, and checks them against the `next` header and the entries.
    #[inline(always)]
    fn pass(
        &self,
        cursor: Cursor,
        next: Cursor,
        run: &mut impl FnMut(u8, u64),
    ) -> Result<Cursor, Fault> {
        let (mut bits, mut counts, mut left) =
            (self.bits(cursor.block)?, cursor.before, next.row - cursor.row);
        while let Some((code, len)) = bits.run() {
            left = left.checked_sub(len).ok_or_else(|| Self::bad_block(cursor.block))?;
            counts[usize::from(code)] += len;
            run(code, len);
        }
        if !bits.is_spent() || counts != next.before {
            return Err(Self::bad_block(cursor.block));
        }
        self.check_entries(cursor, cursor.row + 1..next.row + 1)?;
        Ok(next)
    }

    /// The next block, by its header alone.
    #[inline(always)]
    fn skip(&self, cursor: Cursor) -> Result<Cursor, Fault> {
        let next = cursor.after(&self.header(cursor.block + 1)?.0);
        if (0..6).all(|code| next.before[code] <= self.counts[code]) && next.row > cursor.row
            || self.rows == 0 && next.row == 0
        {
            Ok(next)
        } else {
            Err(Self::bad_block(cursor.block))
        }
    }

    /// Checks that the entries for the zones which start in `rows` name this block.
    #[inline(always)]
    fn check_entries(&self, cursor: Cursor, rows: Range<u64>) -> Result<(), Fault> {
        let [first, end] = [rows.start, rows.end].map(|row| row.div_ceil(1 << self.shift));
        for zone in first as usize..end.min(self.entries.len() as u64) as usize {
            if self.entry(zone)? != cursor {
                return Err(Fault::new(self.entry_at(zone), "an entry does not match the blocks"));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn entry(&self, zone: usize) -> Result<Cursor, Fault> {
        let (entry, words) = (&self.entries[zone], (BLOCK / 8) as u64);
        let (start, before) = (word(entry, 0), std::array::from_fn(|code| word(entry, 1 + code)));
        if start % words != 0 || start / words > self.closing() as u64 || sum(&before) > self.rows {
            return Err(Fault::new(self.entry_at(zone), "an entry lies outside the blocks"));
        }
        Ok(Cursor { block: (start / words) as usize, before, row: sum(&before) })
    }

    fn entry_at(&self, zone: usize) -> usize {
        HEADER + self.blocks.len() + ENTRY * zone
    }

    fn closing(&self) -> usize {
        self.blocks.len() / BLOCK
    }

    /// The counts in a block's header, and the header's bytes.
    #[inline(always)]
    fn header(&self, block: usize) -> Result<(Counts, usize), Fault> {
        let read = || {
            let bytes = self.blocks.get(BLOCK * block..)?;
            // The top two bits of the first word give the counters' width.
            let (kind, first) = (word(bytes, 0) >> 62, word(bytes, 0) & u64::MAX >> 2);
            let size = *[16, 32, 56].get(kind as usize)?;
            let bytes =
                bytes.get(..size).filter(|_| block < self.closing() || bytes.len() == size)?;
            let word = |index| if index == 0 { first } else { word(bytes, index) };
            let counters: [u64; 8] = match kind {
                0 => std::array::from_fn(|at| word(at / 4) >> (at % 4 * 16) & 0xffff),
                1 => std::array::from_fn(|at| word(at / 2) >> (at % 2 * 32) & 0xffff_ffff),
                _ => std::array::from_fn(|at| if at < 7 { word(at) } else { 0 }),
            };
            let [total, counts @ .., padding] = counters;
            (total == sum(&counts) && padding == 0).then_some((counts, size))
        };
        read().ok_or_else(|| Fault::new(HEADER + BLOCK * block, "a block's header does not add up"))
    }

    #[inline(always)]
    fn bits(&self, block: usize) -> Result<Bits, Fault> {
        let bytes =
            self.blocks[BLOCK * block..].get(..BLOCK).ok_or_else(|| Self::bad_block(block))?;
        let words = std::array::from_fn(|index| if index < 8 { word(bytes, index) } else { 0 });
        Ok(Bits { words, at: 8 * self.header(block)?.1 })
    }

    #[cold]
    fn bad_block(block: usize) -> Fault {
        Fault::new(
            HEADER + BLOCK * block,
            "a block's runs do not match the counts in the next header",
        )
    }
}

/// A block as a string of bits, from the top of each word down, and then zeros.
struct Bits {
    words: [u64; 11],
    at: usize,
}

impl Bits {
    /// The 64 bits from `at` on.
    #[inline(always)]
    fn peek(&self, at: usize) -> u64 {
        self.words[at / 64] << (at % 64) | self.words[at / 64 + 1] >> 1 >> (63 - at % 64)
    }

    /// The next code and length. `None` at the end, or where the bits make no run.
    ///
    /// A run is `z` zeros, a `width` in `z + 1` bits, the length's `width` bits without their
    /// leading 1, and a code in 3 bits.
    #[inline(always)]
    fn run(&mut self) -> Option<(u8, u64)> {
        let bits = self.peek(self.at);
        let zeros = bits.leading_zeros() as usize;
        if zeros > 5 {
            return None;
        }
        let (prefix, width) = (2 * zeros + 1, (bits >> (63 - 2 * zeros)) as usize);
        let end = self.at + prefix + width + 2;
        let (digits, code) = if end - self.at <= 64 {
            (bits << prefix, bits << (prefix + width - 1) >> 61)
        } else {
            (self.peek(self.at + prefix), self.peek(end - 3) >> 61)
        };
        if code > 5 || end > 8 * BLOCK {
            return None;
        }
        self.at = end;
        Some((code as u8, (digits >> 1 | 1 << 63) >> (64 - width)))
    }

    fn is_spent(&self) -> bool {
        self.peek(self.at) == 0 && self.words[self.at / 64 + 1..].iter().all(|&word| word == 0)
    }
}
