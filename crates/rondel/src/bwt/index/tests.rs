//! Each kind of rows against the naive inverse, with thresholds so low that tiny strings are long.

use proptest::collection::vec;
use proptest::prelude::*;

use super::table::{Table, census};
use super::*;
use crate::bwt::Form;
use crate::naive;

fn runs(column: &[u8], repeats: u64) -> Vec<(u8, u64)> {
    column.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64 * repeats)).collect()
}

fn words(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

fn bre(runs: &[(u8, u64)]) -> Vec<u8> {
    let records =
        runs.iter().chain([&(0, 0)]).flat_map(|&(code, len)| [vec![code], words([len])].concat());
    let totals = [runs.len() as u64, runs.iter().map(|run| run.1).sum(), runs.len() as u64];
    [b"BRE\x01\x01\x08\x02\0".to_vec(), words([6, 0]), records.collect(), words(totals)].concat()
}

/// Writes an `.fmd` bit by bit, with at most `most` runs in a block.
fn fmd(mut runs: &[(u8, u64)], most: usize) -> Vec<u8> {
    let (mut blocks, mut starts, mut before, mut last) =
        (Vec::new(), Vec::new(), [0u64; 6], [0u64; 6]);
    loop {
        starts.push((blocks.len() as u64 / 8, before));
        let total: u64 = last.iter().sum();
        let kind = usize::from(total >= 1 << 14) + usize::from(total >= 1 << 30);
        let counters = [total]
            .into_iter()
            .chain(last)
            .flat_map(|count| count.to_le_bytes()[..2 << kind].to_vec());
        let mut block: Vec<u8> = counters.collect();
        block.resize([16, 32, 56][kind], 0);
        block[7] |= (kind as u8) << 6;
        if runs.is_empty() {
            blocks.extend(block);
            break;
        }
        let mut bits = String::new();
        last = [0; 6];
        for &(code, len) in runs.iter().take(most) {
            let (len_bits, width) = (format!("{len:b}"), format!("{:b}", len.ilog2() + 1));
            let run = format!("{}{width}{}{code:03b}", "0".repeat(width.len() - 1), &len_bits[1..]);
            if bits.len() + run.len() > 8 * (64 - block.len()) {
                break;
            }
            (bits, runs) = (bits + &run, &runs[1..]);
            last[usize::from(code)] += len;
            before[usize::from(code)] += len;
        }
        let bits = format!("{bits:0<0$}", 8 * (64 - block.len()));
        block.extend(words(
            (0..bits.len())
                .step_by(64)
                .map(|at| u64::from_str_radix(&bits[at..at + 64], 2).unwrap()),
        ));
        blocks.extend(block);
    }
    let rows: u64 = before.iter().sum();
    let shift = (rows / starts.len() as u64).checked_ilog2().map_or(3, |log| log + 4);
    let entry = |region: u64| {
        starts
            .iter()
            .rfind(|(_, before)| before.iter().sum::<u64>() < region << shift)
            .unwrap_or(&starts[0])
    };
    let entries: Vec<_> = (0..=rows.div_ceil(1 << shift)).map(entry).collect();
    let header = [0, blocks.len() as u64, entries.len() as u64].into_iter().chain(before);
    let entries =
        entries.into_iter().flat_map(|&(start, before)| [start].into_iter().chain(before));
    [b"RLD\x03\x03\0\x06\0".to_vec(), words(header), blocks, words(entries)].concat()
}

/// The index with each kind of rows: packed, runs, none, and whichever it chooses.
fn kinds(runs: &[(u8, u64)], most: usize, threads: usize) -> [Index; 5] {
    let open =
        |bytes: Vec<u8>| Index::read(&bytes[..]).unwrap().threads(threads.try_into().unwrap());
    let with = |index: Index, build: fn(&Index) -> Result<table::Kind, Error>| {
        index.file.tables.built.get_or_init(|| Ok(Some(Table::new(build(&index)?))));
        index
    };
    [
        with(open(fmd(runs, most)), Index::as_packed),
        with(open(bre(runs)), Index::as_packed),
        with(open(bre(runs)), |index| index.as_runs(&census(&index.file)?)),
        open(fmd(runs, most)).memory(0),
        open(fmd(runs, most)),
    ]
}

fn read(strings: Result<Strings, Error>) -> Result<Vec<(u64, Vec<u8>)>, Error> {
    let (mut strings, mut all, mut open) = (strings?, Vec::<(u64, Vec<u8>)>::new(), false);
    while let Some(piece) = strings.next_piece()? {
        assert_ne!(piece.first, std::mem::replace(&mut open, !piece.last));
        all.extend(piece.first.then(|| (piece.string, Vec::new())));
        all.last_mut().unwrap().1.extend(piece.bases);
    }
    assert!(!open);
    Ok(all)
}

/// The numbered strings of a column of codes, if it has any.
fn expected(column: &[u8]) -> Option<Vec<(u64, Vec<u8>)>> {
    let text = naive::decode(column, Form::Marked(0))?;
    let letters = |string: &[u8]| {
        string[..string.len() - 1].iter().map(|&code| b"$ACGTN"[usize::from(code)]).collect()
    };
    Some((0..).zip(text.split_inclusive(|&code| code == 0).map(letters)).collect())
}

#[test]
fn every_tiny_column() {
    for len in 0..=6 {
        for number in 0..3usize.pow(len) {
            let column: Vec<u8> =
                (0..len).map(|at| [0, 1, 5][number / 3usize.pow(at) % 3]).collect();
            if !column.is_empty() && !column.contains(&0) {
                assert!(matches!(
                    Index::read(&bre(&runs(&column, 1))[..]),
                    Err(Error::Uncovered { .. })
                ));
                continue;
            }
            for index in kinds(&runs(&column, 1), 2, 1) {
                assert_eq!(
                    read(index.strings(&[0..index.len()])).ok(),
                    expected(&column),
                    "{column:?}"
                );
            }
        }
    }
}

/// Writing every string `r` times makes every run `r` times as long.
#[test]
fn rows_beyond_32_bits() {
    let column = naive::encode_marked(&[1, 2, 2, 4, 0, 3, 5, 1, 0], 0);
    for repeats in [1 << 13, 1 << 30, 1_000_000_007, 1 << 36] {
        let runs = runs(&column, repeats);
        for index in
            [Index::read(&fmd(&runs, 1)[..]).unwrap(), Index::read(&bre(&runs)[..]).unwrap()]
        {
            let strings =
                [0, repeats - 1, repeats, 2 * repeats - 1].map(|string| index.get(string).unwrap());
            assert_eq!(strings, [&b"ACCT"[..], b"ACCT", b"GNA", b"GNA"]);
        }
    }
}

proptest! {
    #[test]
    fn any_choice_of_strings_matches_the_rule(
        strings in vec(prop_oneof![4 => vec(1..6u8, 0..8), 1 => vec(1..3u8, 0..200)], 1..12),
        damage in proptest::option::weighted(0.2, any::<[prop::sample::Index; 2]>()),
        picks in vec(any::<[prop::sample::Index; 2]>(), 0..4),
        (most, threads, portable) in (1..60usize, 1..4usize, any::<bool>()),
    ) {
        crate::cpu::PORTABLE.set(portable);
        let text: Vec<u8> = strings.iter().flat_map(|string| string.iter().copied().chain([0])).collect();
        let mut column = naive::encode_marked(&text, 0);
        damage.inspect(|[a, b]| column.swap(a.index(text.len()), b.index(text.len())));
        let (expected, len) = (expected(&column), strings.len());
        let picks: Vec<_> = picks.iter().map(|[a, b]| a.index(len) as u64..b.index(len + 1) as u64).collect();
        for index in kinds(&runs(&column, 1), most, threads) {
            if let Some(all) = &expected {
                let some: Vec<_> = picks.iter().cloned().flatten().map(|string| all[string as usize].clone()).collect();
                prop_assert_eq!(read(index.strings(&picks))?, some);
            }
            prop_assert_eq!(&read(index.strings(&[0..len as u64])).ok(), &expected);
        }
    }
}
