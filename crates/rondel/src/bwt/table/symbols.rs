//! The links of a column of any symbols.

use crate::bwt::Error;
use crate::bwt::column::Column;
use crate::bwt::numbering::Numbering;
use crate::bwt::rows::Kind;
use crate::bwt::rows::links::{Keys, Links};
use crate::bwt::symbol::{self, Symbol, Word};
use crate::bwt::tuning::Tuning;
use crate::bwt::walk::Walker;
use crate::memory::Buffer;

/// What a column's table is built with.
pub struct Scratch<'a, 'b> {
    /// Links and pairs are built in this. The smaller kinds have memory of their own.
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

/// [`of_symbols`], or for bytes [`of_bytes`](super::of_bytes).
pub type Build<S> = for<'a> fn(&Column<S>, Scratch<'a, '_>) -> Result<Built<'a, S>, Error>;

pub fn of_symbols<'a, S: Symbol>(
    column: &Column<S>,
    scratch: Scratch<'a, '_>,
) -> Result<Built<'a, S>, Error> {
    let table: Box<dyn Walker<S>> = if column.symbols.len() < scratch.tuning.narrow_rows {
        Box::new(links::<S, u32>(column, scratch)?)
    } else {
        Box::new(links::<S, u64>(column, scratch)?)
    };
    Ok(Built { kind: Kind::Links, table })
}

/// Small symbols are their own keys. Any others are numbered first.
pub fn links<'a, S: Symbol, W: Word>(
    column: &Column<S>,
    Scratch { room, spare, tuning, threads }: Scratch<'a, '_>,
) -> Result<Links<'a, S, W>, Error> {
    let (removed, first, plain_rows) =
        (column.ends.removed(), column.ends.first(), tuning.plain_rows);
    if let Some(bound) = symbol::dense_bound(column.symbols) {
        let others = (0..bound).map(S::narrow).filter(|&symbol| Some(symbol) != first);
        let order = first.into_iter().chain(others).map(|symbol| (symbol.widen(), symbol));
        let keys = Keys { column: column.symbols, bound, removed, plain_rows };
        return Ok(Links::new(&keys, order, room, threads)?);
    }
    let Numbering { keys, mut sorted } = Numbering::new(column.symbols, spare)?;
    if let Some(marker) = first {
        let smaller = sorted.partition_point(|&(symbol, _)| symbol < marker);
        sorted[..=smaller].rotate_right(1);
    }
    let order = sorted.iter().map(|&(symbol, key)| (key.widen(), symbol));
    let keys = Keys { column: keys, bound: sorted.len(), removed, plain_rows };
    Ok(Links::new(&keys, order, room, threads)?)
}
