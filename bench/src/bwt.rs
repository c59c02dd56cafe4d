//! The transform against its rivals. Every time is for one symbol.

use std::hint::black_box;

use fastrand::Rng;
use mibz2::bwt::{InverseBwt, Segmented};
use rondel::bwt::{self, Decoder, Form, Symbol};
use serde_json::json;

use crate::corpora::{Corpora, regular, sized};
use crate::libsais::{self, Libsais};
use crate::measure::{Times, keep, race};
use crate::results::{alone, row, versus};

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

pub fn per_symbol<const N: usize>(
    len: usize,
    rounds: usize,
    contenders: [&mut dyn FnMut(); N],
) -> [Times; N] {
    race(rounds, contenders).map(|times| times.per(len))
}

fn mean(work: &str, baseline: &str, ratios: &[f64], target: f64) {
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    let work = format!("{work}, geometric mean");
    row([json!({"Work": work, "Baseline": baseline, "Ratio": mean, "Target": target})]);
}

pub fn large(corpora: &Corpora) {
    let baselines =
        ["`libsais_unbwt`", "its best, on 1 or 2 threads", "`libsais_unbwt_aux`, 8 checkpoints"];
    let mut ratios = [vec![], vec![], vec![]];
    for (name, text) in corpora.main() {
        let (column, index) = bwt::encode(&text).unwrap();
        let [one, two, theirs, their_two] = per_symbol(
            text.len(),
            5,
            [
                &mut inverse(&text, &column, Form::Indexed(index), 1),
                &mut inverse(&text, &column, Form::Indexed(index), 2),
                &mut rival(&text, |libsais| libsais.inverse(&column, index, 1)),
                &mut rival(&text, |libsais| libsais.inverse(&column, index, 2)),
            ],
        );
        let work = sized(&name, &text);
        ratios[0].push(versus(&work, baselines[0], &theirs, &one, None));
        ratios[1].push(versus(
            &format!("{work}, 2 threads"),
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
        let work = sized(&name, text);
        ratios[2].push(versus(&work, baselines[2], &theirs, &ours, None));
    }
    mean("Bytes", baselines[0], &ratios[0], 8.0);
    mean("Bytes, 2 threads", baselines[1], &ratios[1], 14.0);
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
    // An odd factor is a permutation of the 32-bit values.
    let sparse: Vec<u32> = wide.iter().map(|token| token.wrapping_mul(0x9E37_79B1)).collect();
    let (sparse_column, sparse_index) = bwt::encode(&sparse).unwrap();
    let [ours, theirs, spread] = per_symbol(
        wide.len(),
        5,
        [
            &mut inverse(wide, &column, Form::Indexed(index), 1),
            &mut chain,
            &mut inverse(&sparse, &sparse_column, Form::Indexed(sparse_index), 1),
        ],
    );
    versus(
        &format!("{millions} million 32-bit tokens, {kinds} different"),
        "counting sort and one chain",
        &theirs,
        &ours,
        Some(5.0),
    );
    versus(
        "The same, spread over all 32 bits",
        "Rondel on the dense ones",
        &ours,
        &spread,
        Some(0.5),
    );
}

/// Counts in four tables, so that a run of one byte does not wait on one counter.
fn histogram(column: &[u8]) -> [u32; 256] {
    let (mut tables, (groups, rest)) = ([[0; 256]; 4], column.as_chunks::<4>());
    for group in groups {
        for (table, &byte) in tables.iter_mut().zip(group) {
            table[usize::from(byte)] += 1;
        }
    }
    rest.iter().for_each(|&byte| tables[0][usize::from(byte)] += 1);
    std::array::from_fn(|byte| tables.iter().map(|table| table[byte]).sum())
}

pub fn small(corpora: &Corpora) {
    let mut ratios = Vec::new();
    for (name, text) in corpora.main() {
        let text = &text[text.len().saturating_sub(900_000) / 2..][..text.len().min(900_000)];
        let (column, index) = bwt::encode_cyclic(text).unwrap();
        let (mut kernel, mut decoded) = (Segmented::default(), Vec::new());
        let mut mibz2 = |decoded: &mut Vec<u8>| {
            kernel.invert(&column, &histogram(&column), index as u32, decoded);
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
            versus(&format!("{name}, {size}"), "`libsais_unbwt`", &theirs, &ours, Some(1.0));
        }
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

pub fn more(corpora: &Corpora) {
    for (name, text) in corpora.main() {
        let (column, index) = libsais::forward(&text);
        assert!(bwt::decode(&column, Form::Indexed(index)).unwrap() == text);
        assert!(bwt::encode(&text).unwrap() == (column, index));
        let [ours, theirs] = per_symbol(
            text.len(),
            5,
            [&mut || keep(bwt::encode(&text)), &mut || keep(libsais::forward(&text))],
        );
        versus(&format!("Forward, {name}"), "`libsais_bwt`", &theirs, &ours, Some(0.95));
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
}
