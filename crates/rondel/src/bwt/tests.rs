//! Every kind of rows against the naive inverse, with the shipped thresholds and with lowered ones.

use std::fmt::Debug;

use proptest::collection::vec;
use proptest::prelude::*;

use super::column::Shape;
use super::form::Ends;
use super::kind::Kind;
use super::store::Store;
use super::table::{self, Scratch};
use super::tuning::Tuning;
use super::{Decoder, Form, Symbol};
use crate::naive;

/// Each kind of rows, the decoder's own choice, and wide links.
fn decoders(threads: usize) -> Vec<Decoder> {
    let kinds = [Some(Kind::Links), Some(Kind::Lines), Some(Kind::Packed), Some(Kind::Runs), None];
    let each_kind = |tuning| kinds.map(|forced| Tuning { forced, ..tuning });
    let wide = Tuning { forced: Some(Kind::Links), narrow_rows: 0, ..Tuning::LOWERED };
    let decoder = |tuning| {
        let mut decoder = Decoder::new();
        (decoder.tuning, decoder.threads) = (tuning, threads);
        decoder
    };
    [Tuning::SHIPPED, Tuning::LOWERED]
        .into_iter()
        .flat_map(each_kind)
        .chain([wide])
        .map(decoder)
        .collect()
}

fn check<S: Symbol + Debug>(decoders: &mut [Decoder], column: &[S], form: Form<S>) {
    let expected = naive::decode(column, form);
    let applies = |it: &&mut Decoder| size_of::<S>() == 1 || it.tuning.forced == Some(Kind::Links);
    for decoder in decoders.iter_mut().filter(applies) {
        let (mut data, mut text) = (column.to_vec(), column.to_vec());
        let decoded = decoder.decode_in_place(&mut data, form);
        let wanted = (expected.is_some(), expected.as_deref().unwrap_or(column));
        assert_eq!(
            (decoded.is_ok(), &data[..]),
            wanted,
            "{column:?}, {form:?}, {:?}",
            decoder.tuning
        );
        // Any kind can be forced, unless a removed marker has no byte to stand in for it.
        let forced =
            decoder.tuning.forced.filter(|_| decoded.is_ok() && (1..256).contains(&column.len()));
        assert!(forced.is_none() || decoder.kind == forced, "{:?} for {forced:?}", decoder.kind);
        if column.len() > 5 {
            assert_eq!((decoder.decode(column, form, &mut text), text), (decoded, data));
        }
    }
}

#[test]
fn every_tiny_column_with_every_index() {
    let mut decoders = decoders(1);
    for len in 0..=6 {
        for code in 0..3usize.pow(len) {
            let digits = || (0..len).map(|i| code / 3usize.pow(i) % 3);
            let bytes: Vec<u8> = digits().map(|digit| [0, 1, 255][digit]).collect();
            let sparse: Vec<u64> = digits().map(|digit| [0, 1, u64::MAX][digit]).collect();
            for index in (0..len as usize + 2).chain([usize::MAX]) {
                check(&mut decoders, &bytes, Form::Indexed(index));
                check(&mut decoders, &bytes, Form::Cyclic(index));
                check(&mut decoders, &sparse, Form::Indexed(index));
                check(&mut decoders, &sparse, Form::Cyclic(index));
            }
            for marker in [0, 1, 7, u64::MAX] {
                check(&mut decoders, &bytes, Form::Marked(marker as u8));
                check(&mut decoders, &sparse, Form::Marked(marker));
            }
        }
    }
}

/// Links so narrow that the padding has little room, as 32-bit ones have near their limit.
#[test]
fn links_fit_when_rows_nearly_fill_the_word() {
    for len in 100..254 {
        let text: Vec<u8> = (0..len).map(|i| (i * i % 251 % 9) as u8).collect();
        let ((column, index), tuning, mut decoded) =
            (naive::encode(&text), &Tuning::SHIPPED, vec![0; len]);
        let shape = Shape::of(Store::Held(&column), Ends::Indexed(index), 1).unwrap().unwrap();
        let (room, spare) = &mut Default::default();
        let links = table::links::<u8, u8>(
            &column,
            shape.ends,
            Scratch { room, spare, tuning, threads: 1 },
        );
        shape.walk(&links.unwrap(), &mut [], tuning, 1).unwrap().read(&[], 0, &mut decoded);
        assert_eq!(decoded, text);
    }
}

fn check_forms<S: Symbol + Debug>(text: &[S], damage: Option<prop::sample::Index>, threads: usize) {
    let (indexed, cyclic) = (naive::encode(text), naive::encode_cyclic(text));
    let marker = text[text.len() - 1];
    for (mut column, form) in [
        (indexed.0, Form::Indexed(indexed.1)),
        (cyclic.0, Form::Cyclic(cyclic.1)),
        (naive::encode_marked(text, marker), Form::Marked(marker)),
    ] {
        match damage {
            Some(at) => column.swap(at.index(text.len()), text.len() / 2),
            None => assert_eq!(naive::decode(&column, form).as_deref(), Some(text)),
        }
        check(&mut decoders(threads), &column, form);
    }
}

