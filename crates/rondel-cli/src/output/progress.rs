//! A sign of life on the terminal, for work that takes more than a second.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Runs `work`. After a second, shows `doing` and the time so far, and erases it at the end.
pub fn show<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, done) = mpsc::channel::<()>();
    let spin = move || {
        let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")
            .expect("the template is valid");
        let spinner = ProgressBar::new_spinner().with_style(style).with_message(doing.to_owned());
        let mut wait = Duration::from_secs(1);
        while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            spinner.tick();
            wait = Duration::from_millis(100);
        }
        spinner.finish_and_clear();
    };
    thread::scope(|scope| {
        // Without a thread to spare, the work goes on unseen.
        let _ = thread::Builder::new().spawn_scoped(scope, spin);
        let _working = working;
        work()
    })
}
