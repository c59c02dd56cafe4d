//! Getting sequences out of an index, against the tools that built it. Times are for one symbol.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::json;

use crate::measure::race;
use crate::other::Other;
use crate::process::{Process, is_installed};
use crate::results::{comparison, memory, row};

type Sequences = Vec<Vec<u8>>;

pub fn run(target: &Path, other: &mut Other) {
    let (rondel, mut rng) = (target.join("release/rondel"), Rng::with_seed(1));
    let fasta = fs::read_to_string(target.join("corpora/genomes.fa")).unwrap();
    let record = |record: &str| record.lines().skip(1).flat_map(str::bytes).map(letter).collect();
    let genomes: Sequences = fasta.split('>').skip(1).map(record).collect();
    let genome = genomes
        .iter()
        .filter(|genome| !genome.contains(&b'N'))
        .max_by_key(|genome| genome.len())
        .unwrap();
    let reads: Sequences = (0..500_000)
        .map(|_| mutated(&genome[rng.usize(..genome.len() - 150)..][..150], 200, &mut rng))
        .collect();
    let pangenome: Sequences =
        (0..152).map(|_| mutated(&genome[..400_000], 10_000, &mut rng)).collect();

    std::env::set_current_dir(target.join("bench")).unwrap();
    for (name, sequences) in [("genomes", &genomes), ("reads", &reads), ("pangenome", &pangenome)] {
        let record = |sequence: &Vec<u8>| [b">r\n", &sequence[..], b"\n"].concat();
        fs::write(format!("{name}.fa"), sequences.iter().flat_map(record).collect::<Vec<_>>())
            .unwrap();
    }
    if is_installed("ropebwt3") {
        ropebwt3(&rondel, "genomes", &genomes, 50.0);
        ropebwt3(&rondel, "reads", &reads, 25.0);
        ropebwt3(&rondel, "pangenome", &pangenome, 30.0);
        one_read(&rondel);
        for (name, goal) in [("genomes.fmd", 2.5), ("reads.fmd", 1.0), ("pangenome.fmd", 1.0)] {
            other.compare(name, &decode(&rondel, name, "1"), 7, goal);
        }
    }
    if is_installed("sga") {
        sga(&rondel, &reads);
    }
    multiplied(&rondel, &pangenome);
}

pub fn letter(byte: u8) -> u8 {
    Some(byte.to_ascii_uppercase()).filter(|letter| b"ACGT".contains(letter)).unwrap_or(b'N')
}

/// A copy in which one letter in `rarity` is drawn again.
fn mutated(sequence: &[u8], rarity: u32, rng: &mut Rng) -> Vec<u8> {
    sequence
        .iter()
        .map(|&letter| if rng.u32(..rarity) == 0 { b"ACGT"[rng.usize(..4)] } else { letter })
        .collect()
}

/// Whether these are the sequences, a line each, apart from any names.
fn lists<'a>(output: &[u8], sequences: impl IntoIterator<Item = &'a Vec<u8>>) -> bool {
    output
        .split(|&byte| byte == b'\n')
        .filter(|line| line.first().is_some_and(|&first| first != b'>'))
        .eq(sequences)
}

fn decode(rondel: &Path, index: &str, threads: &str) -> Process {
    Process::new(rondel, &["bwt", "decode", index, "--threads", threads])
}

fn ropebwt3(rondel: &Path, name: &str, sequences: &Sequences, goal: f64) {
    let index = format!("{name}.fmd");
    Process::new("ropebwt3", &["build", "-do", &index, &format!("{name}.fa")]).run();
    let complement = |&letter: &u8| b"TGCAN"[b"ACGTN".iter().position(|&it| it == letter).unwrap()];
    let both =
        |forward: &Vec<u8>| [forward.clone(), forward.iter().rev().map(complement).collect()];
    let strings: Sequences = sequences.iter().flat_map(both).collect();
    let [one, two] = ["1", "2"].map(|threads| decode(rondel, &index, threads));
    assert!(lists(&one.output(), &strings) && lists(&two.output(), &strings));

    // `get` takes its strings as arguments, and a million would not fit. So it gets one in eleven.
    let sample = || (0..strings.len()).step_by(11);
    let numbers: Vec<String> = sample().map(|number| number.to_string()).collect();
    let words = ["get", &index].into_iter().chain(numbers.iter().map(String::as_str));
    let get = Process::new("ropebwt3", &words.collect::<Vec<_>>());
    assert!(lists(&get.output(), sample().map(|number| &strings[number])));

    let [ours, on_two, theirs] = race(5, [&mut || one.run(), &mut || two.run(), &mut || get.run()]);
    let symbols: usize = strings.iter().map(|string| string.len() + 1).sum();
    let theirs = theirs.per(sample().map(|number| strings[number].len() + 1).sum());
    let work = format!("{name}, {} million symbols", (symbols + 500_000) / 1_000_000);
    row([
        comparison(&work, "`ropebwt3 get`", &theirs, &ours.per(symbols), Some(goal)),
        json!({"Two threads' ratio": on_two.per(symbols).ratio(&theirs)}),
        memory(get.peak(), one.peak()),
    ]);
}

