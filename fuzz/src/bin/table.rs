//! Tables. The last byte chooses the flags.
#![no_main]

use rondel_fuzz::input::table::{self, Decimal, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&flags, bytes)) = bytes.split_last() else { return };
    let choice = |shift: u8| usize::from(flags >> shift & 3);
    let title = |shift| [None, None, Some("#2"), Some("a")][choice(shift)].map(String::from);
    let decimal = [None, Some(Decimal::Point), None, Some(Decimal::Comma)][choice(4)];
    let options =
        Options { column: title(0), name_column: title(2), decimal, keep_total: flags >= 128 };
    if let Ok(sources) = table::read(bytes, &options) {
        assert_eq!([sources.names.len(), sources.rows.len()], [sources.numbers.len(); 2]);
        assert!(!sources.rows.is_empty() && sources.rows.is_sorted_by(|a, b| a <= b));
        let _ = (sources.weights(), sources.periods());
    }
});
