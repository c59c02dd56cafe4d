//! One file that describes a run's data. `docs/recipes.md` has every key.
//!
//! **Rule.** A place in the run is in tokens, and its turn is `⌊tokens / length⌋`. Weights are
//! shares of real tokens, so a source's weight in the mix is `weight · rows / tokens`. The rest is
//! a [`Run`], which always shuffles.
//!
//! **Invariant.** Whatever a recipe says takes effect, or is an error that gives its line.
//!
//! **Cost.** Linear in the text, and then that of the plan.
//!
//! The library opens nothing, so the caller packs each source's files as the recipe says.
//!
//! ```
//! use rondel::pack::Packing;
//! use rondel::recipe::Recipe;
//!
//! let recipe = Recipe::parse("{length: 4, tokens: 40, sources: {web: {weight: 1, epochs: 4}}}")?;
//! let packing = Packing::new([4, 4, 3], recipe.length, recipe.sources[0].method)?;
//! assert_eq!(recipe.run(vec![packing])?.plan().length(), 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod keys;
mod plan;
mod read;

use std::ops::Range;

use crate::Number;
use crate::pack::Method;
#[cfg(doc)]
use crate::run::Run;
use crate::run::{Holdout, Skips};
use crate::tokens::{Dtype, Separator};
pub use crate::tree::Error;

/// What a recipe says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// The tokens in a row.
    pub length: u64,
    /// The folder that keeps what is slow to work out.
    pub cache: Option<String>,
    /// The sources, in order.
    pub sources: Vec<Source>,
    /// The stage that this one follows.
    pub after: Option<After>,
    /// The budget, in turns.
    turns: Option<Lined<u64>>,
    seed: u64,
    drain: bool,
    phases: Vec<Lined<Phase>>,
    skips: Option<Lined<Skips>>,
}

/// What a recipe says of one source, with the defaults from its top.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// Its name.
    pub name: String,
    /// The line of its name.
    pub line: u32,
    /// Files, folders and patterns, relative to the recipe. There are none if the caller has the data.
    pub files: Vec<String>,
    /// The type of a token, for files that do not say.
    pub dtype: Option<Dtype>,
    /// The token that parts documents, for files with no index.
    pub separator: Option<Separator>,
    /// How many documents to hold out.
    pub holdout: Option<Holdout>,
    /// Whether the source gives that itself, rather than taking the default.
    pub has_own_holdout: bool,
    /// How rows are filled.
    pub method: Method,
    /// Whether the recipe says what to do with long documents.
    pub has_long: bool,
    /// The token in places that hold no other.
    pub pad: i64,
    /// Whether a row's pieces are kept apart.
    pub isolate: bool,
    /// The documents whose tokens become padding.
    pub exclude: Vec<u64>,
    weight: Number,
    epochs: Number,
}

/// An earlier stage, and where it was left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct After {
    /// Its recipe, relative to this one.
    pub recipe: String,
    /// The first turn that it did not train on.
    pub turn: u64,
    /// The line that says so.
    pub line: u32,
}

/// New weights, one for each source, which are reached over some turns or at once.
#[derive(Clone, Debug)]
struct Phase {
    turns: Range<u64>,
    steps: u64,
    weights: Vec<Number>,
}

/// Something, and the line that gave it.
#[derive(Clone, Debug)]
struct Lined<T> {
    line: u32,
    value: T,
}
