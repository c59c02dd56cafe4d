//! Indexes of every format. One that is read to its end adds up, with a table and without.
#![no_main]

use rondel::bwt::Index;
use rondel::bwt::index::{Error, Region};

fn lines(index: &Index) -> Result<Vec<u8>, Error> {
    let (mut strings, mut lines) = (index.strings(&[0..index.len()])?, Vec::new());
    while let Some(piece) = strings.next_piece()? {
        lines.extend(piece.bases.iter().chain(piece.last.then_some(&b'\n')));
    }
    Ok(lines)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(index) = Index::read(bytes) else { return };
    let _ = index.runs();
    // A few bytes can rightly hold billions of symbols.
    if index.symbols() > 100_000 {
        return;
    }
    let fresh = || Index::read(bytes).unwrap();
    let (last, untabled) = (fresh().get(index.len().wrapping_sub(1)), lines(&fresh().memory(0)));
    let _ = fresh().forward_strings(&[0..index.len()]);
    let _ = fresh().memory(0).fetch(Region::new(0, 1..9), None);
    let Ok(all) = lines(&index) else { return };
    assert_eq!((all.len() as u64, untabled.as_ref()), (index.symbols(), Ok(&all)));
    for letter in *b"ACGTN" {
        let found = all.iter().filter(|&&base| base == letter).count();
        assert_eq!(found as u64, index.count(letter.into()));
    }
    assert_eq!(last.as_deref().ok(), all.rsplit(|&byte| byte == b'\n').nth(1));
});
