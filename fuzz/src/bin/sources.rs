//! Tables, JSON, YAML and blend lines. The last two bytes choose the file's name and the flags.
#![no_main]

use rondel::number::Decimal;
use rondel_fuzz::input::sources::{self, Meaning, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((bytes, &flags)) = bytes.split_last_chunk() else { return };
    let choice = |field: u8| usize::from(u16::from_le_bytes(flags) >> (2 * field) & 3);
    let title = |field| [None, None, Some("#2"), Some("a")][choice(field)].map(String::from);
    let options = Options {
        column: title(0),
        name_column: title(1),
        key: title(2),
        decimal: [None, None, Some(Decimal::Point), Some(Decimal::Comma)][choice(3)],
        first_row: [None, None, Some(2), Some(3)][choice(4)],
        last_row: [None, None, Some(3), Some(4)][choice(5)],
        keep_total: choice(6) == 3,
        meaning: if choice(6) == 2 { Meaning::Size } else { Meaning::Weight },
        prefix: "",
    };
    let extension = ["", "json", "yaml", "jsonl"][choice(7)];
    if let Ok(sources) = sources::read(bytes, extension, &options) {
        let _ = (sources.weights(), sources.periods(), sources.wholes(Meaning::Size));
        let numbers = sources.numbers.len();
        assert!(numbers > 0 && numbers == sources.into_names().len());
    }
});
