//! `MemoryError` in place of the abort with which Rust answers a failed allocation.
//!
//! The engines for turns allocate freely, in proportion to their sources. So a call first asks
//! for as much as it can need, and gives that back untouched.

use std::hint::black_box;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// What a short name takes, with the allocator's share.
pub const NAME_BYTES: usize = 64;

/// Fails unless there is room for `items` of `each` bytes.
pub fn check(items: usize, each: usize) -> PyResult<()> {
    let (bytes, mut room) = (items.saturating_mul(each), Vec::<u8>::new());
    if bytes >= 1 << 16 && black_box(&mut room).try_reserve_exact(bytes).is_err() {
        return Err(PyMemoryError::new_err(format!(
            "out of memory: could not allocate {bytes} bytes"
        )));
    }
    black_box(room);
    Ok(())
}

/// Collects items, each of which may own `owned` bytes besides.
pub fn collect<T>(items: impl Iterator<Item = PyResult<T>>, owned: usize) -> PyResult<Vec<T>> {
    let mut all = Vec::new();
    for item in items {
        if all.len() == all.capacity() {
            check(all.len(), 2 * size_of::<T>() + owned)?;
        }
        all.push(item?);
    }
    Ok(all)
}

/// Makes room for `more` items.
pub fn grow<T>(items: &mut Vec<T>, more: usize) -> PyResult<()> {
    items.try_reserve(more).map_err(|_| PyMemoryError::new_err("out of memory"))
}
