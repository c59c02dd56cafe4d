//! A sign of life on the terminal, for work that takes more than a second.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Runs `work`. After a second, shows `doing` with the time so far, and erases it at the end.
/// If `share` can say how much is done, that is a bar with the time left.
pub fn show<T>(
    doing: &str,
    share: Option<&(dyn Fn() -> f64 + Sync)>,
    work: impl FnOnce() -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, done) = mpsc::channel::<()>();
    let spin = move || {
        const STEPS: u64 = 1_000_000;
        let template = match share {
            Some(_) => "{msg} {wide_bar} {percent}% ({eta} left)",
            None => "{spinner} {msg} ({elapsed})",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::hidden().with_style(style).with_message(doing.to_owned());
        let mut wait = Duration::from_secs(1);
        while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            if bar.is_hidden() {
                bar.set_length(STEPS);
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.set_position(share.map_or(0, |share| (share() * STEPS as f64) as u64));
            bar.tick();
            wait = Duration::from_millis(100);
        }
        bar.finish_and_clear();
    };
    thread::scope(|scope| {
        // Without a thread to spare, the work goes on unseen.
        let _ = thread::Builder::new().spawn_scoped(scope, spin);
        let _working = working;
        work()
    })
}
