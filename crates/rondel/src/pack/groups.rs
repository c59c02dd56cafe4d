//! Best fit from the histogram of lengths alone.
//!
//! Plainly, each piece looks for its row. But once the tightest row has taken a piece, it is
//! tighter still, so it takes all of that length that it can before the next row gets any. And rows
//! that have taken the same lengths are neighbours with the same room: a *group*. So one step gives
//! each row of the tightest group `⌊room / length⌋` pieces, and is recorded as a *layer*. Where the
//! pieces run out, a group splits in three. Here 7 pieces of length 2 meet 4 rows with room for 6:
//!
//! ```text
//! row 0   # # # # a a b b c c     a layer of 2 rows, with 3 pieces each
//! row 1   # # # # d d e e f f
//! row 2   # # # # g g . . . .     a layer of 1 row, with 1 piece
//! row 3   # # # # . . . . . .     untouched
//! ```
//!
//! Only the last step for a length splits a group, so `d` lengths make at most `2d` groups. Any
//! other step at least halves its group's room, so there are O(d log L) layers for rows of `L`.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tables::Class;

/// Neighbouring rows that each took `each` pieces of one length. Pieces are numbered as sorted.
#[derive(Clone, Copy, Debug)]
struct Layer {
    first_row: u64,
    first_piece: u64,
    each: u64,
    length: u64,
    /// The layer that these rows took before.
    below: Option<usize>,
}

/// Neighbouring rows with the same layers, of which `top` is the latest.
#[derive(Clone, Debug)]
struct Group {
    rows: Range<u64>,
    top: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Groups {
    /// In the order of their pieces.
    layers: Vec<Layer>,
    /// In the order of their rows, which they cover.
    groups: Vec<Group>,
}

impl Groups {
    /// Each class's length must be above 0, below `length`, and below that of the class before.
    pub fn new(classes: &[Class], length: u64) -> Self {
        // The groups by their room and their first row, which is how best fit ranks them. The rows
        // that are not yet open are a group too: the roomiest, so it is used when no other will do.
        let mut by_room = BTreeMap::from([((length, 0), Group { rows: 0..u64::MAX, top: None })]);
        let (mut layers, mut placed) = (Vec::new(), 0);
        for class in classes {
            while placed < class.end {
                let tightest = by_room.range((class.length, 0)..).next();
                let (&key @ (room, _), _) = tightest.expect("a new row holds any piece");
                let Group { rows, top: below } = by_room.remove(&key).expect("it was just found");

                // Fill as many rows as there are pieces for, or else give the first what is left.
                let each = (room / class.length).min(class.end - placed);
                let taken = (rows.end - rows.start).min((class.end - placed) / each);
                let (first_row, middle) = (rows.start, rows.start + taken);
                let filled = Group { rows: first_row..middle, top: Some(layers.len()) };
                by_room.insert((room - each * class.length, first_row), filled);
                if middle < rows.end {
                    by_room.insert((room, middle), Group { rows: middle..rows.end, top: below });
                }
                layers.push(Layer {
                    first_row,
                    first_piece: placed,
                    each,
                    length: class.length,
                    below,
                });
                placed += each * taken;
            }
        }
        let mut groups: Vec<_> =
            by_room.into_values().filter(|group| group.top.is_some()).collect();
        groups.sort_unstable_by_key(|group| group.rows.start);
        debug_assert!(groups.windows(2).all(|pair| pair[0].rows.end == pair[1].rows.start));
        Self { layers, groups }
    }

    pub fn rows(&self) -> u64 {
        self.groups.last().map_or(0, |group| group.rows.end)
    }

    /// The number and the length of each piece in a row, from the last to the first.
    pub fn pieces(&self, row: u64) -> impl Iterator<Item = (u64, u64)> {
        let group = &self.groups[self.groups.partition_point(|group| group.rows.end <= row)];
        let layers = std::iter::successors(group.top, |&layer| self.layers[layer].below);
        layers.map(|layer| self.layers[layer]).flat_map(move |layer| {
            let first = layer.first_piece + (row - layer.first_row) * layer.each;
            (first..first + layer.each).rev().map(move |piece| (piece, layer.length))
        })
    }

    pub fn row_of(&self, piece: u64) -> u64 {
        let layer = self.layers[self.layers.partition_point(|it| it.first_piece <= piece) - 1];
        layer.first_row + (piece - layer.first_piece) / layer.each
    }
}
