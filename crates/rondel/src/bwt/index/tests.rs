//! Each kind of rows against the naive inverse, with the shipped thresholds and with ones so low
//! that tiny strings are long.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::bwt::Form;
use crate::bwt::tuning::Tuning;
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

/// The index with each kind of rows, and with whichever it chooses.
fn kinds(runs: &[(u8, u64)], most: usize, threads: usize) -> Vec<Index> {
    let (fmd, bre) = (fmd(runs, most), bre(runs));
    let kinds = [(&fmd, "packed"), (&bre, "packed"), (&fmd, "runs"), (&fmd, "fmd"), (&fmd, "")];
    let open = |tuning, (bytes, kind): (&Vec<u8>, &str)| {
        let mut index = Index::read(&bytes[..]).unwrap().threads(threads.try_into().unwrap());
        index.0.tuning = tuning;
        if kind.is_empty() {
            return index;
        }
        let index = index.rows(kind);
        assert_eq!(index.0.reader(table::Way::Table).unwrap().kind(), Kind::named(kind));
        index
    };
    // A table of another format is built whatever the memory, but then has no spool beside it.
    let unspooled = open(Tuning::LOWERED, (&bre, "packed")).memory(0);
    let each = [Tuning::SHIPPED, Tuning::LOWERED]
        .into_iter()
        .flat_map(|it| kinds.map(|kind| open(it, kind)));
    each.chain([unspooled]).collect()
}

/// The samples of some strings, made by sorting their suffixes.
fn ssa(strings: &[Vec<u8>], shift: u32) -> Vec<u8> {
    let suffixes = |(number, string): (u64, &Vec<u8>)| {
        (0..string.len()).map(|at| (string[at..].to_vec(), number, at as u64)).collect::<Vec<_>>()
    };
    let mut rows: Vec<_> = (0..).zip(strings).flat_map(suffixes).collect();
    rows.sort();
    let (count, bits) = (strings.len() as u64, strings.len().max(2).next_power_of_two().ilog2());
    let samples = rows.iter().step_by(1 << shift).map(|(_, string, at)| at << bits | string);
    let header = [*b"SSA\x01", shift.to_le_bytes(), bits.to_le_bytes()].concat();
    [header, words([count, samples.len() as u64]), words(0..count), words(samples)].concat()
}

fn read_regions(
    index: &Index,
    regions: &[Region],
    ssa: Option<&[u8]>,
) -> Result<Vec<Vec<u8>>, Error> {
    let mut ssa = ssa;
    let mut regions = index.regions(regions, ssa.as_mut().map(|bytes| bytes as _))?;
    let (mut all, mut open) = (Vec::<Vec<u8>>::new(), false);
    while let Some(piece) = regions.next_piece()? {
        assert_ne!(piece.first, std::mem::replace(&mut open, !piece.last));
        all.extend(piece.first.then(Vec::new));
        all.last_mut().unwrap().extend(piece.bases);
    }
    assert!(!open);
    Ok(all)
}

fn column_of(strings: &[Vec<u8>]) -> Vec<u8> {
    let text: Vec<u8> =
        strings.iter().flat_map(|string| string.iter().copied().chain([0])).collect();
    naive::encode_marked(&text, 0)
}

