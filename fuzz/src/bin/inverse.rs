//! Any column in any form against the naive inverse, and any text through both directions.
#![no_main]

use rondel::bwt::{self, Form, Symbol};
use rondel::naive;

fn check<S: Symbol + std::fmt::Debug>(symbols: &[S], index: usize, repeats: usize) {
    let column = &symbols[..symbols.len().min(60)];
    let marked = column.get(index).map(|&marker| Form::Marked(marker));
    for form in [Form::Indexed(index), Form::Cyclic(index)].into_iter().chain(marked) {
        assert_eq!(bwt::decode(column, form).ok(), naive::decode(column, form));
    }

    // Long enough for the paths that a short column never takes.
    let text = symbols.repeat(repeats);
    let (indexed, cyclic) = (bwt::encode(&text).unwrap(), bwt::encode_cyclic(&text).unwrap());
    assert_eq!(bwt::decode(&indexed.0, Form::Indexed(indexed.1)).unwrap(), text);
    assert_eq!(bwt::decode(&cyclic.0, Form::Cyclic(cyclic.1)).unwrap(), text);
    if let Some(&marker) = text.last() {
        let column = bwt::encode_marked(&text, marker).unwrap();
        assert_eq!(bwt::decode(&column, Form::Marked(marker)).unwrap(), text);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [index, repeats, bytes @ ..] = bytes else { return };
    let (index, repeats) = (usize::from(index % 64), 1 + usize::from(*repeats) / 8);
    check(bytes, index, repeats);
    let sparse: Vec<u32> = bytes.iter().map(|&byte| u32::from(byte).pow(4)).collect();
    check(&sparse, index, repeats);
});
