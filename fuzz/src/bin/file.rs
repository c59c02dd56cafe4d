//! BWT files. Whatever opens is what encoding its text would have written.
#![no_main]

use rondel::bwt::{self, Form, Symbol};
use rondel_fuzz::input::container::{Header, Width};

fn check<S: Symbol + bytemuck::Pod>(header: Header, rest: &[u8]) {
    let Ok(column) = header.column::<S>(rest, 0) else { return };
    let index = header.index as usize;
    let form = if header.cyclic { Form::Cyclic(index) } else { Form::Indexed(index) };
    let Ok(text) = bwt::decode(&column, form) else { return };
    let again = if header.cyclic { bwt::encode_cyclic(&text) } else { bwt::encode(&text) }.unwrap();
    assert!(again.0 == column && (again.1 == index || header.cyclic && again.1 < index));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut rest = bytes;
    let Ok(header) = Header::read(&mut rest) else { return };
    assert_eq!(header.bytes(), bytes[..32]);
    match header.width {
        Width::U8 => check::<u8>(header, rest),
        Width::U16 => check::<u16>(header, rest),
        Width::U32 => check::<u32>(header, rest),
    }
});
