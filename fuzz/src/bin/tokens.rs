//! A file of tokens and its companion. Its documents cover it, and are packed without loss.
#![no_main]

use std::io;
use std::path::Path;

use rondel::pack::{Long, Method, Packing};
use rondel::tokens::{Dtype, File, Separator};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[kind, cut], bytes)) = bytes.split_first_chunk() else { return };
    let (companion, tokens) = bytes.split_at(bytes.len().min(cut.into()));
    let names = [["a.bin", "a.idx"], ["a.ds", "a.ds.index"], ["a.npy", "a.csv.gz"], ["a", ""]];
    let [name, beside] = names[usize::from(kind & 3)].map(Path::new);
    let load = |path: &Path| match path {
        _ if path == name => Ok(tokens),
        _ if path == beside => Ok(companion),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    let dtype = Dtype::parse(["", "u8", "u16", ">i4"][usize::from(kind >> 2 & 3)]);
    let separator = [None, Some(Separator::Eos(0)), Some(Separator::Bos(0)), None];
    let Ok(file) = File::open(name, dtype, load) else { return };
    let Ok(ends) = file.ends(separator[usize::from(kind >> 4 & 3)], load, |_| {}) else { return };
    let lengths = ends.iter().zip([0].iter().chain(&ends)).map(|(end, start)| end - start);
    let packing = Packing::new(lengths, 5, Method::BestFit(Long::Split)).unwrap();
    assert_eq!(packing.tokens(), file.tokens());
});
