//! Regions of an index, as whole processes, against the whole string and against indexed FASTA.

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::measure::race;
use crate::other::Other;
use crate::process::{Process, is_installed};
use crate::results::{alone, comparison, memory, row, table};

const LEN: usize = 20_000_000;
const REGION: usize = 10_000;

pub fn run(target: &Path, other: &mut Other) {
    if !is_installed("ropebwt3") {
        return;
    }
    let genomes = fs::read(target.join("corpora/genomes")).unwrap();
    let bases: Vec<u8> = genomes.into_iter().map(crate::indexes::letter).collect();
    std::env::set_current_dir(target.join("bench")).unwrap();
    let rondel = target.join("release/rondel");
    let decode = |index: &str, more: &[&str]| {
        Process::new(&rondel, &[&["bwt", "decode", index, "--threads", "1"], more].concat())
    };
    build("one", bases[..LEN].chunks(LEN));
    let first = ["--region", "chr0:1-10000"];
    let one = Reading::checked(decode("one.fmd", &first), &bases[..REGION]);
    let whole = Reading::checked(decode("one.fmd", &["--strings", "chr0"]), &bases[..LEN]);
    duel("10 kb from the start of 2·10⁷ bases", &one, "that whole string", &whole, Some(20.0));
    other.compare("10 kb of 2·10⁷ bases", &one.0, 21, 4.0);

    let mut rng = Rng::with_seed(1);
    let starts: Vec<usize> = (0..1000).map(|_| rng.usize(..LEN - REGION)).collect();
    let line = |start: &usize| format!("chr0:{}-{}\n", start + 1, start + REGION);
    fs::write("regions.txt", starts.iter().map(line).collect::<String>()).unwrap();
    let all: Vec<u8> =
        starts.iter().flat_map(|&start| &bases[start..][..REGION]).copied().collect();
    let many = Reading::checked(decode("one.fmd", &["--regions-file", "regions.txt"]), &all);
    let [ours, theirs] = race(7, [&mut || many.0.run(), &mut || whole.0.run()]);
    let (ours, theirs) = (ours.per(all.len()), theirs.per(LEN));
    row([
        comparison("1,000 such regions, a base", "that whole string", &theirs, &ours, Some(0.5)),
        memory(whole.0.peak(), many.0.peak()),
    ]);

    // A table pays off somewhere among these. Were it built too late, more would be the faster.
    for count in [30, 300, 3000, 30_000] {
        let starts: Vec<usize> = (0..count).map(|_| rng.usize(..LEN - 20)).collect();
        let line = |start: &usize| format!("chr0:{}-{}\n", start + 1, start + 20);
        fs::write("short.txt", starts.iter().map(line).collect::<String>()).unwrap();
        let all: Vec<u8> =
            starts.iter().flat_map(|&start| &bases[start..][..20]).copied().collect();
        let Reading(short) =
            Reading::checked(decode("one.fmd", &["--regions-file", "short.txt"]), &all);
        let [times] = race(7, [&mut || short.run()]);
        alone(&format!("{count} regions of 20 bases, in all"), &times);
    }

    if is_installed("samtools") {
        let faidx =
            |more: &[&str]| Process::new("samtools", &[&["faidx", "one.fa"], more].concat());
        faidx(&[]).run();
        let theirs = Reading::checked(faidx(&[first[1]]), &bases[..REGION]);
        duel("The one region", &one, "`samtools faidx`", &theirs, None);
        let theirs = Reading::checked(faidx(&["-r", "regions.txt"]), &all);
        duel("The 1,000 regions", &many, "`samtools faidx`", &theirs, None);
    }
    if is_installed("agc") {
        Process::new("agc", &["create", "-o", "one.agc", "one.fa"]).run();
        let agc = Process::new("agc", &["getctg", "one.agc", "chr0:0-9999"]);
        let theirs = Reading::checked(agc, &bases[..REGION]);
        duel("The one region", &one, "`agc getctg`", &theirs, None);
    }

    // The limit is on private memory, so it leaves out the mapped index, which is larger than it.
    build("three", bases.chunks(LEN));
    assert!(fs::metadata("three.fmd").unwrap().len() > 32_000_000);
    let script = "ulimit -d 31250; exec \"$0\" bwt decode three.fmd --threads 1 --region chr1";
    let capped = Process::new("bash", &["-c", script, rondel.to_str().unwrap()]);
    let Reading(capped) = Reading::checked(capped, &bases[LEN..2 * LEN]);
    let [times] = race(1, [&mut || capped.run()]);
    row([serde_json::json!({
        "Work": "2·10⁷ bases of a larger index under `ulimit -d` of 32 MB, a base",
        "Rondel's time": times.per(LEN).median(),
        "Rondel's memory": capped.peak(),
    })]);
    stale(&rondel, &bases[..200_000], &mut rng);
}

