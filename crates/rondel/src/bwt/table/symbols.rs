//! The links of a column of any symbols.

use crate::bwt::Error;
use crate::bwt::form::Ends;
use crate::bwt::kind::Kind;
use crate::bwt::numbering::Numbering;
use crate::bwt::rows::links::{Keys, Links};
use crate::bwt::symbol::{self, Symbol, Word};
use crate::bwt::tuning::Tuning;
use crate::bwt::walk::Walker;
use crate::memory::Buffer;

/// What a column's table is built with.
pub struct Scratch<'a, 'b> {
    /// Links and lines are built in this. The smaller kinds have memory of their own.
    pub room: &'a mut Buffer,
    /// Free again once the table is built.
    pub spare: &'b mut Buffer,
    pub tuning: &'b Tuning,
    pub threads: usize,
}

pub struct Built<'a, S> {
    pub kind: Kind,
    pub table: Box<dyn Walker<S> + 'a>,
}

pub fn linked<'a, S: Symbol>(
    column: &[S],
    ends: Ends<S>,
    scratch: Scratch<'a, '_>,
) -> Result<Built<'a, S>, Error> {
    let table: Box<dyn Walker<S>> = if column.len() < scratch.tuning.narrow_rows {
        Box::new(links::<S, u32>(column, ends, scratch)?)
    } else {
        Box::new(links::<S, u64>(column, ends, scratch)?)
    };
    Ok(Built { kind: Kind::Links, table })
}

/// Small symbols are their own keys. Any others are numbered first.
pub fn links<'a, S: Symbol, W: Word>(
    column: &[S],
    ends: Ends<S>,
    Scratch { room, spare, tuning, threads }: Scratch<'a, '_>,
) -> Result<Links<'a, S, W>, Error> {
    let (removed, first, most_low_bits) = (ends.removed(), ends.first(), tuning.most_low_bits);
    if let Some(bound) = symbol::dense_bound(column) {
        let others = (0..bound).map(S::narrow).filter(|&symbol| Some(symbol) != first);
        let order = first.into_iter().chain(others).map(|symbol| (symbol.widen(), symbol));
        let keys = Keys { column, bound, removed, largest_symbol: bound as u64 - 1, most_low_bits };
        return Ok(Links::new(&keys, order, room, threads)?);
    }
    let Numbering { keys, mut sorted } = Numbering::new(column, spare)?;
    let largest_symbol = sorted.last().map_or(0, |&(symbol, _)| symbol.into());
    if let Some(marker) = first {
        let smaller = sorted.partition_point(|&(symbol, _)| symbol < marker);
        sorted[..=smaller].rotate_right(1);
    }
    let order = sorted.iter().map(|&(symbol, key)| (key.widen(), symbol));
    let keys = Keys { column: keys, bound: sorted.len(), removed, largest_symbol, most_low_bits };
    Ok(Links::new(&keys, order, room, threads)?)
}
