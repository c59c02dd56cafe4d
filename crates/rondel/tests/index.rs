//! Indexes that the real tools wrote, whole and damaged.

use std::io::Write;

use rondel::bwt::Index;
use rondel::bwt::index::{Error, Format, Strings};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/samples/index/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn reads() -> Vec<String> {
    String::from_utf8(sample("reads.fa"))
        .unwrap()
        .lines()
        .skip(1)
        .step_by(2)
        .map(String::from)
        .collect()
}

fn collect(mut strings: Strings) -> Result<Vec<String>, Error> {
    let mut text = String::new();
    while let Some(piece) = strings.next_piece()? {
        text.extend([str::from_utf8(piece.bases).unwrap(), if piece.last { "\n" } else { "" }]);
    }
    Ok(text.lines().map(String::from).collect())
}

fn all(bytes: &[u8]) -> Result<Vec<String>, Error> {
    let index = Index::read(bytes)?;
    collect(index.strings(&[0..index.len()])?)
}

/// Each sample, and what its tool documents that it holds.
fn samples() -> [(&'static str, Format, Vec<String>); 5] {
    let complement = |base| "ACGT".find(base).map_or(base, |at| char::from(b"TGCA"[at]));
    let strands = |read: String| [read.clone(), read.chars().rev().map(complement).collect()];
    let (both, mut sorted): (Vec<_>, _) =
        (reads().into_iter().flat_map(strands).collect(), reads());
    sorted.sort();
    [
        ("reads.fmd", Format::Fmd, both.clone()),
        ("reads.fmr", Format::Fmr, both.clone()),
        ("reads.bre", Format::Bre, both),
        ("reads.npy", Format::Msbwt, sorted),
        ("reads.sga.bwt", Format::Sga, reads()[..15].to_vec()),
    ]
}

#[test]
fn each_format_gives_its_reads_gzipped_or_not() {
    for (name, format, expected) in samples() {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(&sample(name)).unwrap();
        assert_eq!(all(&gzip.finish().unwrap()).unwrap(), expected, "{name}");

        let index = Index::read(&sample(name)[..]).unwrap();
        assert_eq!((index.format(), index.len()), (format, expected.len() as u64));
        assert_eq!(index.count('N'), expected.concat().matches('N').count() as u64);
        assert_eq!(index.get(14).unwrap(), expected[14].as_bytes());
        assert_eq!(
            index.get(index.len()),
            Err(Error::NoString { string: index.len(), strings: index.len() })
        );
    }
}

#[test]
fn forward_strands_need_pairs() {
    let forward = |name| {
        let index = Index::read(&sample(name)[..])?;
        collect(index.forward_strings(&[0..index.len()])?)
    };
    assert_eq!(forward("reads.fmd").unwrap(), reads());
    for name in ["sorted.fmd", "reads.npy", "reads.sga.bwt"] {
        assert!(matches!(forward(name), Err(Error::Unpaired { .. })), "{name}");
    }
}

#[test]
fn a_file_of_the_wrong_length_is_refused() {
    for (name, ..) in samples() {
        let bytes = sample(name);
        assert!((0..bytes.len()).all(|len| Index::read(&bytes[..len]).is_err()), "{name}");
        assert!(Index::read(&[&bytes[..], &[0]].concat()[..]).is_err(), "{name}");
    }
}

/// msbwt has no redundant field, so damage there can leave another valid column.
#[test]
fn no_flipped_bit_changes_a_string() {
    for (name, format, expected) in samples() {
        let mut bytes = sample(name);
        for bit in 0..8 * bytes.len() {
            bytes[bit / 8] ^= 1 << (bit % 8);
            let one = Index::read(&bytes[..]).and_then(|index| index.get(14));
            let read = all(&bytes);
            // Nor does anything record which of two bases a run of SGA or BRE has.
            let is_checked = matches!(format, Format::Fmd | Format::Fmr);
            if is_checked {
                assert!(read.is_err() || read.as_ref() == Ok(&expected), "{name}, bit {bit}");
                assert!(
                    one.is_err() || one.as_deref() == Ok(expected[14].as_bytes()),
                    "{name}, bit {bit}"
                );
            } else if let Ok(read) = read {
                assert!(
                    format == Format::Msbwt || read.join("$").len() == expected.join("$").len()
                );
            }
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
}
