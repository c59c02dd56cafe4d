//! Lines, sequences and readable columns. Every column that is made can be undone.
#![no_main]

use std::io::Cursor;

use rondel::bwt::{Alphabet, Decoder};
use rondel_fuzz::input::Input;
use rondel_fuzz::input::strings::{self, Order};

fn input(bytes: impl Into<Vec<u8>>) -> Input {
    Input { bytes: Box::new(Cursor::new(bytes.into())), len: 0, file: None }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let listed = |order| Alphabet::new('$', order).unwrap();
    let alphabets =
        [listed(None), listed(Some("TG$CAé")), Alphabet::dna('$'), Alphabet::by_code_point('$')];
    for (number, alphabet) in alphabets.into_iter().enumerate() {
        let order = &Order { alphabet, marker: '$', given: number > 0 };
        let (decoder, notes) = (&mut Decoder::new(), &mut Vec::new());
        let _ = strings::decode(input(bytes), order, decoder, notes);
        let _ = strings::decode_cyclic(input(bytes), order, None, decoder);

        let lines = strings::encode_lines(input(bytes), order, notes);
        for column in [lines, strings::encode_sequences(input(bytes), order)].into_iter().flatten()
        {
            let file = input(format!("\u{feff}{column}\n"));
            let decoded = strings::decode(file, order, decoder, notes).unwrap();
            let decoded: Vec<&str> = decoded.split_terminator('$').collect();
            assert_eq!(order.alphabet.encode(&decoded), Ok(column));
        }
        if let Ok((column, index)) = strings::encode_cyclic(input(bytes), order) {
            let file = input(format!("\u{feff}{column}\n{index}\n"));
            let decoded = strings::decode_cyclic(file, order, None, decoder).unwrap();
            assert_eq!(order.alphabet.encode_cyclic(&decoded), Ok((column, index)));
        }
    }
});
