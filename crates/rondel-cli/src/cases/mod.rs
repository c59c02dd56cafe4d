//! Test suites for the three tasks, aimed at the mistakes that people make.

mod cipher;
mod conductors;
#[cfg(test)]
mod mistakes;
mod spiders;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use fastrand::Rng;

use crate::output::{self, file::Draft};
use crate::tasks::Task;

/// An input's two lines, and a name that says what it probes.
struct Case {
    name: &'static str,
    header: [u64; 2],
    numbers: Vec<u64>,
}

impl Case {
    /// The contents of its `.in` file.
    fn input(&self) -> Result<Vec<u8>> {
        let mut input = Vec::new();
        output::numbers(&mut input, self.header)?;
        output::numbers(&mut input, self.numbers.iter().copied())?;
        Ok(input)
    }
}

/// From small to large.
fn suite(task: Task, seed: u64) -> Result<Vec<Case>> {
    let rng = &mut Rng::with_seed(seed);
    match task {
        Task::Conductors => Ok(conductors::suite(rng)),
        Task::Spiders => Ok(spiders::suite(rng)),
        Task::Cipher => cipher::suite(rng),
    }
}

fn random(rng: &mut Rng, len: u64, range: std::ops::RangeInclusive<u64>) -> Vec<u64> {
    (0..len).map(|_| rng.u64(range.clone())).collect()
}

/// The numbers in `range`, in a random order that is the same on every platform.
fn shuffled(rng: &mut Rng, range: std::ops::RangeInclusive<u64>) -> Vec<u64> {
    let mut keyed: Vec<(u64, u64)> = range.map(|number| (rng.u64(..), number)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, number)| number).collect()
}

/// Writes every case and its answer, or none.
pub fn write(task: Task, seed: u64, folder: &Path) -> Result<()> {
    let mut files = Vec::new();
    for (number, case) in (1..).zip(suite(task, seed)?) {
        let (name, input, mut answer) = (case.name, case.input()?, Vec::new());
        output::numbers(&mut answer, task.solve(&input[..], true)?)?;
        files.push((folder.join(format!("{number:02}-{name}.in")), input));
        files.push((folder.join(format!("{number:02}-{name}.out")), answer));
    }
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        bail!("{} exists already; choose an empty folder", path.display());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;

    for (done, (path, bytes)) in files.iter().enumerate() {
        let written = Draft::new(path).and_then(|mut draft| {
            draft.write(bytes)?;
            draft.publish_new()
        });
        // Half a suite would pass for a whole one.
        written.inspect_err(|_| {
            files[..done].iter().for_each(|(path, _)| drop(fs::remove_file(path)))
        })?;
    }
    Ok(())
}
