//! The transform at sizes beyond the naive rule, against libsais's forward transform.
#![cfg(feature = "encode")]

use std::num::NonZeroUsize;

use libsais::{BwtConstruction, SmallAlphabet};
use proptest::collection::vec;
use proptest::prelude::*;
use rondel::bwt::{self, Alphabet, Decoder, Error, Form, Symbol};
use rondel::naive;

fn noise() -> impl Iterator<Item = u64> {
    let next = |x: &u64| Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(7), next).map(|x| x >> 32)
}

/// Random, constant, periodic and Fibonacci texts.
fn texts(len: usize) -> [Vec<u64>; 5] {
    let (mut shorter, mut fibonacci) = (vec![1], vec![0]);
    while fibonacci.len() < len {
        (fibonacci, shorter) = ([&fibonacci[..], &shorter].concat(), fibonacci);
    }
    fibonacci.truncate(len);
    let few = noise().map(|x| x % 4 * 85).take(len).collect();
    [noise().take(len).collect(), few, vec![0; len], (0..8).cycle().take(len).collect(), fibonacci]
}

fn round_trips<S: Symbol>(text: &[S], decoder: &mut Decoder) {
    let marker = text[text.len() - 1];
    let (indexed, cyclic) = (bwt::encode(text).unwrap(), bwt::encode_cyclic(text).unwrap());
    let marked = bwt::encode_marked(text, marker).unwrap();
    for (column, form) in [
        (indexed.0, Form::Indexed(indexed.1)),
        (cyclic.0, Form::Cyclic(cyclic.1)),
        (marked, Form::Marked(marker)),
    ] {
        let mut decoded = column.clone();
        decoder.decode(&column, form, &mut decoded).unwrap();
        assert!(decoded == text);
    }
}

fn agrees_with_libsais<S: Symbol + SmallAlphabet>(text: &[S]) {
    let theirs = BwtConstruction::for_text(text)
        .with_owned_temporary_array_buffer32()
        .single_threaded()
        .run()
        .unwrap();
    assert!(bwt::decode(theirs.bwt(), Form::Indexed(theirs.primary_index())).unwrap() == text);

    // 32-bit symbols take our own route through the suffix array.
    let wide: Vec<u32> = text.iter().map(|&symbol| Into::<u64>::into(symbol) as u32).collect();
    let (column, index) = bwt::encode(&wide).unwrap();
    assert!(
        column
            .iter()
            .map(|&symbol| u64::from(symbol))
            .eq(theirs.bwt().iter().map(|&symbol| symbol.into()))
    );
    assert_eq!(index, theirs.primary_index());
}

#[test]
fn one_decoder_serves_every_size_width_and_form() {
    let mut decoder = Decoder::new().threads(NonZeroUsize::new(3).unwrap());
    for len in [800_000, 1, 1000, 70_001] {
        for text in texts(len) {
            round_trips(&text.iter().map(|&x| x as u8).collect::<Vec<_>>(), &mut decoder);
            round_trips(&text.iter().map(|&x| x as u16).collect::<Vec<_>>(), &mut decoder);
            round_trips(&text.iter().map(|&x| x as u32).collect::<Vec<_>>(), &mut decoder);
        }
    }
}

#[test]
fn our_inverse_and_our_wide_sort_agree_with_libsais() {
    for text in [2, 300, 100_000].into_iter().flat_map(texts) {
        agrees_with_libsais(&text.iter().map(|&x| x as u8).collect::<Vec<_>>());
        agrees_with_libsais(&text.iter().map(|&x| x as u16).collect::<Vec<_>>());
    }
}

#[test]
fn errors_say_what_is_wrong() {
    assert_eq!(
        bwt::decode(b"annbaa", Form::Indexed(7)),
        Err(Error::IndexOutOfRange { index: 7, largest: 6 })
    );
    assert_eq!(bwt::decode(b"ab", Form::Cyclic(0)), Err(Error::ShortCycle { reached: 1, len: 2 }));
    assert_eq!(bwt::decode(b"ab", Form::Marked(b'$')), Err(Error::NoMarker));
    assert_eq!(bwt::encode_marked(b"a$b", b'$'), Err(Error::NoMarker));
    assert_eq!(
        Decoder::new().decode(b"a", Form::Cyclic(0), &mut []),
        Err(Error::Length { room: 0, len: 1 })
    );
}

