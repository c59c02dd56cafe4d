//! The command's readers, which its own crate does not export.

#[path = "../../crates/rondel-cli/src/input/mod.rs"]
pub mod input;
/// The one writer that the tasks use.
#[path = "../../crates/rondel-cli/src/output"]
pub mod output {
    pub mod svg;
}
#[path = "../../crates/rondel-cli/src/tasks/mod.rs"]
pub mod tasks;
