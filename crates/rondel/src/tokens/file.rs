//! Tells what kind of file a path names, and checks its size against all that describes it.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::dtype::Dtype;
use super::error::{Error, Fault, invalid};
use super::{datatrove, foreign, header, megatron, plausible};

/// How open-instruct's files of tokens, and their masks, are named before their numbers.
const MASKED: [&str; 2] = ["token_ids_part_", "labels_mask_part_"];

/// Where a file's tokens are, and what says where its documents end. It holds none of the bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub(super) path: PathBuf,
    pub(super) dtype: Dtype,
    /// From the end of any header to the end of the file.
    pub(super) bytes: Range<usize>,
    pub(super) index: Option<(Index, PathBuf)>,
    mask: Option<PathBuf>,
    pub(super) is_trusted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Index {
    Megatron,
    Datatrove,
    Dolma,
}

/// What a file or its companions say about it.
#[derive(Default)]
struct Claims {
    dtype: Option<Dtype>,
    tokens: Option<u64>,
    header: usize,
    index: Option<(Index, PathBuf)>,
    mask: Option<(PathBuf, usize)>,
}

impl File {
    /// Opens a file of tokens, or a Megatron pair by its prefix or either file.
    ///
    /// `load` gives a file's bytes, and must report a missing one as [`io::ErrorKind::NotFound`].
    /// Fails if anything disagrees with the file's size or with `dtype`, if nothing gives a type, or
    /// if only `dtype` does and the tokens do not look like it.
    pub fn open<B: AsRef<[u8]>>(
        path: &Path,
        dtype: Option<Dtype>,
        load: impl Fn(&Path) -> io::Result<B>,
    ) -> Result<Self, Error> {
        Self::open_as(path, dtype, false, load)
    }

    /// Like [`open`](Self::open), for a file that was accepted before, as by a stored data set. Its
    /// type and its separator need not be plausible.
    pub fn reopen<B: AsRef<[u8]>>(
        path: &Path,
        dtype: Option<Dtype>,
        load: impl Fn(&Path) -> io::Result<B>,
    ) -> Result<Self, Error> {
        Self::open_as(path, dtype, true, load)
    }

    fn open_as<B: AsRef<[u8]>>(
        path: &Path,
        dtype: Option<Dtype>,
        is_trusted: bool,
        load: impl Fn(&Path) -> io::Result<B>,
    ) -> Result<Self, Error> {
        let (path, megatron) = locate(path, &load)?;
        let bytes = required(&path, &load)?;
        let bytes = bytes.as_ref();
        let claims = match (megatron, extension(&path)) {
            (Some(index), _) => of_megatron(index, &load)?,
            (None, "ds") => of_datatrove(&path, bytes.len(), &load)?,
            (None, _) => of_own_bytes(&path, bytes, &load)?,
        };
        let is_in_doubt = claims.dtype.is_none() && !is_trusted;
        let file = claims.check(&path, bytes.len(), dtype).map_err(|fault| fault.at(&path))?;
        if is_in_doubt {
            plausible::check_type(bytes, file.dtype).map_err(|fault| fault.at(&path))?;
        }
        Ok(Self { is_trusted, ..file })
    }

    /// The file that holds the tokens.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The companion that lists its documents, if it has one.
    pub fn index(&self) -> Option<&Path> {
        self.index.as_ref().map(|(_, path)| &**path)
    }

    /// The companion with a byte for each token, which is 0 if it is no label, if it has one.
    pub fn mask(&self) -> Option<&Path> {
        self.mask.as_deref()
    }

    /// The type of its tokens.
    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    /// The bytes that are tokens, which run to the end of the file.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// How many tokens it has.
    pub fn tokens(&self) -> u64 {
        (self.bytes.len() / self.dtype.size()) as u64
    }
}

impl Claims {
    fn check(self, path: &Path, size: usize, given: Option<Dtype>) -> Result<File, Fault> {
        let dtype = self.dtype.or(given).ok_or(Fault::NoDtype)?;
        if let Some(given) = given.filter(|&given| given != dtype) {
            return invalid(format!("it holds {dtype}; expected {given}"));
        }
        let (bytes, each) = (self.header..size, dtype.size());
        if let Some(tokens) = self.tokens {
            let needed = self.header as u128 + u128::from(tokens) * each as u128;
            let source =
                self.index.as_ref().map_or("its header".into(), |it| it.1.to_string_lossy());
            if needed != size as u128 {
                let fault = if needed > size as u128 { "is cut short" } else { "goes on too long" };
                return invalid(format!(
                    "it {fault}: it has {size} bytes, but {source} gives {tokens} tokens of {dtype}, which need {needed}"
                ));
            }
        }
        if bytes.len() % each != 0 {
            return invalid(format!("it has {size} bytes; expected whole tokens of {dtype}"));
        }
        let tokens = bytes.len() / each;
        if let Some((mask, size)) = self.mask.as_ref().filter(|&&(_, size)| size != tokens) {
            return invalid(format!("it has {tokens} tokens, but {} masks {size}", mask.display()));
        }
        let mask = self.mask.map(|(path, _)| path);
        Ok(File { path: path.into(), dtype, bytes, index: self.index, mask, is_trusted: false })
    }
}