fn one_read(rondel: &Path) {
    let get = Process::new("ropebwt3", &["get", "reads.fmd", "777777"]);
    let decode = Process::new(rondel, &["bwt", "decode", "reads.fmd", "--strings", "777777"]);
    assert!(lists(&get.output(), [&decode.output().trim_ascii().to_vec()]));
    let [ours, theirs] = race(41, [&mut || decode.run(), &mut || get.run()]);
    row([
        comparison("one of the reads, in all", "`ropebwt3 get`", &theirs, &ours, Some(1.0)),
        memory(get.peak(), decode.peak()),
    ]);
}

fn sga(rondel: &Path, reads: &Sequences) {
    Process::new("sga", &["index", "--algorithm=ropebwt", "--no-reverse", "reads.fa"]).run();
    let bwt2fa_to = |path| Process::new("sga", &["bwt2fa", "-o", path, "reads.bwt"]);
    let decode = decode(rondel, "reads.bwt", "1");
    bwt2fa_to("sga.fa").run();
    assert!(lists(&decode.output(), reads) && lists(&fs::read("sga.fa").unwrap(), reads));
    let bwt2fa = bwt2fa_to("/dev/null");
    let symbols = reads.iter().map(|read| read.len() + 1).sum();
    let [ours, theirs] =
        race(3, [&mut || decode.run(), &mut || bwt2fa.run()]).map(|times| times.per(symbols));
    row([
        comparison("reads, one strand", "`sga bwt2fa`", &theirs, &ours, Some(20.0)),
        memory(bwt2fa.peak(), decode.peak()),
    ]);
}

/// With every run of its column so many times as long, an index holds each string that often.
fn multiplied(rondel: &Path, sequences: &Sequences) {
    let text: Vec<u8> =
        sequences.iter().flat_map(|sequence| sequence.iter().chain(b"$")).copied().collect();
    let times = 10usize.pow(10).div_ceil(text.len());
    // msbwt's form: a byte for each five bits of a run's length, above three bits for its letter.
    let mut runs = Vec::new();
    for run in rondel::bwt::encode_marked(&text, b'$').unwrap().chunk_by(u8::eq) {
        let code = b"$ACGNT".iter().position(|&letter| letter == run[0]).unwrap() as u8;
        let digits =
            std::iter::successors(Some(run.len() * times), |&len| (len >= 32).then_some(len / 32));
        runs.extend(digits.map(|len| (len as u8) << 3 | code));
    }
    let header =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({},), }}", runs.len());
    let header = [b"\x93NUMPY\x01\x00\x56\x00", format!("{header:85}\n").as_bytes()].concat();
    fs::write("multiplied.npy", [header, runs].concat()).unwrap();

    let mut checked = Command::new(rondel)
        .args(["bwt", "decode", "multiplied.npy"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(checked.stdout.take().unwrap()).split(b'\n').map(Result::unwrap);
    assert!(
        lines
            .eq(sequences.iter().flat_map(|sequence| std::iter::repeat_n(sequence.clone(), times)))
    );
    assert!(checked.wait().unwrap().success());

    let (decode, mut peak) = (decode(rondel, "multiplied.npy", "1"), 0.0);
    let [ours] = race(1, [&mut || peak = decode.peak()]);
    row([json!({
        "Work": "the pangenome repeated to 10¹⁰ symbols",
        "Rondel's time": ours.per(text.len() * times).median(),
        "Rondel's memory": peak,
    })]);
}
