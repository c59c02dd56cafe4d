//! What safe output needs of Unix: writing through `/dev/stdout` and its like, and hearing of failure.
#![expect(unsafe_code, reason = "the standard library has none of these three calls")]

use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, IntoRawFd};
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
    // A copy shares the descriptor's position and mode, which opening the path again would not.
    Some(path.symlink_metadata().and_then(|_| {
        // SAFETY: the path exists, so the descriptor is open, and no other thread runs to close it.
        Ok(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?.into())
    }))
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