/// The file of tokens that a path stands for, and its `.idx` if it is Megatron's.
fn locate<B: AsRef<[u8]>>(
    path: &Path,
    load: &impl Fn(&Path) -> io::Result<B>,
) -> Result<(PathBuf, Option<PathBuf>), Error> {
    match extension(path) {
        "idx" => return Ok((path.with_extension("bin"), Some(path.into()))),
        // Another tool's `.idx` may stand beside bare tokens.
        "bin" => {
            let index = path.with_extension("idx");
            let is_index =
                optional(&index, load)?.is_some_and(|it| megatron::is_index(it.as_ref()));
            return Ok((path.into(), is_index.then_some(index)));
        }
        _ => {}
    }
    // A prefix is no file, though Megatron's cache makes it a folder.
    let index = suffixed(path, ".idx");
    if load(path).is_err() && optional(&index, load)?.is_some() {
        return Ok((suffixed(path, ".bin"), Some(index)));
    }
    Ok((path.into(), None))
}

fn of_megatron<B: AsRef<[u8]>>(
    path: PathBuf,
    load: &impl Fn(&Path) -> io::Result<B>,
) -> Result<Claims, Error> {
    let bytes = required(&path, load)?;
    let index = megatron::Index::open(bytes.as_ref()).map_err(|fault| fault.at(&path))?;
    let (dtype, tokens) = (Some(index.dtype), Some(index.tokens()));
    Ok(Claims { dtype, tokens, index: Some((Index::Megatron, path)), ..Claims::default() })
}

fn of_datatrove<B: AsRef<[u8]>>(
    path: &Path,
    size: usize,
    load: &impl Fn(&Path) -> io::Result<B>,
) -> Result<Claims, Error> {
    let [index, metadata, loss] = [".index", ".metadata", ".loss"].map(|it| suffixed(path, it));
    let mut claims = Claims::default();
    if let Some(bytes) = optional(&metadata, load)? {
        claims.dtype = datatrove::dtype(bytes.as_ref()).map_err(|fault| fault.at(&metadata))?;
    }
    if let Some(bytes) = optional(&index, load)? {
        let tokens = datatrove::tokens(bytes.as_ref()).map_err(|fault| fault.at(&index))?;
        claims.dtype = claims.dtype.or(Dtype::fitting(tokens, size));
        (claims.tokens, claims.index) = (Some(tokens), Some((Index::Datatrove, index)));
    }
    claims.mask = optional(&loss, load)?.map(|bytes| (loss, bytes.as_ref().len()));
    Ok(claims)
}

fn of_own_bytes<B: AsRef<[u8]>>(
    path: &Path,
    bytes: &[u8],
    load: &impl Fn(&Path) -> io::Result<B>,
) -> Result<Claims, Error> {
    let header = header::read(bytes).map_err(|fault| fault.at(path))?;
    let mut claims = Claims::default();
    if let Some(header) = header {
        (claims.dtype, claims.tokens) = (Some(header.dtype), Some(header.tokens));
        claims.header = header.size;
    } else {
        let has_manifest = || load(&path.with_file_name("index.json")).is_ok();
        foreign::check(path, bytes, has_manifest).map_err(|fault| fault.at(path))?;
        let index = path.with_extension("csv.gz");
        let is_dolma = extension(path) == "npy" && optional(&index, load)?.is_some();
        claims.index = is_dolma.then_some((Index::Dolma, index));
    }
    if let Some(number) = name(path).strip_prefix(MASKED[0]) {
        let mask = path.with_file_name([MASKED[1], number].concat());
        claims.mask = optional(&mask, load)?.map(|bytes| (mask, bytes.as_ref().len()));
    }
    Ok(claims)
}

/// What a file that was found in a folder, or by a pattern, is by its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It holds tokens, or stands for this file, which does.
    Tokens(PathBuf),
    /// It describes a file of tokens, or has nothing to do with them.
    Other,
    /// Its name does not say.
    Unknown,
}

impl Role {
    /// The role of the file at `path`.
    pub fn of(path: &Path) -> Self {
        let is_note = ["README", "LICENSE", "_SUCCESS", ".", MASKED[1]];
        match extension(path) {
            _ if is_note.iter().any(|start| name(path).starts_with(start)) => Self::Other,
            "idx" => Self::Tokens(path.with_extension("bin")),
            "bin" | "ds" | "npy" | "pbin" | "mds" => Self::Tokens(path.into()),
            // A shard that is still compressed must be refused, not passed over.
            "gz" | "bz2" | "xz" | "zst" => match Self::of(&path.with_extension("")) {
                Self::Tokens(_) => Self::Tokens(path.into()),
                _ => Self::Other,
            },
            other if foreign::NOT_TOKENS.contains(&other) => Self::Other,
            _ => Self::Unknown,
        }
    }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or("")
}

fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn required<B>(path: &Path, load: &impl Fn(&Path) -> io::Result<B>) -> Result<B, Error> {
    load(path).map_err(|error| Fault::Io(error).at(path))
}

fn optional<B>(path: &Path, load: &impl Fn(&Path) -> io::Result<B>) -> Result<Option<B>, Error> {
    match load(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        loaded => loaded.map(Some).map_err(|error| Fault::Io(error).at(path)),
    }
}
