//! The transform against its rivals. Every time is for one symbol.

use std::hint::black_box;
use std::path::Path;

use fastrand::Rng;
use mibz2::bwt::{InverseBwt, Segmented};
use rondel::bwt::{self, Decoder, Form, Symbol};

use crate::corpora::{Corpora, regular};
use crate::libsais::Libsais;
use crate::measure::{
    Process, Times, alone, duration, figure, keep, race, table, verdict, versus, versus_table,
};

/// Rondel's inverse with its buffers kept, after checking that it gives `text`.
fn inverse<'a, S: Symbol>(
    text: &[S],
    column: &'a [S],
    form: Form<S>,
    threads: usize,
) -> impl FnMut() + use<'a, S> {
    let (mut decoder, mut decoded) =
        (Decoder::new().threads(threads.try_into().unwrap()), column.to_vec());
    decoder.decode(column, form, &mut decoded).unwrap();
    assert!(decoded == text);
    move || decoder.decode(column, form, black_box(&mut decoded)).unwrap()
}

/// A rival's inverse, after checking that it gives `text`.
fn rival<S: Copy + Default + Eq>(
    text: &[S],
    mut call: impl FnMut(&mut Libsais<S>),
) -> impl FnMut() {
    let mut libsais = Libsais::new(text.len());
    call(&mut libsais);
    assert!(libsais.result == text);
    move || call(&mut libsais)
}

fn per_symbol<const N: usize>(
    len: usize,
    rounds: usize,
    contenders: [&mut dyn FnMut(); N],
) -> [Times; N] {
    race(rounds, contenders).map(|times| times.per(len))
}

fn mean(work: &str, baseline: &str, ratios: &[f64], target: f64) {
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!(
        "| **{work}, geometric mean** | {baseline} | | | {}× | {} |",
        figure(mean),
        verdict(mean, Some(target))
    );
}

pub fn large(corpora: &Corpora) {
    versus_table();
    let baselines =
        ["`libsais_unbwt`", "its best, on 1 or 2 threads", "`libsais_unbwt_aux`, 8 checkpoints"];
    let mut ratios = [vec![], vec![], vec![]];
    for (name, text) in corpora.main() {
        let (column, index) = bwt::encode(&text).unwrap();
        let [one, two, theirs, their_two] = per_symbol(
            text.len(),
            3,
            [
                &mut inverse(&text, &column, Form::Indexed(index), 1),
                &mut inverse(&text, &column, Form::Indexed(index), 2),
                &mut rival(&text, |libsais| libsais.inverse(&column, index, 1)),
                &mut rival(&text, |libsais| libsais.inverse(&column, index, 2)),
            ],
        );
        let name = format!("{name}, {} MB", (text.len() + 500_000) / 1_000_000);
        ratios[0].push(versus(&name, baselines[0], &theirs, &one, None));
        ratios[1].push(versus(
            &format!("{name}, 2 threads"),
            baselines[1],
            theirs.best(&their_two),
            &two,
            None,
        ));

        // The longest prefix that takes exactly eight checkpoints, the last perhaps for less.
        let step = (text.len() / 7 + 1).next_power_of_two() / 2;
        let text = &text[..text.len().min(8 * step)];
        let (column, index) = bwt::encode(text).unwrap();
        let rows = Libsais::new(text.len()).checkpoints(text, step);
        let [ours, theirs] = per_symbol(
            text.len(),
            7,
            [
                &mut inverse(text, &column, Form::Indexed(index), 1),
                &mut rival(text, |libsais| libsais.inverse_from(&column, step, &rows)),
            ],
        );
        let work = format!("{name}, its first {} MB", (text.len() + 500_000) / 1_000_000);
        ratios[2].push(versus(&work, baselines[2], &theirs, &ours, None));
    }
    mean("Bytes", baselines[0], &ratios[0], 6.0);
    mean("Bytes, 2 threads", baselines[1], &ratios[1], 10.0);
    mean("Bytes", baselines[2], &ratios[2], 1.8);
    tokens(&corpora.tokens());
}