proptest! {
    #[test]
    fn every_kind_of_rows_matches_the_rule_on_any_threads(
        word in vec(prop_oneof![9 => 0..4u8, 1 => 0..12u8, 1 => 250..=255u8], 1..120),
        repeats in 1..5usize,
        end in proptest::option::of(99..100u8),
        scale in prop_oneof![Just(1u16), Just(250)],
        damage in proptest::option::of(any::<prop::sample::Index>()),
        threads in 1..6usize,
        portable: bool,
    ) {
        crate::cpu::PORTABLE.set(portable);
        let text: Vec<u8> = word.repeat(repeats).into_iter().chain(end).collect();
        check_forms(&text, damage, threads);
        check_forms(&text.iter().map(|&symbol| u16::from(symbol) * scale).collect::<Vec<_>>(), damage, threads);
    }
}

/// Every byte occurs, so none can stand in for the removed marker.
#[test]
fn a_column_may_use_every_byte() {
    check_forms(&(0..=255).chain([7; 40]).collect::<Vec<u8>>(), None, 2);
}

/// Tiles, stages and chapters are part of a layout and cannot be lowered, so these texts cross them.
#[test]
#[cfg(feature = "encode")]
fn texts_of_several_chapters() {
    use super::rows::packed::CHAPTER;

    let noise = (1..).map(|at: u32| at.wrapping_mul(0x9e37_79b9).rotate_left(at % 13) >> 9);
    let dna = noise.map(|it| if it % 50 == 0 { it as u8 % 20 } else { b"ACGT"[it as usize % 4] });
    let dna: Vec<u8> = dna.take(2 * CHAPTER + 100).collect();
    let texts =
        [dna[..2 * CHAPTER - 1].to_vec(), dna[..40].repeat(4000), vec![7; 2 * CHAPTER], dna];
    for (text, portable) in texts.iter().flat_map(|text| [(text, false), (text, true)]) {
        crate::cpu::PORTABLE.set(portable);
        let (indexed, marker) = (super::encode(text).unwrap(), text[text.len() - 1]);
        let marked = super::encode_marked(text, marker).unwrap();
        for (column, form) in
            [(indexed.0, Form::Indexed(indexed.1)), (marked, Form::Marked(marker))]
        {
            for mut decoder in decoders(if portable { 1 } else { 3 }) {
                let mut data = column.clone();
                decoder.decode_in_place(&mut data, form).unwrap();
                assert!(data == *text, "{form:?}, {:?}", decoder.tuning);
            }
        }
    }
}

/// Numbers that pass for random ones.
#[cfg(feature = "encode")]
fn noise() -> impl Iterator<Item = usize> {
    let next = |state: &u64| Some(state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
    std::iter::successors(Some(1), next).map(|state| (state >> 40) as usize)
}

/// Each crosses a chapter of lines, and is read from a file in chunks as well as from memory.
#[test]
#[cfg(feature = "encode")]
fn typical_texts_get_their_own_kind_of_rows() {
    use std::io::Write;

    use super::file::{File, Symbols, Text, Width};

    const LEN: usize = 1_100_000;
    let word = |seed: usize| {
        (0..3 + seed % 7).map(move |at| b'a' + ((seed * seed) >> at) as u8 % 26).chain([b' '])
    };
    let prose: Vec<u8> = noise().flat_map(|it| word(it % (1 + it % 301))).take(LEN).collect();
    let base = |it: usize| if it.is_multiple_of(500) { b'N' } else { b"ACGT"[it % 4] };
    for (text, kind) in [
        (prose[..LEN / 200].repeat(200), Kind::Runs),
        (noise().map(base).take(LEN).collect(), Kind::Packed),
        (prose, if crate::cpu::has_avx2() { Kind::Lines } else { Kind::Links }),
        (noise().map(|it| it as u8).take(LEN).collect(), Kind::Links),
    ] {
        for (cyclic, threads) in [(false, 1), (true, 3)] {
            let (mut stored, mut decoder) = (Vec::new(), Decoder::new());
            (decoder.threads, decoder.tuning.small_rows) = (threads, 1 << 20);
            let symbols = Symbols::read(&text[..], Width::U8, 0).unwrap();
            File::encode(symbols, cyclic).unwrap().write(&mut stored).unwrap();
            let mut decode = |stored: &[u8]| {
                let (mut file, mut written) = (tempfile::tempfile().unwrap(), [vec![], vec![]]);
                file.write_all(stored).unwrap();
                Text::of_file(&file, &mut decoder)?.write(&mut written[0])?;
                assert_eq!(decoder.kind.take(), Some(kind));
                File::read(stored, 0)?.into_text(&mut decoder)?.write(&mut written[1])?;
                assert_eq!(decoder.kind, Some(kind));
                Ok::<_, super::file::Error>(written == [&text[..]; 2])
            };
            assert!(decode(&stored).unwrap());
            stored[12] ^= 1;
            assert!(decode(&stored).unwrap_err().to_string().contains("checksum"));
        }
    }
}

/// The sample sees only runs of a few bytes, but between its windows all is noise.
#[test]
#[cfg(feature = "encode")]
fn a_column_that_spills_more_than_its_sample_gets_links() {
    let byte = |(at, noise): (usize, usize)| {
        if at % 256 < 64 { (at / 256 + at % 2) as u8 } else { noise as u8 }
    };
    let mut column: Vec<u8> = (0..1 << 16).zip(noise()).map(byte).collect();
    let (mut decoder, before) = (Decoder::new(), column.clone());
    decoder.tuning.small_rows = 0;
    assert!(decoder.decode_in_place(&mut column, Form::Indexed(1)).is_err());
    assert!(decoder.kind == Some(Kind::Links) && column == before);
}
