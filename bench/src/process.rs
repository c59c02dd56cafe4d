//! Whole processes, and their peak memory.

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Process {
    words: Vec<String>,
    input: PathBuf,
}

impl Process {
    pub fn new(program: impl AsRef<Path>, words: &[&str]) -> Self {
        let program = program.as_ref().display().to_string();
        let words = [program].into_iter().chain(words.iter().map(|&word| word.into())).collect();
        Self { words, input: "/dev/null".into() }
    }

    /// Puts a file on its standard input.
    pub fn reading(self, input: &Path) -> Self {
        Self { input: input.into(), ..self }
    }

    /// The same words and input, for another program.
    pub fn through(&self, program: impl AsRef<Path>) -> Self {
        let words: Vec<&str> = self.words[1..].iter().map(String::as_str).collect();
        Self::new(program, &words).reading(&self.input)
    }

    /// The seconds of a run after a rest, with neither the program nor its file in memory. A virtual
    /// machine gives free pages back to its host meanwhile, so the first touch of each costs more.
    pub fn cold_seconds(&self, file: &Path) -> f64 {
        for file in [file, self.words[0].as_ref()].map(|path| File::open(path).unwrap()) {
            file.sync_all().unwrap();
            // SAFETY: the descriptor is open, and this only drops clean pages from the cache.
            unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
        }
        std::thread::sleep(Duration::from_secs(10));
        let start = Instant::now();
        self.run();
        start.elapsed().as_secs_f64()
    }

    fn command(&self, words: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(File::open(&self.input).unwrap()).stderr(Stdio::null());
        command
    }

    pub fn output(&self) -> Vec<u8> {
        let output = self.command(&self.words).output().unwrap();
        assert!(output.status.success(), "{} failed", self.words[0]);
        output.stdout
    }

    pub fn run(&self) {
        let status = self.command(&self.words).stdout(Stdio::null()).status().unwrap();
        assert!(status.success(), "{} failed", self.words[0]);
    }

    /// The part of its work that a process with two threads does on one alone. With that part `s`
    /// of the processor's time `t`, the clock shows `s·t + (1 − s)·t / 2`.
    pub fn serial_share(&self) -> f64 {
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let used = || seconds(children().ru_utime) + seconds(children().ru_stime);
        let (before, start) = (used(), Instant::now());
        self.run();
        2.0 * start.elapsed().as_secs_f64() / (used() - before) - 1.0
    }

    /// Peak resident bytes. A child's figure starts at its parent's, so a small parent asks.
    pub fn peak(&self) -> f64 {
        let helper = [std::env::current_exe().unwrap().display().to_string(), "peak".into()];
        let output = self.command(&[&helper[..], &self.words].concat()).output().unwrap();
        String::from_utf8(output.stdout).unwrap().parse().unwrap()
    }
}

/// Whether a rival is on the `PATH`. Says so if it is not.
pub fn is_installed(program: &str) -> bool {
    let found = Command::new(program).stdin(Stdio::null()).output().is_ok();
    if !found {
        eprintln!("skipped: {program} is not on the PATH");
    }
    found
}

pub fn print_peak(words: &[String]) {
    assert!(
        Command::new(&words[0]).args(&words[1..]).stdout(Stdio::null()).status().unwrap().success()
    );
    print!("{}", children().ru_maxrss * 1024);
}

/// What the children that have ended so far have used.
fn children() -> libc::rusage {
    // SAFETY: `rusage` is plain integers, and the call only fills it.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    }
}
