//! Keys that stand in for symbols whose values are too far apart to index a table.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::symbol::Symbol;
use super::{Error, tuning};
use crate::cpu;
use crate::memory::{self, Buffer};

/// Small keys for symbols of any size: the first to occur gets 0, the next 1, and so on.
pub(super) struct Numbering<'a, S> {
    /// The key of each symbol, in the order given.
    pub keys: &'a [u32],
    /// The distinct symbols, rising, each with its key.
    pub sorted: Vec<(S, u32)>,
}

impl<'a, S: Symbol> Numbering<'a, S> {
    pub fn new(symbols: &[S], room: &'a mut Buffer) -> Result<Self, Error> {
        let (keys, mut known) = (room.get(symbols.len())?, Known::new(1 << 10)?);
        for (at, (key, &symbol)) in keys.iter_mut().zip(symbols).enumerate() {
            symbols
                .get(at + tuning::SYMBOLS_AHEAD)
                .inspect(|&&later| cpu::prefetch(&known.slots, known.home(later)));
            *key = known.key(symbol)?;
        }
        let mut sorted = memory::reserved(known.len as usize)?;
        sorted.extend(known.slots.into_iter().filter(|&(_, key)| key != FREE));
        sorted.sort_unstable();
        Ok(Self { keys, sorted })
    }

    /// The rank of each key's symbol.
    #[cfg(feature = "encode")]
    pub fn ranks(&self) -> Result<Vec<u32>, Error> {
        let mut ranks = memory::zeros(self.sorted.len())?;
        self.sorted.iter().zip(0..).for_each(|(&(_, key), rank)| ranks[key as usize] = rank);
        Ok(ranks)
    }
}

/// In place of a key, marks a free slot.
const FREE: u32 = u32::MAX;

/// The symbols so far and their keys, in a hash table with linear probing that is at most half full.
struct Known<S> {
    slots: Vec<(S, u32)>,
    len: u32,
    hasher: RandomState,
}

impl<S: Symbol> Known<S> {
    fn new(size: usize) -> Result<Self, Error> {
        let mut slots = memory::reserved(size)?;
        slots.resize(size, (S::zeroed(), FREE));
        Ok(Self { slots, len: 0, hasher: RandomState::default() })
    }

    #[inline(always)]
    fn home(&self, symbol: S) -> usize {
        self.hasher.hash_one(symbol) as usize & (self.slots.len() - 1)
    }

    /// The slot that has a symbol, or is free for it.
    #[inline(always)]
    fn slot(&mut self, symbol: S) -> &mut (S, u32) {
        let mut at = self.home(symbol);
        while self.slots[at].0 != symbol && self.slots[at].1 != FREE {
            at = (at + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[at]
    }

    #[inline(always)]
    fn key(&mut self, symbol: S) -> Result<u32, Error> {
        match self.slot(symbol).1 {
            FREE => self.add(symbol),
            key => Ok(key),
        }
    }

    #[cold]
    fn add(&mut self, symbol: S) -> Result<u32, Error> {
        let key = self.len;
        if 2 * key as usize >= self.slots.len() {
            let old = std::mem::replace(self, Self::new(2 * self.slots.len())?).slots;
            old.into_iter()
                .filter(|&(_, key)| key != FREE)
                .for_each(|entry| *self.slot(entry.0) = entry);
        }
        self.len = key.checked_add(1).ok_or(Error::TooManySymbols)?;
        *self.slot(symbol) = (symbol, key);
        Ok(key)
    }
}