/// Reads a region with the samples from before a small edit, and counts the outcomes.
fn stale(rondel: &Path, before: &[u8], rng: &mut Rng) {
    const EDITS: usize = 500;
    table("stale");
    build("before", before.chunks(before.len() / 4));
    for edit in ["None", "A base changed", "A base added", "A base moved"] {
        let (mut refused, mut wrong) = (0, 0);
        for _ in 0..EDITS {
            let (mut all, number) =
                (Vec::from_iter(before.chunks(before.len() / 4).map(Vec::from)), rng.usize(..4));
            let [at, other, start] = [(); 3].map(|()| rng.usize(..all[number].len() - 100));
            let (bases, base) = (&mut all[number], b"ACGT"[rng.usize(..4)]);
            match edit {
                "None" => {}
                "A base changed" => bases[at] = if bases[at] == b'A' { b'C' } else { b'A' },
                "A base added" => bases.insert(at, base),
                _ => bases[at.min(other)..=at.max(other)].rotate_left(1),
            }
            build("after", all.iter().map(Vec::as_slice));
            let region = format!("chr{number}:{}-{}", start + 1, start + 100);
            let words =
                ["bwt", "decode", "after.fmd", "--samples", "before.fmd.ssa", "--region", &region];
            let output = Command::new(rondel).args(words).output().unwrap();
            refused += usize::from(!output.status.success());
            wrong += usize::from(
                output.status.success()
                    && output.stdout.trim_ascii() != &all[number][start..][..100],
            );
        }
        row([
            serde_json::json!({"Edit": edit, "Refused": refused, "Right bases": EDITS - refused - wrong, "Wrong bases": wrong}),
        ]);
    }
}

/// Writes a FASTA file, and its index, names and samples.
fn build<'a>(name: &str, sequences: impl Iterator<Item = &'a [u8]>) {
    let (mut fasta, mut names) = (Vec::new(), String::new());
    for (number, bases) in sequences.enumerate() {
        fasta.extend([format!(">chr{number}\n").as_bytes(), bases, b"\n"].concat());
        names += &format!("chr{number}\t{}\n", bases.len());
    }
    let [file, index, samples] = ["fa", "fmd", "fmd.ssa"].map(|end| format!("{name}.{end}"));
    fs::write(&file, fasta).unwrap();
    fs::write(format!("{index}.len.gz"), names).unwrap();
    Process::new("ropebwt3", &["build", "-do", &index, &file]).run();
    Process::new("ropebwt3", &["ssa", "-o", &samples, &index]).run();
}

/// A process that has been seen to write the right bases.
struct Reading(Process);

impl Reading {
    fn checked(process: Process, bases: &[u8]) -> Self {
        let output = process.output();
        let lines = output.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b">"));
        assert!(lines.flatten().eq(bases));
        Self(process)
    }
}

fn duel(work: &str, ours: &Reading, baseline: &str, theirs: &Reading, goal: Option<f64>) {
    let [our_times, their_times] = race(7, [&mut || ours.0.run(), &mut || theirs.0.run()]);
    row([
        comparison(work, baseline, &their_times, &our_times, goal),
        memory(theirs.0.peak(), ours.0.peak()),
    ]);
}
