//! Other tools' files of tokens. Their bytes go in, and their documents' places come out.
//!
//! **Rule.** A file is known by its companions or its first bytes: Megatron's `.bin` and `.idx`,
//! datatrove's `.ds`, llm.c's shards, NumPy's `.npy`, or else bare tokens, perhaps with Dolma's
//! `.csv.gz`. Its documents are those of its index, or else are parted by a [`Separator`].
//!
//! **Invariant.** The documents lie end to end and cover the file. Every count in a header is
//! checked against a file's size before it is used.
//!
//! **Cost.** O(1) to open. Finding `n` documents takes O(n) with an index, and otherwise one pass
//! over the tokens, which are never copied.
//!
//! The library opens nothing. The caller gives a function from a path to its bytes, mapped or not.
//!
//! ```
//! use std::{io, path::Path};
//! use rondel::tokens::{Dtype, File, Separator};
//!
//! let load = |path: &Path| match path.to_str() {
//!     Some("web.bin") => Ok([7, 0, 8, 9, 0, 5]),
//!     _ => Err(io::ErrorKind::NotFound.into()),
//! };
//! let file = File::open(Path::new("web.bin"), Dtype::parse("uint8"), load)?;
//! assert_eq!(file.ends(Some(Separator::Eos(0)), load, |_| {})?, [2, 5, 6]);
//! # Ok::<(), rondel::tokens::Error>(())
//! ```

mod corpus;
mod datatrove;
mod dolma;
mod dtype;
mod ends;
mod error;
mod file;
mod foreign;
mod header;
mod megatron;
mod plausible;
mod scan;
mod separator;

pub use corpus::{Corpus, check_distinct};
pub use dtype::Dtype;
pub use error::{Error, Fault};
pub use file::{File, Role};
pub use separator::Separator;
