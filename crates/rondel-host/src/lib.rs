#![doc = include_str!("../README.md")]

mod cache;
mod documents;
mod error;
mod files;
mod maps;
pub mod memory;
pub mod names;
pub mod packed;
mod paths;
mod rows;
mod stage;
pub mod text;
mod watched;

pub use documents::{Documents, IGNORED};
pub use error::{Error, Result};
pub use files::{Pulse, TokenFile, check_distinct};
pub use paths::expand;
pub use rows::{Rows, Settings, Source};
pub use stage::{Given, Opened, Origin, Stage};
