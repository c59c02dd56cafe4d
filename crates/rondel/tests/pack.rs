//! Packings against the rule acted out.

use proptest::collection::vec;
use proptest::prelude::*;
use rondel::naive;
use rondel::pack::{Error, Long, MAX_TOKENS, Method, Packing, Piece};

const SPLIT: Method = Method::BestFit(Long::Split);
const METHODS: [Method; 4] =
    [SPLIT, Method::BestFit(Long::Truncate), Method::BestFit(Long::Drop), Method::Concatenate];

fn rows(packing: &Packing) -> Vec<Vec<Piece>> {
    (0..).map_while(|row| packing.row(row)).collect()
}

fn check(lengths: &[u64], length: u64, method: Method) {
    let packing = Packing::new(lengths.iter().copied(), length, method).unwrap();
    let expected = naive::pack(lengths, length, method);
    assert_eq!(rows(&packing), expected, "{lengths:?}, {length}, {method:?}");

    let (mut kept, mut places) = (vec![0; lengths.len()], vec![Vec::new(); lengths.len()]);
    for (row, pieces) in (0..).zip(&expected) {
        for Piece { document, tokens } in pieces {
            kept[*document as usize] += tokens.end - tokens.start;
            places[*document as usize].push((tokens.start, row));
        }
    }
    for (document, places) in (0..).zip(&mut places) {
        places.sort_unstable();
        assert!(packing.rows_of(document).unwrap().eq(places.iter().map(|&(_, row)| row)));
    }
    assert!(packing.rows_of(lengths.len() as u64).is_none());

    let (all, tokens): (u64, u64) = (lengths.iter().sum(), kept.iter().sum());
    let split = places.iter().filter(|places| places.len() > 1).count() as u64;
    let len = expected.len() as u64;
    assert_eq!(
        [packing.len(), packing.tokens(), packing.padding(), packing.split(), packing.dropped()],
        [len, tokens, len * length - tokens, split, all - tokens]
    );
    let mut counted = vec![0; lengths.len()];
    packing.count_kept(&mut counted);
    assert_eq!(counted, kept);
}

#[test]
fn every_tiny_corpus() {
    for (documents, length) in (0..=4).flat_map(|documents| (1..=6).map(move |it| (documents, it)))
    {
        for code in 0..8u64.pow(documents) {
            let lengths: Vec<u64> = (0..documents).map(|at| code / 8u64.pow(at) % 8).collect();
            METHODS.into_iter().for_each(|method| check(&lengths, length, method));
        }
    }
}

proptest! {
    #[test]
    fn corpora_rich_in_ties(
        kinds in vec(prop_oneof![3 => 0..12u64, 1 => 0..90u64], 1..12),
        picks in vec(any::<prop::sample::Index>(), 0..150),
        length in 1..50u64,
    ) {
        let lengths: Vec<u64> = picks.iter().map(|pick| *pick.get(&kinds)).collect();
        METHODS.into_iter().for_each(|method| check(&lengths, length, method));
    }

    #[test]
    fn rows_too_long_to_count_every_length(lengths in vec(0..40u64, 0..60), length in 1..30u64, bits in 12..50) {
        let lengths: Vec<u64> = lengths.iter().map(|tokens| tokens << bits).collect();
        METHODS[..3].iter().for_each(|&method| check(&lengths, length << bits, method));
    }
}

/// These stand in `docs/order.md`, and must never change.
#[test]
fn the_order_is_the_specified_one() {
    let shown = |method| {
        let piece = |it: &Piece| format!("{}:{}..{}", it.document, it.tokens.start, it.tokens.end);
        let row = |row: &Vec<Piece>| row.iter().map(piece).collect::<Vec<_>>().join(" ");
        let packing = Packing::new([3, 11, 0, 5, 2, 3, 8], 8, method).unwrap();
        rows(&packing).iter().map(row).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        METHODS.map(shown),
        [
            "1:0..8, 6:0..8, 3:0..5 0:0..3, 1:8..11 5:0..3 4:0..2",
            "1:0..8, 6:0..8, 3:0..5 0:0..3, 5:0..3 4:0..2",
            "6:0..8, 3:0..5 0:0..3, 5:0..3 4:0..2",
            "0:0..3 1:0..5, 1:5..11 3:0..2, 3:2..5 4:0..2 5:0..3, 6:0..8",
        ]
    );
}

#[test]
fn the_limits() {
    for method in [SPLIT, Method::Concatenate] {
        let packing = Packing::new([MAX_TOKENS - 1, 1], 1, method).unwrap();
        assert_eq!(packing.row(MAX_TOKENS - 1), Some(vec![Piece { document: 1, tokens: 0..1 }]));
        let packing = Packing::new([MAX_TOKENS], MAX_TOKENS - 1, method).unwrap();
        assert_eq!((rows(&packing).len(), packing.padding()), (2, MAX_TOKENS - 2));
    }
    for method in METHODS {
        let error = |lengths: &[u64], length| Packing::new(lengths.to_vec(), length, method).err();
        assert_eq!(error(&[1], 0), Some(Error::Length { length: 0 }));
        assert_eq!(error(&[u64::MAX; 3], 8), Some(Error::TooManyTokens));
        let endless = std::iter::repeat(1);
        assert_eq!(Packing::new(endless, 8, method).err(), Some(Error::TooManyDocuments));
    }
}
