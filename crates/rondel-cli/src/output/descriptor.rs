//! What safe output needs of Unix: writing through `/dev/stdout` and its like, and hearing of failure.
#![expect(unsafe_code, reason = "the standard library has none of these calls")]

use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, IntoRawFd, RawFd};
use std::path::Path;

/// The descriptor that `path`, which is in `folder`, stands for. `None` if it is an ordinary path.
pub fn open(folder: &Path, path: &Path) -> Option<io::Result<File>> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = folder.canonicalize().ok()?;
    if !folder.ends_with("fd") || !(folder.starts_with("/proc") || folder == Path::new("/dev/fd")) {
        return None;
    }
    if folder.starts_with("/proc")
        && !folder.starts_with(Path::new("/proc/self").canonicalize().ok()?)
    {
        // Another process's position cannot be shared, so the safe place is the end.
        return Some(File::options().append(true).open(path));
    }
    Some(copy_inherited(number))
}

/// A copy of a descriptor that the caller opened. It shares the position and the mode, which
/// opening the path again would not.
fn copy_inherited(number: RawFd) -> io::Result<File> {
    // SAFETY: this only reads a flag, and a number that is no descriptor gives an error.
    let flags = unsafe { libc::fcntl(number, libc::F_GETFD) };
    // All that Rust opens is closed on exec, and nothing that has survived an exec is.
    if flags < 0 || flags & libc::FD_CLOEXEC != 0 {
        return Err(io::Error::other(format!("descriptor {number} is not open")));
    }
    // SAFETY: this leaves the descriptor as it is, and gives an error if it has been closed since.
    match unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the copy is new, so nothing else owns it.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

/// Standard output, with no buffer.
pub fn standard_output() -> ManuallyDrop<File> {
    // SAFETY: Rust sees that it is open before `main` starts, and this file is never closed.
    ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDOUT_FILENO) })
}

pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the file gives up its descriptor, so nothing else uses or closes it.
    let status = unsafe { libc::close(file.into_raw_fd()) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Makes `ulimit -f` fail a write, as a full disk does, and not kill the process.
pub fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}