#[test]
fn alphabets_order_characters() {
    let plain = Alphabet::new('$', None).unwrap();
    assert_eq!(plain.encode(&["AGG", "AGC"]).unwrap(), "GC$$GGAA");
    assert_eq!(plain.encode(&["a b"]).unwrap(), "ba$ ");
    assert_eq!(Alphabet::new('.', Some(".nba")).unwrap().encode(&["banana"]).unwrap(), "aaa.nnb");
    for count in [0, 127, 128, 129, 65_408, 65_409] {
        let string: String = ('¡'..).take(count).collect();
        let column = plain.encode(&[string.as_str(), "", "é"]).unwrap();
        assert_eq!(plain.decode(&column, &mut Decoder::new()).unwrap(), string + "$$é$");
    }

    let bases = Alphabet::new('$', Some("ACGT")).unwrap();
    let error = |string, offset, character, reason| {
        Err(Error::Character { string, offset, character, reason })
    };
    assert_eq!(bases.encode(&["A", "C$"]), error(1, 1, '$', "is the marker"));
    assert_eq!(
        bases.decode("A$é", &mut Decoder::new()),
        error(0, 2, 'é', "is not in the alphabet")
    );
    assert_eq!(Alphabet::new('$', Some("$A$")), Err(Error::RepeatedCharacter { character: '$' }));
    assert_eq!(Alphabet::dna('$').encode(&["ACgtRn", "ttNA"]).unwrap(), "NAN$AC$TGNTT");
    assert_eq!(Alphabet::dna('$').encode(&["A-"]), error(0, 1, '-', "is not in the alphabet"));
    let mut column = "A$a".to_owned();
    let refused = bases.decode_in_place(&mut column, &mut Decoder::new());
    assert_eq!(
        (refused.map(|()| String::new()), &*column),
        (error(0, 2, 'a', "is not in the alphabet"), "A$a")
    );
}

proptest! {
    #[test]
    fn a_marker_may_sort_anywhere(strings in vec("[ ab]{0,6}", 1..5), order in "\\$ ab| \\$ab|b \\$a|ba \\$") {
        let mut rows = Vec::new();
        for (number, string) in strings.iter().enumerate() {
            let key = |c| (order.find(c), if c == '$' { number } else { 0 }, c);
            rows.extend(naive::rotations(&string.chars().chain(['$']).map(key).collect::<Vec<_>>()));
        }
        rows.sort();
        let mut column: String = rows.iter().map(|row| row[row.len() - 1].2).collect();
        let alphabet = match &*order {
            " $ab" => Alphabet::by_code_point('$'),
            _ => Alphabet::new('$', Some(&order))?,
        };
        prop_assert_eq!(&alphabet.encode(&strings)?, &column);
        prop_assert_eq!(alphabet.decode(&column, &mut Decoder::new())?, strings.join("$") + "$");
        alphabet.decode_in_place(&mut column, &mut Decoder::new())?;
        prop_assert_eq!(column, strings.join("$") + "$");
    }

    #[test]
    fn a_cyclic_text_may_hold_the_marker(text in "[ $aé]{0,12}") {
        let (column, index) = naive::encode_cyclic(&text.chars().collect::<Vec<_>>());
        let (column, alphabet) = (String::from_iter(column), Alphabet::new('$', None)?);
        prop_assert_eq!(alphabet.encode_cyclic(&text)?, (column.clone(), index));
        prop_assert_eq!(alphabet.decode_cyclic(&column, index, &mut Decoder::new())?, text);
    }
}

/// Long enough for the decoder to choose each kind of rows by itself.
#[test]
fn long_bytes_of_every_kind() {
    let genome = noise().map(|x| if x % 999 == 0 { b'N' } else { b"ACGT"[x as usize % 4] });
    let words = noise().map(|x| (x % 23 * (x / 23 % 2)) as u8);
    let copies = noise().map(|x| x as u8).take(1000).collect::<Vec<_>>().repeat(4200);
    for text in [genome.take(4_200_000).collect(), words.take(17_000_000).collect(), copies] {
        let (mut data, index) = bwt::encode(&text).unwrap();
        let mut decoder = Decoder::new().threads(NonZeroUsize::new(2).unwrap());
        decoder.decode_in_place(&mut data, Form::Indexed(index)).unwrap();
        assert!(data == text);
    }
}
