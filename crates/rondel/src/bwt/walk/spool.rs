//! Where walks leave their symbols.
//!
//! Each round of a thread fills a *sheet*, which has a *strip* for each lane. A strip is a string of
//! codes in the order of the text, with the first in the lowest bits. Sheets lie in memory that the
//! caller lends, and once that is full in memory of their own.

use crate::bwt::tuning;
use crate::cpu;
use crate::memory::{self, Exhausted};

/// Above the number of every lane.
pub const MAX_LANES: usize = 256;

/// Some neighbouring symbols of one strip.
#[derive(Clone, Copy)]
pub struct Span {
    /// The number of its sheet times [`MAX_LANES`], plus that of its lane.
    pub strip: u32,
    pub start: u16,
    pub len: u16,
}

impl Span {
    fn sheet(self) -> usize {
        self.strip as usize / MAX_LANES
    }

    fn lane(self) -> usize {
        self.strip as usize % MAX_LANES
    }
}

/// A symbol that has no code: its place among all those of its sheet, above its own byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rare(u32);

impl Rare {
    pub fn new(at: usize, symbol: u8) -> Self {
        debug_assert!(at < 1 << 24);
        Self((at as u32) << 8 | u32::from(symbol))
    }
}

/// A sheet that is being filled.
pub enum Room<'a> {
    /// With where it is in the lent memory.
    Lent(usize, &'a mut [u8]),
    Own(Vec<u8>),
}

impl Room<'_> {
    pub fn bytes(&mut self) -> &mut [u8] {
        match self {
            Self::Lent(_, bytes) => bytes,
            Self::Own(bytes) => bytes,
        }
    }
}

struct Sheet {
    /// Where it is in the lent memory, or else its own bytes.
    bytes: Result<usize, Vec<u8>>,
    /// In order.
    rare: Box<[Rare]>,
}

pub struct Spool {
    /// The bits of a code, and the bytes of a strip, which are whole words.
    bits: usize,
    strip: usize,
    /// If codes have two bits: the four symbols of each byte.
    unpacked: Option<Box<[[u8; 4]; 256]>>,
    sheets: Vec<Sheet>,
}

impl Spool {
    /// Codes are the symbols' own bytes, or else have two bits and stand for these `letters`.
    pub fn new(bits: u32, strip: usize, letters: Option<[u8; 4]>) -> Self {
        let four =
            |letters: [u8; 4], byte: usize| std::array::from_fn(|at| letters[byte >> (2 * at) & 3]);
        let unpacked =
            letters.map(|letters| Box::new(std::array::from_fn(|byte| four(letters, byte))));
        Self { bits: bits as usize, strip, unpacked, sheets: Vec::new() }
    }

    /// The bytes of a symbol.
    pub fn size(&self) -> usize {
        self.bits.div_ceil(8)
    }

    /// Keeps a full sheet, and gives the number of its first strip.
    pub fn add(&mut self, room: Room, rare: &[Rare]) -> Result<u32, Exhausted> {
        let first = u32::try_from(self.sheets.len() * MAX_LANES)
            .map_err(|_| memory::exhausted::<u8>(usize::MAX))?;
        let bytes = match room {
            Room::Lent(at, _) => Ok(at),
            Room::Own(bytes) => Err(bytes),
        };
        let mut kept = memory::reserved(rare.len())?;
        kept.extend(rare);
        memory::grow(&mut self.sheets, 1)?;
        self.sheets.push(Sheet { bytes, rare: kept.into() });
        Ok(first)
    }

    /// The codes of a span's whole strip.
    #[inline]
    fn strip<'a>(&'a self, lent: &'a [u8], span: Span) -> &'a [u8] {
        let sheet = &self.sheets[span.sheet()];
        let bytes = sheet.bytes.as_ref().map_or_else(|own| &own[..], |&at| &lent[at..]);
        &bytes[span.lane() * self.strip..][..self.strip]
    }

    /// Starts loading the first of a span's symbols.
    #[inline]
    pub fn prefetch(&self, lent: &[u8], span: Span) {
        let (strip, start) = (self.strip(lent, span), usize::from(span.start) * self.bits / 8);
        (start..start + tuning::SPAN_HEAD).step_by(64).for_each(|at| cpu::prefetch(strip, at));
    }

    /// Fills `out` with a span's symbols, but for the first `skipped`.
    #[inline]
    pub fn read(&self, lent: &[u8], span: Span, skipped: usize, out: &mut [u8]) {
        let (strip, start) = (self.strip(lent, span), usize::from(span.start) + skipped);
        let Some(unpacked) = &self.unpacked else {
            return out.copy_from_slice(&strip[start * self.size()..][..out.len()]);
        };
        unpack(unpacked, strip, start, out);
        let (rare, first) = (&self.sheets[span.sheet()].rare, span.lane() * 4 * self.strip + start);
        let later = &rare[rare.partition_point(|&rare| rare < Rare::new(first, 0))..];
        for &Rare(word) in later {
            let Some(symbol) = out.get_mut((word >> 8) as usize - first) else { break };
            *symbol = word as u8;
        }
    }
}

/// Fills `out` from the codes of two bits, from number `start` on.
#[inline]
fn unpack(unpacked: &[[u8; 4]; 256], codes: &[u8], start: usize, out: &mut [u8]) {
    let one = |at: usize| unpacked[usize::from(codes[at / 4])][at % 4];
    let (head, rest) = out.split_at_mut(out.len().min(start.next_multiple_of(4) - start));
    let (fours, tail) = rest.as_chunks_mut::<4>();
    head.iter_mut().zip(start..).for_each(|(symbol, at)| *symbol = one(at));
    let bytes = &codes[start.div_ceil(4)..];
    fours.iter_mut().zip(bytes).for_each(|(four, &byte)| *four = unpacked[usize::from(byte)]);
    tail.iter_mut()
        .zip(start + head.len() + 4 * fours.len()..)
        .for_each(|(symbol, at)| *symbol = one(at));
}
