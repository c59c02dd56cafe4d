//! Paths that stand for an open descriptor, such as `/dev/stdout`, and a close that is checked.
#![expect(
    unsafe_code,
    reason = "the standard library can neither adopt a descriptor nor check a close"
)]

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
