//! What differs on a terminal, and what a killed command leaves.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

fn rondel(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rondel"));
    command.args(arguments.split(' ')).env_clear().env("TERM", "xterm-256color");
    command
}

/// The screen's side of a new terminal, and the program's.
fn terminal(columns: u16) -> (File, File) {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = pty::openpt(flags).unwrap();
    pty::unlockpt(&screen).unwrap();
    tcsetwinsize(&screen, Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })
        .unwrap();
    let program = pty::ioctl_tiocgptpeer(&screen, flags).unwrap();
    (screen.into(), program.into())
}

/// The status and the screen after running with `input`, or else with the keyboard.
fn on_terminal(mut command: Command, input: Option<&[u8]>, columns: u16) -> (i32, String) {
    let (mut screen, program) = terminal(columns);
    let side = || Stdio::from(program.try_clone().unwrap());
    let stdin = if input.is_some() { Stdio::piped() } else { side() };
    let mut child = command.stdin(stdin).stdout(side()).stderr(side()).spawn().unwrap();
    drop((command, program));
    if let Some(input) = input {
        child.stdin.take().unwrap().write_all(input).unwrap();
    }
    // Reading ends with an error once the program's side is closed.
    let mut shown = String::new();
    screen.read_to_string(&mut shown).unwrap_err();
    (child.wait().unwrap().code().unwrap(), shown)
}

#[test]
fn explain_shows_the_sample_in_colour_and_fits_the_width() {
    for (task, answer) in [("conductors", "10 9 7"), ("spiders", "5 6 4 1 2"), ("cipher", "1 2 3")]
    {
        let (status, shown) = on_terminal(rondel(&format!("explain {task}")), None, 100);
        assert!(status == 0 && shown.contains(answer) && shown.contains("\x1b["), "{shown}");
        for columns in [20, 33, 60] {
            let mut plain = rondel(&format!("explain {task}"));
            plain.env("NO_COLOR", "1");
            let (status, shown) = on_terminal(plain, None, columns);
            let fits = shown.lines().all(|line| line.chars().count() <= columns.into());
            assert!(status == 0 && fits && !shown.contains('\x1b'), "{shown}");
        }
    }
}

#[test]
fn only_text_reaches_a_terminal() {
    let decode = || rondel("bwt decode --raw --index 4");
    assert_eq!(on_terminal(decode(), Some(b"annbaa"), 80), (0, "banana".into()));
    for (status, shown) in [
        on_terminal(rondel("bwt encode"), None, 80),
        on_terminal(decode(), Some(b"\x1bnnb\x1b\x1b"), 80),
    ] {
        assert!(status == 2 && shown.contains("--text") && !shown.contains('\x1b'), "{shown}");
    }
}

#[test]
fn slow_work_shows_progress_and_a_kill_leaves_nothing() {
    let (folder, (mut screen, program)) = (tempfile::tempdir().unwrap(), terminal(80));
    let out = folder.path().join("out");
    fs::write(&out, "precious").unwrap();
    let mut command = rondel("bwt encode -o out");
    let mut child =
        command.current_dir(&folder).stdin(Stdio::piped()).stderr(program).spawn().unwrap();
    drop(command);

    // Its input never ends, so it is still at work, with its output open.
    let mut shown = Vec::new();
    while !shown.ends_with(b"encoding") {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    // Ctrl-C ends it just as abruptly, but a test runner may have that signal ignored.
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(out).unwrap(), "precious");
}
