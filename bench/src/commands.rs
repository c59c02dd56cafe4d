//! `rondel bwt decode` as a whole process, against a minimal program around libsais.

use std::path::Path;

use fastrand::Rng;
use rondel::bwt;
use serde_json::json;

use crate::bwt::per_symbol;
use crate::corpora::{Corpora, sized};
use crate::measure::{Times, median, race};
use crate::other::Other;
use crate::process::Process;
use crate::results::{comparison, row, table, versus};

pub fn run(target: &Path, corpora: &Corpora, other: &mut Other) {
    let (rondel, path) = (target.join("release/rondel"), target.join("bench/column"));
    let file = path.to_str().unwrap();
    let longest =
        corpora.longest.iter().map(|path| ("source".into(), std::fs::read(path).unwrap()));
    let mut cores = Vec::new();
    for (name, text) in corpora.all().chain(longest) {
        let (column, index) = bwt::encode(&text).unwrap();
        std::fs::write(file, column).unwrap();
        let (index, work) = (index.to_string(), sized(&name, &text));
        let decode = |program: &Path, threads| {
            Process::new(
                program,
                &["bwt", "decode", file, "--raw", "--index", &index, "--threads", threads],
            )
        };
        let (one, two) = (decode(&rondel, "1"), decode(&rondel, "2"));
        let libsais = Process::new(target.join("bench/release/unbwt"), &[file, &index, "1"]);
        assert!([&one, &two, &libsais].iter().all(|process| process.output() == text));
        let [ours, theirs] = per_symbol(text.len(), 3, [&mut || one.run(), &mut || libsais.run()]);
        let rounds = if text.len() < 100_000_000 { 11 } else { 3 };
        let mut shares = Vec::new();
        let [on_one, on_two] =
            race(rounds, [&mut || one.run(), &mut || shares.push(two.serial_share())]);
        let serial = median(shares);
        cores.push(json!({
            "Work": work,
            "Two threads' ratio": on_two.ratio(&on_one),
            "Target": 1.7,
            "Serial share, %": 100.0 * serial,
            "Predicted 16 threads' ratio": 1.0 / (serial + (1.0 - serial) / 16.0),
        }));
        let bytes = |process: &Process| process.peak() / text.len() as f64;
        let more = json!({
            "Its bytes a symbol": bytes(&libsais),
            "Rondel's bytes a symbol": bytes(&one),
        });
        row([comparison(&work, "libsais", &theirs, &ours, Some(3.5)), more]);

        other.compare(&work, &one, rounds, if name == "genomes" { 1.3 } else { 1.0 });
        if name == "english" || name == "genomes" {
            from_cold(&libsais, &one, &path, text.len());
        }
        if name == "genomes" {
            readable(&rondel, file, text);
        }
    }
    table("cores");
    cores.into_iter().for_each(|cells| row([cells]));
    through_links(&rondel, file, corpora, other);
}

fn from_cold(theirs: &Process, ours: &Process, file: &Path, len: usize) {
    let rounds = (0..3).map(|_| (theirs.cold_seconds(file), ours.cold_seconds(file)));
    let [theirs, ours] = <[_; 2]>::from(rounds.unzip()).map(|times| Times(times).per(len));
    versus("the same from cold", "libsais", &theirs, &ours, None);
}

/// Columns that no compact kind of rows serves.
fn through_links(rondel: &Path, file: &str, corpora: &Corpora, other: &mut Other) {
    let (_, text) = corpora.main().next().unwrap();
    let (mut random, even) = (vec![0; text.len()], &text[..text.len() / 4 * 4]);
    Rng::with_seed(1).fill(&mut random);
    for (work, text, symbols, rounds) in [
        ("random bytes", &random[..], "u8", 7),
        ("16-bit symbols", even, "u16", 7),
        ("32-bit symbols", even, "u32", 7),
        ("900 kB", &text[..text.len().min(900_000)], "u8", 101),
    ] {
        let (plain, encoded) = (file, &format!("{file}.bwt"));
        std::fs::write(plain, text).unwrap();
        Process::new(rondel, &["bwt", "encode", plain, "--symbols", symbols, "-o", encoded]).run();
        let decode = Process::new(rondel, &["bwt", "decode", encoded, "--threads", "1"]);
        other.compare(work, &decode, rounds, 1.0);
    }
}

/// The same DNA, as one line with its marker.
fn readable(rondel: &Path, file: &str, mut text: Vec<u8>) {
    std::fs::write(file, bwt::encode_marked(&[&text[..], b"$"].concat(), b'$').unwrap()).unwrap();
    let process = Process::new(rondel, &["bwt", "decode", file, "--text", "--threads", "1"]);
    text.push(b'\n');
    assert!(process.output() == text);
    let [ours] = per_symbol(text.len(), 3, [&mut || process.run()]);
    row([json!({
        "Work": "the same with `--text`",
        "Rondel's time": ours.median(),
        "Rondel's bytes a symbol": process.peak() / text.len() as f64,
    })]);
}
