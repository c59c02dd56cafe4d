//! Gives every large block huge pages, so that rivals get what Rondel asks for itself.

use std::alloc::{GlobalAlloc, Layout, System};

const HUGE_PAGE: usize = 2 << 20;

struct Huge;

#[global_allocator]
static ALLOCATOR: Huge = Huge;

fn widened(layout: Layout) -> Layout {
    let huge = layout.align_to(HUGE_PAGE).map(|layout| layout.pad_to_align());
    huge.ok().filter(|_| layout.size() >= HUGE_PAGE / 4).unwrap_or(layout)
}

// SAFETY: `System` frees each block with the layout it was allocated with, which covers the caller's.
unsafe impl GlobalAlloc for Huge {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let layout = widened(layout);
        // SAFETY: the size is not 0, and the advice changes no contents.
        unsafe {
            let block = System.alloc(layout);
            if layout.align() == HUGE_PAGE {
                libc::madvise(block.cast(), layout.size(), libc::MADV_HUGEPAGE);
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` got the block from `System` with this layout.
        unsafe { System.dealloc(block, widened(layout)) }
    }
}
