//! Lines, sequences and readable columns. Every column that is made can be undone.
#![no_main]

use rondel::bwt::{Alphabet, Decoder};
use rondel_fuzz::input::strings;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for order in [None, Some("TGCAé")] {
        let (alphabet, decoder) = (Alphabet::new('$', order).unwrap(), &mut Decoder::new());
        let _ = strings::decode(bytes, &alphabet, '$', decoder);
        let lines = strings::encode_lines(bytes, &alphabet, '$');
        for column in [lines, strings::encode_sequences(bytes, &alphabet)].into_iter().flatten() {
            let file = format!("\u{feff}{column}\n");
            let decoded = strings::decode(file.as_bytes(), &alphabet, '$', decoder).unwrap();
            let decoded: Vec<&str> = decoded.split_terminator('\n').collect();
            assert_eq!(alphabet.encode(&decoded), Ok(column));
        }
    }
});
