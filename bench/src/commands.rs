//! `rondel bwt decode` as a whole process, against a minimal program around libsais.

use std::path::Path;

use rondel::bwt;
use serde_json::json;

use crate::bwt::per_symbol;
use crate::corpora::{Corpora, sized};
use crate::measure::{median, race};
use crate::process::Process;
use crate::results::{comparison, row, table, versus};

pub fn run(target: &Path, corpora: &Corpora) {
    let (rondel, path) = (target.join("release/rondel"), target.join("bench/column"));
    let file = path.to_str().unwrap();
    let longest =
        corpora.longest.iter().map(|path| ("source".into(), std::fs::read(path).unwrap()));
    let (mut against_other, mut cores) = (Vec::new(), Vec::new());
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
            "Target": if name == "genomes" { 1.7 } else { 1.8 },
            "Serial share, %": 100.0 * serial,
            "Predicted 16 threads' ratio": 1.0 / (serial + (1.0 - serial) / 16.0),
        }));
        let bytes = |process: &Process| process.peak() / text.len() as f64;
        let more = json!({
            "Its bytes a symbol": bytes(&libsais),
            "Rondel's bytes a symbol": bytes(&one),
        });
        row([comparison(&work, "libsais", &theirs, &ours, Some(3.5)), more]);

        if let Some(other) = std::env::var_os("OTHER_RONDEL") {
            let other = decode(other.as_ref(), "1");
            assert!(other.output() == text);
            against_other.push((
                work,
                race(rounds, [&mut || other.run(), &mut || one.run()]).map(|it| it.per(text.len())),
            ));
        }
        if name == "genomes" {
            readable(&rondel, file, text);
        }
    }
    table("cores");
    cores.into_iter().for_each(|cells| row([cells]));
    table("other build");
    for (work, [theirs, ours]) in against_other {
        versus(&work, "`OTHER_RONDEL`", &theirs, &ours, None);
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
