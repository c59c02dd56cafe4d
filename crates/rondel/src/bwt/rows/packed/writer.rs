//! Turns a column's symbols into blocks.

use super::block::{BLOCK, Block, CHAPTER, Chapter};
use crate::cpu;
use crate::memory::{self, Exhausted};

/// The rows that are collected before they are packed.
const STAGE: usize = 4096;
const _: () = assert!(STAGE.is_multiple_of(BLOCK), "only the column's end has a partial block");

/// Most runs are short. Always writing this many bytes saves a branch on how short.
const STROKE: usize = 32;

/// The symbols that a block can name.
#[derive(Clone, Copy)]
pub struct Codes {
    pub common: [u8; 4],
    /// The one whose bucket is the roots.
    pub marker: Option<u8>,
}

/// Takes the symbols of some whole chapters, in order. It leaves each chapter with its own counts.
pub struct Writer<'a> {
    /// Symbols that wait to be packed, and room for a stroke past them.
    stage: [u8; STAGE + STROKE],
    staged: usize,
    output: Output<'a>,
}

struct Output<'a> {
    codes: Codes,
    blocks: &'a mut [Block],
    chapters: &'a mut [Chapter],
    /// How many blocks are done.
    done: usize,
    rare: Result<Vec<u8>, Exhausted>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(blocks: &'a mut [Block], chapters: &'a mut [Chapter], codes: Codes) -> Self {
        let output = Output { codes, blocks, chapters, done: 0, rare: Ok(Vec::new()) };
        Self { stage: [0; STAGE + STROKE], staged: 0, output }
    }

    pub fn bytes(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (some, rest) = bytes.split_at(bytes.len().min(STAGE - self.staged));
            self.stage[self.staged..][..some.len()].copy_from_slice(some);
            self.advance(some.len());
            bytes = rest;
        }
    }

    #[inline(always)]
    pub fn run(&mut self, symbol: u8, mut len: u64) {
        while len > 0 {
            let some = len.min(STROKE as u64).min((STAGE - self.staged) as u64);
            self.stage[self.staged..][..STROKE].fill(symbol);
            self.advance(some as usize);
            len -= some;
        }
    }

    /// The rare symbols, in order.
    pub(super) fn finish(mut self) -> Result<Vec<u8>, Exhausted> {
        self.flush();
        debug_assert_eq!(self.output.done, self.output.blocks.len(), "every row was written");
        self.output.rare
    }

    #[inline(always)]
    fn advance(&mut self, rows: usize) {
        self.staged += rows;
        if self.staged == STAGE {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let staged = std::mem::take(&mut self.staged);
        cpu::with_bit_instructions(
            #[inline(always)]
            || {
                let starts = (0..staged).step_by(BLOCK);
                for (bytes, start) in self.stage.as_chunks().0.iter().zip(starts) {
                    self.output.pack(bytes, (staged - start).min(BLOCK));
                }
            },
        );
    }
}

impl Output<'_> {
    /// Packs a block, of which the first `rows` are real.
    #[inline(always)]
    fn pack(&mut self, bytes: &[u8; BLOCK], rows: usize) {
        let real = u64::MAX >> (BLOCK - rows);
        let with = |code: usize| cpu::matches(bytes, self.codes.common[code]);
        let with_code = [with(0), with(1), with(2), with(3)];
        let common = with_code[0] | with_code[1] | with_code[2] | with_code[3];
        let markers = match self.codes.marker {
            Some(marker) if common != u64::MAX => cpu::matches(bytes, marker) & !common,
            _ => 0,
        };

        let chapter = &mut self.chapters[self.done / (CHAPTER / BLOCK)];
        self.blocks[self.done] = Block {
            low: with_code[1] | with_code[3] | markers,
            high: with_code[2] | with_code[3],
            common,
            counts: [chapter[0] as u16, chapter[1] as u16, chapter[2] as u16, chapter[3] as u16],
        };
        self.done += 1;
        (0..4).for_each(|code| chapter[code] += u64::from((with_code[code] & real).count_ones()));
        if !common & real != 0 {
            self.keep_rare(bytes, !common & real);
        }
    }

    #[inline(always)]
    fn keep_rare(&mut self, bytes: &[u8; BLOCK], rows: u64) {
        let Ok(rare) = &mut self.rare else { return };
        match memory::grow(rare, BLOCK) {
            Ok(()) => cpu::ones(rows).for_each(|row| rare.push(bytes[row])),
            Err(error) => self.rare = Err(error),
        }
    }
}
