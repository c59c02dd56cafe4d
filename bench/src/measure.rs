//! Timing on a noisy machine: contenders alternate, and ratios are taken round by round.

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Seconds for each round.
#[derive(Clone)]
pub struct Times(Vec<f64>);

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Times {
    pub fn median(&self) -> f64 {
        median(self.0.clone())
    }

    /// The median of how many times as long `other` took.
    pub fn ratio(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(ours, theirs)| theirs / ours).collect())
    }

    pub fn per(self, items: usize) -> Self {
        Self(self.0.iter().map(|time| time / items as f64).collect())
    }

    pub fn best<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.median() <= other.median() { self } else { other }
    }
}

pub fn race<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut(); N]) -> [Times; N] {
    let mut times = [(); N].map(|()| Times(Vec::new()));
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            contender();
            times.0.push(start.elapsed().as_secs_f64());
        }
    }
    times
}

/// Keeps the compiler from dropping the work behind a value.
pub fn keep<T>(value: T) {
    black_box(value);
}

pub fn figure(value: f64) -> String {
    format!("{value:.0$}", if value < 10.0 { 2 } else { usize::from(value < 100.0) })
}

pub fn duration(times: &Times) -> String {
    let seconds = times.median();
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| seconds >= unit).unwrap_or((1e-9, "ns"));
    format!("{} {name}", figure(seconds / unit))
}

pub fn table(columns: &str) {
    println!("\n| {columns} |\n{}|", "|---".repeat(columns.split('|').count()));
}

pub fn versus_table() {
    table("Work | Baseline | Its time | Rondel | Ratio | Target");
}

/// A target, marked if `ratio` falls short of it.
pub fn verdict(ratio: f64, target: Option<f64>) -> String {
    target.map_or(String::new(), |target| {
        format!("{target}×{}", if ratio < target { ", **missed**" } else { "" })
    })
}

pub fn versus(
    work: &str,
    baseline: &str,
    theirs: &Times,
    ours: &Times,
    target: Option<f64>,
) -> f64 {
    let ratio = ours.ratio(theirs);
    let (theirs, ours, target) = (duration(theirs), duration(ours), verdict(ratio, target));
    println!("| {work} | {baseline} | {theirs} | {ours} | {}× | {target} |", figure(ratio));
    ratio
}

pub fn alone(work: &str, ours: &Times) {
    println!("| {work} | | | {} | | |", duration(ours));
}

/// A whole process, with a file on its standard input.
pub struct Process {
    pub words: Vec<String>,
    pub input: std::path::PathBuf,
}

impl Process {
    fn command(&self, words: &[String]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(std::fs::File::open(&self.input).unwrap());
        command
    }

    pub fn output(&self) -> Vec<u8> {
        self.command(&self.words).output().unwrap().stdout
    }

    pub fn run(&self) {
        assert!(self.command(&self.words).stdout(Stdio::null()).status().unwrap().success());
    }

    /// Peak resident bytes. A child's figure starts at its parent's, so a small parent asks.
    pub fn peak(&self) -> f64 {
        let helper = [std::env::current_exe().unwrap().display().to_string(), "peak".into()];
        let output = self.command(&[&helper[..], &self.words].concat()).output().unwrap();
        String::from_utf8(output.stdout).unwrap().parse().unwrap()
    }
}

pub fn print_peak(words: &[String]) {
    assert!(
        Command::new(&words[0]).args(&words[1..]).stdout(Stdio::null()).status().unwrap().success()
    );
    // SAFETY: `rusage` is plain integers, and the call only fills it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    print!("{}", usage.ru_maxrss * 1024);
}
