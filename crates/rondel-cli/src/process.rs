//! Settings for the whole process on Linux: huge pages, and errors in place of fatal signals.
#![expect(unsafe_code, reason = "an allocator; see `docs/benchmarks.md` for the gain")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// Makes `ulimit -f` fail a write, as a full disk does, and not kill the process.
pub fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Gives small blocks huge pages too, by cutting them from a large one. That one is never
/// given back, so this suits a short job whose time would otherwise go on page faults.
#[cfg(target_env = "gnu")]
pub fn prepare_heap() {
    const HEAP: libc::c_int = 8 << 20;
    // SAFETY: the settings change no live block, and this one is freed once and never used.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * HEAP);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * HEAP);
        let block = libc::malloc(HEAP as usize);
        ask_for_huge_pages(block.cast(), HEAP as usize);
        libc::free(block);
    }
}

/// The system's allocator. It asks for huge pages under large blocks, which saves a fault
/// every 4 kB, and reports a lack of memory with status 1 instead of aborting.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every call goes to `System` unchanged, and `checked` returns the block it is given.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps this method's contract.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps this method's contract.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps this method's contract, and the block is `System`'s.
        checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps this method's contract, and the block is `System`'s.
        unsafe { System.dealloc(block, layout) }
    }
}

fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        // Standard error has no buffer, so this allocates nothing.
        let _ =
            writeln!(std::io::stderr(), "error: out of memory: could not allocate {size} bytes");
        // SAFETY: ending the process at once is always sound.
        unsafe { libc::_exit(1) }
    }
    if size >= 4 << 20 {
        ask_for_huge_pages(block, size);
    }
    block
}

fn ask_for_huge_pages(block: *mut u8, size: usize) {
    let before = block.addr() % 4096;
    // SAFETY: this advice changes no contents, and failing to take it is harmless.
    unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
}
