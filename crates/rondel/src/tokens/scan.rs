//! Finds documents by the token that parts them.
//!
//! Plainly, compare each token with it. But it is rare, so a whole block is compared at once, which
//! the compiler turns into a few vector instructions, and only a block that has it is looked into.

use crate::cpu;
use crate::memory::{self, Exhausted};

/// The tokens in a block.
const BLOCK: usize = 64;

/// Appends `first + i` for each token `i` of `bytes` that is stored as `wanted`.
pub fn find(
    bytes: &[u8],
    wanted: &[u8],
    first: u64,
    found: &mut Vec<u64>,
) -> Result<(), Exhausted> {
    match wanted.len() {
        1 => find_as::<u8, 1>(bytes, wanted, first, found),
        2 => find_as::<u16, 2>(bytes, wanted, first, found),
        4 => find_as::<u32, 4>(bytes, wanted, first, found),
        _ => find_as::<u64, 8>(bytes, wanted, first, found),
    }
}

/// A `T` has `N` bytes. They need not be aligned.
fn find_as<T: bytemuck::Pod + Eq, const N: usize>(
    bytes: &[u8],
    wanted: &[u8],
    first: u64,
    found: &mut Vec<u64>,
) -> Result<(), Exhausted> {
    let wanted: T = bytemuck::pod_read_unaligned(wanted);
    let is_wanted = |token: &[u8; N]| bytemuck::pod_read_unaligned::<T>(token) == wanted;
    let (blocks, rest) = bytes.as_chunks::<N>().0.as_chunks::<BLOCK>();
    cpu::with_wide_vectors(
        #[inline(always)]
        || {
            for (block, start) in blocks.iter().zip((first..).step_by(BLOCK)) {
                if block.iter().fold(false, |any, token| any | is_wanted(token)) {
                    let flags = std::array::from_fn(|at| is_wanted(&block[at]).into());
                    memory::grow(found, BLOCK)?;
                    found.extend(cpu::ones(cpu::matches(&flags, 1)).map(|at| start + at as u64));
                }
            }
            Ok(())
        },
    )?;
    let places = (first + (BLOCK * blocks.len()) as u64..).zip(rest);
    found.extend(places.filter(|(_, token)| is_wanted(token)).map(|(place, _)| place));
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn blocks_find_what_single_tokens_do(
            bytes in prop::collection::vec(prop_oneof![7 => Just(0u8), 1 => Just(1)], 1..3000),
            size in prop::sample::select(&[1, 2, 4, 8][..]),
            portable: bool,
        ) {
            cpu::PORTABLE.set(portable);
            let (bytes, wanted, mut found) = (&bytes[1..], &1u64.to_le_bytes()[..size], Vec::new());
            find(bytes, wanted, 5, &mut found)?;
            let places = (5..).zip(bytes.chunks_exact(size)).filter(|&(_, token)| token == wanted);
            prop_assert_eq!(found, places.map(|(place, _)| place).collect::<Vec<_>>());
        }
    }
}
