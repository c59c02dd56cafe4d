//! Gets a list's memory from the system in one call, in half the time of a fault for each page.
#![allow(unsafe_code, reason = "the standard library has no such call")]

/// An empty list with room for `len` items, which are all about to be written.
pub fn list_for<T>(len: usize) -> Vec<T> {
    let items = Vec::<T>::with_capacity(len);
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let (start, bytes) = (items.as_ptr().cast::<u8>(), len * size_of::<T>());
        let whole_pages = bytes.saturating_sub(start.align_offset(PAGE)) / PAGE;
        let first = start.wrapping_add(start.align_offset(PAGE)).cast_mut().cast();
        // SAFETY: those pages are the list's own, and the call changes no byte. Where it fails, as
        // on an older kernel, they are faulted in as usual.
        unsafe { libc::madvise(first, whole_pages * PAGE, libc::MADV_POPULATE_WRITE) };
    }
    items
}