fn tokens(wide: &[u32]) {
    let narrow: Vec<u16> = wide.iter().map(|&token| token as u16).collect();
    let (column, index) = bwt::encode(&narrow).unwrap();
    let [ours, theirs] = per_symbol(
        wide.len(),
        5,
        [
            &mut inverse(&narrow, &column, Form::Indexed(index), 1),
            &mut rival(&narrow, |libsais| libsais.inverse(&column, index)),
        ],
    );
    let millions = (wide.len() + 500_000) / 1_000_000;
    versus(
        &format!("{millions} million 16-bit tokens"),
        "`libsais16_unbwt`",
        &theirs,
        &ours,
        Some(4.0),
    );

    let (column, index) = bwt::encode(wide).unwrap();
    let kinds = wide.iter().max().map_or(0, |&largest| largest as usize + 1);
    let (mut starts, mut links) = (vec![0u32; kinds], vec![(0u32, 0u32); wide.len() + 1]);
    // Each link has its symbol beside it, so that a step is one cache miss and not two.
    let mut chain = rival(wide, |buffers| {
        starts.fill(0);
        column.iter().for_each(|&token| starts[token as usize] += 1);
        starts.iter_mut().fold(1, |row, start| row + std::mem::replace(start, row));
        for (at, &token) in column.iter().enumerate() {
            links[at + usize::from(at >= index)] = (starts[token as usize], token);
            starts[token as usize] += 1;
        }
        let mut row = 0;
        buffers.result.iter_mut().rev().for_each(|token| (row, *token) = links[row as usize]);
    });
    let [ours, theirs] = per_symbol(
        wide.len(),
        5,
        [&mut inverse(wide, &column, Form::Indexed(index), 1), &mut chain],
    );
    versus(
        &format!("{millions} million 32-bit tokens, {kinds} different"),
        "counting sort and one chain",
        &theirs,
        &ours,
        Some(5.0),
    );
}

pub fn small(corpora: &Corpora) {
    versus_table();
    let mut ratios = Vec::new();
    for (name, text) in corpora.main() {
        let text = &text[text.len().saturating_sub(900_000) / 2..][..text.len().min(900_000)];
        let (column, index) = bwt::encode_cyclic(text).unwrap();
        let (mut kernel, mut decoded) = (Segmented::default(), Vec::new());
        let mut mibz2 = |decoded: &mut Vec<u8>| {
            let mut counts = [0; 256];
            column.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
            kernel.invert(&column, &counts, index as u32, decoded);
        };
        mibz2(&mut decoded);
        assert!(decoded == text);
        let [ours, theirs] = per_symbol(
            text.len(),
            101,
            [&mut inverse(text, &column, Form::Cyclic(index), 1), &mut || mibz2(&mut decoded)],
        );
        ratios.push(versus(&format!("{name}, 900 kB"), "`mibz2`", &theirs, &ours, None));
    }
    mean("900 kB blocks", "`mibz2`", &ratios, 1.2);

    let (name, first) = corpora.main().next().unwrap();
    for (len, size) in [(100, "100 symbols"), (10_000, "10,000 symbols"), (32 << 20, "32 MiB")] {
        let real = (len <= 10_000).then(|| (name.as_str(), first[..len.min(first.len())].to_vec()));
        for (name, text) in regular(len).into_iter().chain(real) {
            let (column, index) = bwt::encode(&text).unwrap();
            let [ours, theirs] = per_symbol(
                text.len(),
                if len <= 10_000 { 1001 } else { 7 },
                [
                    &mut inverse(&text, &column, Form::Indexed(index), 1),
                    &mut rival(&text, |libsais| libsais.inverse(&column, index, 1)),
                ],
            );
            versus(&format!("{name}, {size}"), "`libsais_unbwt`", &theirs, &ours, Some(0.9));
        }
    }
}

/// `rondel bwt decode --raw` and the minimal libsais program, each on one thread and on two.
fn processes(target: &Path, text: &[u8]) -> [Process; 4] {
    let ((column, index), input) = (bwt::encode(text).unwrap(), target.join("bench/column"));
    std::fs::write(&input, column).unwrap();
    let (file, index) = (input.display().to_string(), index.to_string());
    let process = |program, words: &[&str]| {
        let words = words.iter().map(|&word| word.to_owned());
        Process {
            words: [target.join(program).display().to_string()].into_iter().chain(words).collect(),
            input: input.clone(),
        }
    };
    let rondel = |threads| {
        process(
            "release/rondel",
            &["bwt", "decode", &file, "--raw", "--index", &index, "--threads", threads],
        )
    };
    let libsais = |threads| process("bench/release/unbwt", &[&file, &index, threads]);
    [rondel("1"), rondel("2"), libsais("1"), libsais("2")]
}

