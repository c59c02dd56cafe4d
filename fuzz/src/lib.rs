//! The command's readers, which its own crate does not export.

#[path = "../../crates/rondel-cli/src/input/mod.rs"]
pub mod input;
#[path = "../../crates/rondel-cli/src/tasks/mod.rs"]
pub mod tasks;
