//! BWT files. Whatever opens is written back as it was, and its text encodes to the same column.
#![no_main]

use rondel::bwt::Decoder;
use rondel::bwt::file::File;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = File::read(bytes, 0) else { return };
    let (mut written, cyclic) = (Vec::new(), bytes[9] == 1);
    file.write(&mut written).unwrap();
    assert_eq!(written, bytes);
    let Ok(text) = file.decode(&mut Decoder::new()) else { return };
    assert_eq!(File::encode(text, cyclic).unwrap().column().0.bytes(), &bytes[32..]);
});
