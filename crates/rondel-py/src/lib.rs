//! The native half of the Python package. It only translates; `python/rondel` has the rest.

mod arguments;
mod bwt;
mod corpus;
mod errors;
mod index;
mod memory;
mod mix;
mod names;
mod packing;
mod plan;
mod queue;
mod results;
mod rows;
mod run;
mod schedule;
mod shares;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        bwt::{Alphabet, decode, decode_marked, dumps, encode, encode_marked, loads},
        corpus::{Corpus, TokenFile},
        index::Index,
        mix::Mix,
        names::in_order,
        packing::{Packing, Parts},
        plan::{Plan, block_of, groups, has_phases, unreached},
        queue::Queue,
        rows::{Rows, held_out, open_recipe, sample_of, sampled},
        run::{Run, Skips},
        schedule::Schedule,
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
