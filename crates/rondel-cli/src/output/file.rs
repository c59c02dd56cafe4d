//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::TempPath;

use crate::input;

/// An ordinary file's identity. Opening a named pipe just to compare it would block.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Whether `path` is the file that `open` gives.
fn is_same(path: &Path, open: impl FnOnce() -> Option<Handle>) -> bool {
    // Look before opening: a /dev/fd/3 that is missing now could be that very handle afterwards.
    path.exists() && open().is_some_and(|other| Some(other) == handle(path))
}

/// Whether two outputs would be one file, which need not be there yet.
pub fn are_one(first: &Path, second: &Path) -> bool {
    let place = |path: &Path| {
        let target = links(path).last().filter(|_| !path.exists())?;
        Some(folder(&target).canonicalize().ok()?.join(target.file_name()?))
    };
    is_same(second, || handle(first))
        || place(first).is_some_and(|first| Some(first) == place(second))
}

/// Refuses to put a result in place of the input that it came from.
pub fn protect(input: Option<&Path>, output: &Path) -> Result<()> {
    // An input such as /dev/fd/3 that is missing now could be the output's own draft later.
    if let Some(path) = input::file(input) {
        fs::metadata(path).with_context(|| input::name(input))?;
    }
    let open_input = || input::file(input).map_or_else(|| Handle::stdin().ok(), handle);
    ensure!(
        !is_same(output, open_input),
        "{} is both the input and the output; choose another name",
        output.display()
    );
    Ok(())
}

/// A file that nobody can see until it is published. Dropping it leaves nothing behind.
pub struct Draft {
    file: File,
    kind: Kind,
    /// As the user wrote it, and with links resolved.
    name: PathBuf,
    target: PathBuf,
}

enum Kind {
    /// A device, a pipe or an open descriptor, which can only be written directly.
    Direct,
    /// A file with no name, which even a killed process cannot leave behind.
    #[cfg(target_os = "linux")]
    Unnamed,
    Hidden(TempPath),
}

impl Draft {
    /// Fails now, before any long work, if the file could not be written.
    pub fn new(path: &Path) -> Result<Self> {
        let target = links(path).last().unwrap_or_default();
        let (file, kind) = open(path, &target).with_context(|| cannot_write(path))?;
        Ok(Self { file, kind, name: path.into(), target })
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.name)))
        };
        self.file.write_all(bytes).map_err(named)
    }

    /// Gives the file its name, in place of any file that has it.
    pub fn publish(self) -> Result<()> {
        self.finish(true)
    }

    /// Gives the file its name, unless another file has it.
    pub fn publish_new(self) -> Result<()> {
        self.finish(false)
    }

    fn finish(self, replace: bool) -> Result<()> {
        let Self { file, kind, name, target } = self;
        let finish = || -> io::Result<()> {
            if let Kind::Direct = kind {
                return Ok(());
            }
            let old = fs::metadata(&target).ok().filter(|old| replace && old.is_file());
            old.iter().try_for_each(|old| inherit(&file, old))?;
            settle(&file)?;
            let hidden = match kind {
                Kind::Hidden(path) => path,
                #[cfg(target_os = "linux")]
                _ if old.is_some() => hide(&target, |path| unnamed::link(&file, path))?.1,
                #[cfg(target_os = "linux")]
                _ => return unnamed::link(&file, &target),
                #[cfg(not(target_os = "linux"))]
                Kind::Direct => return Ok(()),
            };
            Ok(if replace { hidden.persist(&target) } else { hidden.persist_noclobber(&target) }?)
        };
        finish().with_context(|| cannot_write(&name))
    }
}

/// Writes a whole file at once.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut draft = Draft::new(path)?;
    draft.write(bytes)?;
    draft.publish()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Gives a new file the owner and the permissions of the one that it replaces.
fn inherit(file: &File, old: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        // Only root may give a file away, but a member of its group may keep that.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid())));
        // Setuid and its like were granted to other contents.
        file.set_permissions(fs::Permissions::from_mode(old.mode() & 0o777))
    }
    #[cfg(not(unix))]
    file.set_permissions(old.permissions())
}

/// Makes sure that the contents are stored. A network disk may report its lack of room only now.
fn settle(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => {
        }
        synced => synced?,
    }
    // Closing any copy of a descriptor flushes it, and the file must stay open to get its name.
    #[cfg(unix)]
    super::descriptor::close(file.try_clone()?)?;
    Ok(())
}

/// A path and each that it links to, even to a file that is not there yet, but not round a loop.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |path: &PathBuf| Some(folder(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(40)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn open(path: &Path, target: &Path) -> io::Result<(File, Kind)> {
    #[cfg(unix)]
    if let Some(file) = links(path).find_map(|path| super::descriptor::open(folder(&path), &path)) {
        return Ok((file?, Kind::Direct));
    }
    // Opening what is there, without truncating it, also finds out if it is write-protected.
    match File::options().write(true).open(path) {
        Ok(old) if !old.metadata()?.is_file() => return Ok((old, Kind::Direct)),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    fs::metadata(folder(target))?;
    #[cfg(target_os = "linux")]
    if let Some(file) = unnamed::open(folder(target))? {
        return Ok((file, Kind::Unnamed));
    }
    hide(target, |path| File::create_new(path)).map(|(file, path)| (file, Kind::Hidden(path)))
}

/// Lets `create` make a file under a fresh hidden name beside `target`.
fn hide<T>(target: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(tempfile::Builder::new().prefix(".rondel-").make_in(folder(target), create)?.into_parts())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use rustix::io::Errno;

    /// `None` where the system cannot make such a file, or could not name it later.
    pub fn open(folder: &Path) -> io::Result<Option<File>> {
        match rustix::fs::open(
            folder,
            OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
            Mode::from(0o666),
        ) {
            Ok(file) => Ok(Path::new("/proc/self/fd").exists().then(|| file.into())),
            Err(Errno::OPNOTSUPP | Errno::ISDIR) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}
