//! Several ways to answer one question: which row comes before this one, and with which symbol?
//!
//! Each is a [`Table`], whose [`Rows`] take a [`Step`]. Vector kernels look for where walks end, so the
//! [`Stops`] are here too. Nothing here knows of files, forms or whole texts.

pub mod buckets;
pub mod fmd;
#[cfg(target_arch = "x86_64")]
mod four;
pub mod lines;
pub mod links;
pub mod packed;
mod pages;
mod place;
pub mod runs;
mod step;
mod stops;
#[cfg(test)]
mod tests;

pub use place::{Landing, Place, Row};
pub use step::{GROUP, Group, Rows, Step, Table};
pub use stops::{Cut, Ending, Stops};