/// A region, cut out of its string.
fn sliced(strings: &[Vec<u8>], &Region { string, ref bases, reverse }: &Region) -> Vec<u8> {
    let string = &strings[string as usize];
    let codes = string[bases.start as usize..string.len().min(bases.end as usize)].iter();
    match reverse {
        false => codes.map(|&code| b"$ACGTN"[usize::from(code)]).collect(),
        true => codes.rev().map(|&code| b"$TGCAN"[usize::from(code)]).collect(),
    }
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

#[test]
fn every_region_of_a_few_strings() {
    // Two strings are the same, so that one of them may have no sample.
    let strings = [vec![1, 2, 2, 5, 1, 2, 4], vec![], vec![3, 1, 3], vec![3, 1, 3]];
    for index in kinds(&runs(&column_of(&strings), 1), 2, 1) {
        for ssa in [None, Some(ssa(&strings, 0)), Some(ssa(&strings, 1)), Some(ssa(&strings, 13))] {
            for (string, start, end) in (0..4 * 81).map(|at| (at / 81, at / 9 % 9, at % 9)) {
                let (region, len) =
                    (Region::new(string, start..end), strings[string as usize].len() as u64);
                let expected = match start {
                    _ if start > end => Err(Error::Reversed { region: 0, start, end }),
                    _ if start > len || start == len && (1..end).contains(&len) => {
                        Err(Error::Outside { region: 0, start, len })
                    }
                    _ => Ok(vec![sliced(&strings, &region)]),
                };
                assert_eq!(read_regions(&index, &[region], ssa.as_deref()), expected);
            }
        }
    }
}

#[test]
fn samples_of_the_same_strings_in_another_order_are_refused() {
    let strings = [vec![1, 2, 2, 4, 1, 3], vec![3, 1, 4, 4, 2, 2]];
    let swapped = ssa(&[strings[1].clone(), strings[0].clone()], 0);
    for index in kinds(&runs(&column_of(&strings), 1), 2, 1) {
        let read = read_regions(&index, &[Region::new(0, 1..3)], Some(&swapped));
        assert!(matches!(read, Err(Error::Samples { .. })));
    }
}

/// Strings of bases that pass for random ones.
fn drawn(count: usize, len: usize, seed: u64) -> Vec<Vec<u8>> {
    let next = |state: &u64| Some(state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
    let mut bases =
        std::iter::successors(Some(seed), next).skip(9).map(|state| 1 + (state >> 62) as u8);
    (0..count).map(|_| bases.by_ref().take(len).collect()).collect()
}

fn both_strands(sequences: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let other = |sequence: &[u8]| sequence.iter().rev().map(|code| 5 - code).collect();
    sequences.into_iter().flat_map(|it| [it.clone(), other(&it)]).collect()
}

fn index_of(strings: &[Vec<u8>]) -> Index {
    Index::read(&fmd(&runs(&column_of(strings), 1), 60)[..]).unwrap()
}

#[test]
fn long_strings_are_walked_once_if_there_is_room() {
    let strings = drawn(2, 400, 1);
    for (memory, kind, is_spooled) in
        [(999, Kind::Packed, true), (500, Kind::Packed, false), (9, Kind::Fmd, false)]
    {
        let mut index = index_of(&strings).memory(memory);
        index.0.tuning = Tuning::LOWERED;
        assert_eq!(read(index.strings(&[0..2])).ok(), expected(&column_of(&strings)));
        assert_eq!(index.0.reader(table::Way::Table).unwrap().kind(), kind);
        assert_eq!(
            matches!(index.0.survey().get(), Some(Ok(table::Survey::Spooled { .. }))),
            is_spooled
        );
    }
}

#[test]
fn samples_from_before_a_small_edit_give_no_wrong_base() {
    for seed in 0..30 {
        let mut sequences = drawn(1, 1500, seed);
        let stale = ssa(&both_strands(sequences.clone()), 5);
        let moved = sequences[0].remove(100 + 7 * seed as usize);
        sequences[0].insert(1400 - 11 * seed as usize, moved);
        let index = index_of(&both_strands(sequences));
        for start in (0..1500).step_by(100) {
            let read = read_regions(&index, &[Region::new(0, start..start + 5)], Some(&stale));
            assert!(matches!(read, Err(Error::Samples { .. })), "seed {seed}, at {start}");
        }
    }
}

#[test]
fn every_forward_string_is_checked_against_its_pair() {
    let paired = both_strands(drawn(100, 12, 1));
    for odd in (1..198).step_by(2) {
        let mut strings = paired.clone();
        strings.swap(odd, odd + 2);
        assert!(matches!(
            read(index_of(&strings).forward_strings(&[0..200])),
            Err(Error::Unpaired { .. })
        ));
    }
    for index in kinds(
        &runs(
            &column_of(&both_strands([drawn(3, 90, 1), drawn(2, 3, 2), drawn(1, 0, 3)].concat())),
            1,
        ),
        9,
        2,
    ) {
        assert_eq!(read(index.forward_strings(&[0..12])).unwrap().len(), 6);
    }
}

#[test]
fn names_of_equally_long_sequences_are_refused_for_a_sorted_index() {
    let mut roll = Roll::default();
    (0..9).for_each(|_| _ = roll.add(Record::parse("chr  70").unwrap().unwrap()));
    // They end alike for longer than is first looked at.
    let mut strings: Vec<Vec<u8>> =
        drawn(9, 30, 1).into_iter().map(|it| [it, vec![2; 40]].concat()).collect();
    assert_eq!(index_of(&strings).check_names(&roll), Ok(1));
    strings.sort_by(|a, b| a.iter().rev().cmp(b.iter().rev()));
    for _ in ["-s", "-r"] {
        assert!(matches!(index_of(&strings).check_names(&roll), Err(Error::Names { .. })));
        strings.reverse();
    }
}

proptest! {
    #[test]
    fn regions_match_their_strings_whatever_happens_to_the_samples(
        strings in vec(prop_oneof![vec(1..6u8, 1..8), vec(1..3u8, 1..150)], 1..6),
        picks in vec(any::<([prop::sample::Index; 3], bool)>(), 1..6),
        shift in proptest::option::weighted(0.9, 0..6u32),
        damage in proptest::option::of((any::<prop::sample::Index>(), 0..8u8)),
        (most, threads) in (1..60usize, 1..4usize),
    ) {
        let region = |([string, start, len], reverse): &([prop::sample::Index; 3], bool)| {
            let string = string.index(strings.len());
            let start = start.index(strings[string].len()) as u64;
            Region { string: string as u64, bases: start..start + len.index(90) as u64, reverse: *reverse }
        };
        let regions: Vec<Region> = picks.iter().map(region).collect();
        let expected: Vec<_> = regions.iter().map(|region| sliced(&strings, region)).collect();
        let mut ssa = shift.map(|shift| ssa(&strings, shift));
        if let (Some(ssa), Some((at, bit))) = (&mut ssa, damage) {
            // The low byte of a word has its string, and the low bits of its position.
            let word = at.index((ssa.len() - 28) / 8);
            ssa[28 + 8 * word] ^= 1u8 << bit;
        }
        for index in kinds(&runs(&column_of(&strings), 1), most, threads) {
            match read_regions(&index, &regions, ssa.as_deref()) {
                Err(Error::Samples { .. }) if damage.is_some() => {}
                read => prop_assert_eq!(read, Ok(expected.clone())),
            }
        }
    }

    #[test]
    fn any_choice_of_strings_matches_the_rule(
        strings in vec(prop_oneof![4 => vec(1..6u8, 0..8), 1 => vec(1..3u8, 0..200)], 1..12),
        damage in proptest::option::weighted(0.2, any::<[prop::sample::Index; 2]>()),
        picks in vec(any::<[prop::sample::Index; 2]>(), 0..4),
        (most, threads, portable) in (1..60usize, 1..4usize, any::<bool>()),
    ) {
        crate::cpu::PORTABLE.set(portable);
        let mut column = column_of(&strings);
        let rows = column.len();
        damage.inspect(|[a, b]| column.swap(a.index(rows), b.index(rows)));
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
