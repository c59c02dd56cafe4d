//! The places where walks begin and end: *roots*, where strings end, and *cuts*.
//!
//! Multiplying by an odd number permutes the numbers below a power of two. The cuts are the places
//! whose product is small, and that product is the cut's number. So telling a cut takes one
//! multiplication and no table, and the inverse multiplier lists the cuts. That one is the golden
//! ratio of the power, which spreads them evenly over any range of rows.
//!
//! Products have 32 bits, which vector instructions can make. Beyond that the pattern repeats, in
//! *windows* of 2³² places, which are numbered so that the first root's is 0.

use std::num::NonZeroUsize;
use std::ops::Range;

use super::place::Place;

/// A cut's number. Cut 0 would be the first root, and a root is never called a cut.
pub type Cut = NonZeroUsize;

/// What a walk reads as it steps onto a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// A marker, which is no part of a string.
    Marker,
    /// The first symbol of a text that has no marker.
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Stops {
    /// The roots are the `root_span` places from `first_root` on.
    pub first_root: Place,
    pub root_span: u64,
    pub ending: Ending,
    /// Products are shifted up by this, so that wrapping at 2³² takes their remainder.
    shift: u32,
    pub multiplier: u32,
    inverse: u32,
    /// Above the shifted product of every cut.
    pub limit: u32,
    windows: u64,
}

impl Stops {
    /// Cuts about one in `stride`, or else none, of the places below `places`.
    pub fn new(
        roots: Range<Place>,
        ending: Ending,
        Place(places): Place,
        stride: Option<u32>,
    ) -> Self {
        let shift = (places.max(2) - 1).leading_zeros().saturating_sub(32);
        let inverse = 0x9e37_79b9 >> shift | 1;
        // Newton's method. An odd number is its own inverse to 3 bits, and each round doubles them.
        let refine = |x: u32, _| x.wrapping_mul(2u32.wrapping_sub(x.wrapping_mul(inverse)));
        let multiplier = (0..4).fold(inverse, refine) << shift;
        debug_assert_eq!(multiplier.wrapping_mul(inverse), 1 << shift);
        let limit = stride.map_or(0, |stride| (u32::MAX >> shift) / stride.max(2) + 1) << shift;
        let (first_root, root_span) = (roots.start, roots.end.0 - roots.start.0);
        Self {
            first_root,
            root_span,
            ending,
            shift,
            multiplier,
            inverse,
            limit,
            windows: places.div_ceil(1 << 32).next_power_of_two(),
        }
    }

    #[inline(always)]
    fn product(&self, place: Place) -> u32 {
        (place.0.wrapping_sub(self.first_root.0) as u32).wrapping_mul(self.multiplier)
    }

    #[inline(always)]
    pub fn is_cut(&self, place: Place) -> bool {
        self.product(place) < self.limit
    }

    #[inline(always)]
    pub fn is_root(&self, place: Place) -> bool {
        place.0.wrapping_sub(self.first_root.0) < self.root_span
    }

    #[inline(always)]
    pub fn has(&self, place: Place) -> bool {
        self.is_cut(place) || self.is_root(place)
    }

    /// Whether every stop is a cut, as it is if the only root is cut 0.
    pub fn are_cuts(&self) -> bool {
        self.root_span == 1 && self.limit > 0
    }

    /// The cut at a stop, or `None` at a root.
    pub fn cut_at(&self, place: Place) -> Option<Cut> {
        debug_assert!(self.has(place));
        let earlier = (place.0 >> 32 ^ self.first_root.0 >> 32) as usize * self.in_window();
        let number = earlier + (self.product(place) >> self.shift) as usize;
        Cut::new(number).filter(|_| !self.is_root(place))
    }

    fn in_window(&self) -> usize {
        (self.limit >> self.shift) as usize
    }

    /// Above the number of every cut.
    pub fn cuts(&self) -> usize {
        self.windows as usize * self.in_window()
    }

    /// The place of a cut, whether or not there is a row there.
    pub fn place(&self, cut: usize) -> Place {
        let (window, cut) = if cut < self.in_window() {
            (0, cut)
        } else {
            (cut / self.in_window(), cut % self.in_window())
        };
        let low = (cut as u32).wrapping_mul(self.inverse).wrapping_add(self.first_root.0 as u32);
        Place(
            (window as u64 ^ self.first_root.0 >> 32) << 32
                | u64::from(low & u32::MAX >> self.shift),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn cuts_and_their_numbers_match(bits in 1..50u32, size: u64, root: u64, stride in 2..100_000u32, cut: usize) {
            let places = 1 + size % (1 << bits);
            let stops = Stops::new(Place(root % places)..Place(root % places + 1), Ending::Marker, Place(places), Some(stride));
            let cut = cut % stops.cuts();
            prop_assert_eq!(stops.place(0), Place(root % places));
            prop_assert!(stops.is_cut(stops.place(cut)));
            prop_assert_eq!(stops.cut_at(stops.place(cut)), Cut::new(cut));
        }
    }
}
