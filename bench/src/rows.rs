//! Each kind of rows against the next best, on the inputs that it is chosen for. Every contender is
//! a process of its own, so that its memory shows.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use rondel::bwt::file::{Text, Width};
use rondel::bwt::{self, Decoder, Form, Index};

use crate::corpora::sized;
use crate::measure::race;
use crate::process::{Process, is_installed};
use crate::results::{comparison, memory, row};

/// The contender: `decode KIND FILE INDEX` for a column, or `get KIND FILE STRING` for an index.
pub fn serve(job: &str, words: &[String]) {
    let (kind, file, number) =
        (&words[0], File::open(&words[1]).unwrap(), words[2].parse().unwrap());
    if job == "get" {
        // SAFETY: nothing writes to the benchmark's files while it runs.
        let index = unsafe { Index::map(&file) }.unwrap().rows(kind);
        return std::io::stdout().write_all(&index.get(number as u64).unwrap()).unwrap();
    }
    let decoder = &mut Decoder::new().rows(kind);
    let text = Text::of_bare_file(&file, Width::U8, Form::Indexed(number), decoder).unwrap();
    assert!(decoder.has_used(kind));
    text.write(std::io::stdout()).unwrap();
}

/// `words` are a job, a file and a number. The first kind is the one that is chosen.
fn duel(work: &str, [job, file, number]: [&str; 3], kinds: [&str; 2], answer: &[u8]) {
    let program = std::env::current_exe().unwrap();
    let [ours, other] = kinds.map(|kind| Process::new(&program, &[job, kind, file, number]));
    assert!(ours.output() == answer && other.output() == answer);
    let [our_times, other_times] = race(7, [&mut || ours.run(), &mut || other.run()]);
    row([
        comparison(&format!("{}: {work}", kinds[0]), kinds[1], &other_times, &our_times, None),
        memory(other.peak(), ours.peak()),
    ]);
}

pub fn run(target: &Path) {
    let [english, source, genomes, machine_code] = ["english", "source", "genomes", "machine-code"]
        .map(|name| fs::read(target.join("corpora").join(name)).unwrap());
    let versions =
        |text: &[u8]| (0..200).flat_map(|cut| &text[cut..200_000]).copied().collect::<Vec<_>>();
    let mut random = vec![0; english.len()];
    fastrand::Rng::with_seed(1).fill(&mut random);
    let path = target.join("bench/column");
    let file = path.to_str().unwrap();
    for (name, text, kinds) in [
        ("english", &english[..], ["Lines", "Links"]),
        ("source", &source, ["Lines", "Links"]),
        ("genomes", &genomes, ["Packed", "Lines"]),
        ("200 versions of some English", &versions(&english), ["Runs", "Lines"]),
        ("200 versions of some DNA", &versions(&genomes), ["Runs", "Packed"]),
        ("machine-code", &machine_code, ["Lines", "Links"]),
        ("random bytes", &random, ["Links", "Lines"]),
        ("english", &english[..900_000], ["Links", "Lines"]),
        ("english", &english[..4_000_000], ["Lines", "Links"]),
    ] {
        let (column, index) = bwt::encode(text).unwrap();
        fs::write(file, column).unwrap();
        duel(&sized(name, text), ["decode", file, &index.to_string()], kinds, text);
    }

    if is_installed("ropebwt3") {
        let reads: Vec<_> = genomes.chunks(150).take(200_000).collect();
        fs::write(file, reads.join(&b'\n')).unwrap();
        let index = format!("{file}.fmd");
        Process::new("ropebwt3", &["build", "-Ldo", &index, file]).run();
        duel("one of 200,000 reads", ["get", &index, "14"], ["Fmd", "Packed"], reads[7]);
    }
}
