//! Each vector kernel against its portable twin, on every row of any column.

use bytemuck::Zeroable;
use proptest::collection::vec;
use proptest::prelude::*;

use super::lines::Lines;
use super::packed::{Codes, Packed};
use super::runs::{Census, Runs};
use super::*;
use crate::cpu;
use crate::memory::{Buffer, Exhausted};

fn check<R: Rows<Symbol = u8>>(rows: R, column: &[u8]) {
    // The byte 0 is the marker.
    let markers = column.iter().filter(|&&byte| byte == 0).count() as u64;
    let stops =
        Stops::new(Place(0)..rows.place(Row(markers)), Ending::Marker, rows.places(), Some(9));
    let places = (0..column.len() as u64).map(|row| rows.place(Row(row)));
    assert!(places.clone().map(|place| rows.step(place).symbol).eq(column.iter().copied()));

    for landings in Vec::from_iter(places.map(|place| rows.step(place).landing)).chunks(GROUP) {
        let mut group = Group { len: landings.len(), words: [1; GROUP], ..Group::zeroed() };
        group.landings[..landings.len()].copy_from_slice(landings);
        let moved = rows.advance(&stops, &mut group);
        rows.finish(&mut group);
        assert_eq!(moved, if cpu::has_avx2() { landings.len() / 4 * 4 } else { 0 });
        for (lane, place) in landings[..moved].iter().map(|&it| rows.settle(it)).enumerate() {
            let Step { landing, symbol } = rows.step(place);
            let code = rows.code(symbol).filter(|_| !stops.has(place));
            assert_eq!((group.left >> lane & 1 == 1, group.places[lane]), (code.is_none(), place));
            if let Some(code) = code.filter(|_| symbol != 0) {
                assert_eq!(
                    (group.landings[lane], group.words[lane]),
                    (landing, 1 << R::BITS | code)
                );
            }
        }
    }
}

proptest! {
    #[test]
    fn kernels_step_as_their_twins_do(runs in vec((prop_oneof![6 => 0..6u8, 1 => any::<u8>()], 1..5usize), 1..200)) {
        let column: Vec<u8> = runs.iter().flat_map(|&(byte, len)| vec![byte; len]).collect();
        let (rows, order) = (column.len(), buckets::order(None));

        let read = &|first: usize, out: &mut [u8]| {
            out.copy_from_slice(&column[first..][..out.len()]);
            Ok::<(), Exhausted>(())
        };
        let (source, room) = (lines::Source { rows, removed: None, read }, &mut Buffer::default());
        check(Lines::new(&source, &order, rows, room, 1)?.unwrap().rows(), &column);

        let write = &|_, writer: &mut packed::Writer| {
            writer.bytes(&column);
            Ok::<(), Exhausted>(())
        };
        let codes = Codes { common: [1, 2, 3, 4], marker: Some(0) };
        check(Packed::new(&packed::Source { rows, share: rows, write }, codes, &order, 1)?.rows(), &column);

        let mut census = Census::new(1);
        runs.iter().for_each(|&(byte, len)| census.add(byte, len as u64));
        let visit = |add: &mut dyn FnMut(u8, u64)| {
            runs.iter().for_each(|&(byte, len)| add(byte, len as u64));
            Ok::<(), Exhausted>(())
        };
        check(Runs::new(&census, &order, visit)?.rows(), &column);
    }
}
