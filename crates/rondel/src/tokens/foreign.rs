//! Files whose bytes would pass for bare tokens, but are something else.

use std::path::Path;

use super::error::{Fault, invalid};

const UNPACK: &str = "unpack it first";
const OWN_LIBRARY: &str = "open it with its own library, and pack that data set";

/// First bytes, what they show, and how else to read it.
const MAGICS: [(&[u8], &str, &str); 8] = [
    (b"version https://git-lfs", "a pointer of Git LFS", "fetch the file with git lfs pull"),
    (b"\x1f\x8b\x08", "a gzip file", UNPACK),
    (b"\x28\xb5\x2f\xfd", "a zstd file", UNPACK),
    (b"\xfd7zXZ\0", "an xz file", UNPACK),
    (b"PK\x03\x04\x14\0", "a zip archive", UNPACK),
    (b"PAR1\x15", "a Parquet file", OWN_LIBRARY),
    (b"ARROW1", "an Arrow file", OWN_LIBRARY),
    (b"\xff\xff\xff\xff", "an Arrow stream", OWN_LIBRARY),
];

/// Extensions of companions, notes and containers. None is a file of tokens.
pub const NOT_TOKENS: [&str; 21] = [
    "gz", "bz2", "xz", "zst", "zip", "npz", "parquet", "arrow", "json", "jsonl", "csv", "index",
    "metadata", "loss", "md", "txt", "yaml", "yml", "log", "pkl", "rondel",
];

/// `has_manifest` says whether an `index.json` lies beside the file.
pub fn check(path: &Path, bytes: &[u8], has_manifest: impl Fn() -> bool) -> Result<(), Fault> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let by_magic = MAGICS.into_iter().find(|(magic, ..)| bytes.starts_with(magic));
    let (what, way) = match (extension, by_magic) {
        (_, Some((magic, what, way))) if !is_chance(magic, bytes) => (what, way),
        ("pbin", _) => ("a file of Modalities", OWN_LIBRARY),
        ("mds", _) => ("a shard of Mosaic streaming", OWN_LIBRARY),
        ("bin", _) if name.starts_with("chunk-") && has_manifest() => {
            ("a chunk of litdata", OWN_LIBRARY)
        }
        _ if NOT_TOKENS.contains(&extension) => {
            return invalid(format!("a .{extension} file is not one of tokens"));
        }
        _ => return Ok(()),
    };
    invalid(format!("this is {what}, not bare tokens; {way}"))
}

/// Tokens could start with one of the two weakest magics, so the bytes after those must fit too.
fn is_chance(magic: &[u8], bytes: &[u8]) -> bool {
    match (magic[0], &bytes[magic.len()..]) {
        // gzip's flags have three reserved bits, and its level is one of three.
        (0x1f, [flags, _, _, _, _, level, ..]) => *flags >= 0x20 || ![0, 2, 4].contains(level),
        // An Arrow stream goes on with the padded size of its schema, and the place of its root.
        (0xff, [size, _, _, 0, 16 | 20, 0, 0, 0, ..]) => size % 8 != 0,
        (0x1f | 0xff, _) => true,
        _ => false,
    }
}