pub fn process(target: &Path, corpora: &Corpora) {
    table(
        "Whole process | libsais | Rondel | Ratio (target 3.5×) | 2 threads | Ratio (target 5.5×) | Peak bytes a symbol (target 6.5) | libsais",
    );
    for (name, mut text) in corpora.all() {
        text.truncate(48_000_000);
        let all = processes(target, &text);
        assert!(all.iter().all(|process| process.output() == text));
        let [one, two, theirs, their_two] = per_symbol(
            text.len(),
            3,
            [&mut || all[0].run(), &mut || all[1].run(), &mut || all[2].run(), &mut || {
                all[3].run()
            }],
        );
        let show = |ours: &Times, theirs, goal| {
            let ratio = ours.ratio(theirs);
            format!(
                "{} | {}×{}",
                duration(ours),
                figure(ratio),
                if ratio < goal { ", **missed**" } else { "" }
            )
        };
        let times =
            [duration(&theirs), show(&one, &theirs, 3.5), show(&two, theirs.best(&their_two), 5.5)]
                .join(" | ");
        let peaks = [&all[1], &all[2]]
            .map(|process| figure(process.peak() / text.len() as f64))
            .join(" | ");
        println!("| {name}, {} MB | {times} | {peaks} |", (text.len() + 500_000) / 1_000_000);
    }
}

/// As many reads as there are entries, each asked for well before it is needed.
fn read_at_random(table: &[u32]) -> u32 {
    let (mut rng, mut ahead, mut sum) = (Rng::with_seed(1), [&table[0]; 96], 0);
    for _ in 0..table.len() / ahead.len() {
        for entry in &mut ahead {
            sum += **entry;
            *entry = &table[rng.u32(..table.len() as u32) as usize];
            #[cfg(target_arch = "x86_64")]
            // SAFETY: a prefetch changes nothing that a program can see.
            unsafe {
                use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
                _mm_prefetch(std::ptr::from_ref(*entry).cast(), _MM_HINT_T1);
            }
        }
    }
    sum
}

pub fn more(target: &Path, corpora: &Corpora) {
    versus_table();
    for (name, text) in corpora.main() {
        let mut libsais = Libsais::new(text.len());
        let index = libsais.forward(&text);
        assert!(bwt::encode(&text).unwrap() == (libsais.result.clone(), index));
        let [ours, theirs] = per_symbol(
            text.len(),
            3,
            [&mut || keep(bwt::encode(&text)), &mut || keep(libsais.forward(&text))],
        );
        versus(&format!("Forward, {name}"), "`libsais_bwt`", &theirs, &ours, None);
    }

    // rust-bio needs a last symbol that is below all the others.
    let (name, text) = corpora.main().last().unwrap();
    let marked: Vec<u8> = text.iter().map(|&byte| byte.max(1)).chain([0]).collect();
    let column = bwt::encode_marked(&marked, 0).unwrap();
    assert!(bio::data_structures::bwt::invert_bwt(&column) == marked);
    let mut bio = || keep(bio::data_structures::bwt::invert_bwt(&column));
    let [ours, theirs] = per_symbol(
        marked.len(),
        3,
        [&mut || keep(bwt::decode(&column, Form::Marked(0))), &mut bio],
    );
    versus(
        &format!("Inverse, {name}, both allocating"),
        "rust-bio's `invert_bwt`",
        &theirs,
        &ours,
        None,
    );

    let mut rng = Rng::with_seed(1);
    let len = 60.min(text.len());
    let read = |_| marked[rng.usize(..=text.len() - len)..][..len].iter().copied().chain([0]);
    let reads: Vec<u8> = (0..1_000_000).flat_map(read).collect();
    let read_column = bwt::encode_marked(&reads, 0).unwrap();
    let table_of_links = vec![1u32; marked.len()];
    let mut random_reads = || keep(read_at_random(&table_of_links));
    let [single, many, limit] = race(
        5,
        [
            &mut inverse(&marked, &column, Form::Marked(0), 1),
            &mut inverse(&reads, &read_column, Form::Marked(0), 1),
            &mut random_reads,
        ],
    );
    let single = single.per(marked.len());
    versus(
        &format!("Inverse, a million reads of {len} symbols"),
        "Rondel on one string",
        &single,
        &many.per(reads.len()),
        None,
    );
    alone(
        "An independent random read, from a table as large as the links",
        &limit.per(marked.len()),
    );

    let Some(longest) = &corpora.longest else { return };
    table("Whole process, source code | A symbol | On 2 threads | Peak bytes a symbol");
    let text = std::fs::read(longest).unwrap();
    for text in [&text[..text.len() / 10], &text] {
        let [one, two, ..] = processes(target, text);
        assert!(one.output() == text && two.output() == text);
        let times = per_symbol(text.len(), 3, [&mut || one.run(), &mut || two.run()])
            .map(|times| duration(&times));
        println!(
            "| {} MB | {} | {} |",
            text.len() / 1_000_000,
            times.join(" | "),
            figure(two.peak() / text.len() as f64)
        );
    }
}
