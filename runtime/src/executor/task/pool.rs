//! Recycles the memory of small tasks, which saves about half the cost of a spawn.
//!
//! Every block comes from the global allocator with its class's layout, so any thread can free it
//! or put it in its own runtime's pool.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use crate::executor::context;

/// Class `n` holds blocks of `n * WORD` bytes.
const WORD: usize = 8;
const CLASSES: usize = 64;
/// The most that one runtime keeps.
const KEPT_BYTES: usize = 1 << 20;

/// A free block, which starts with the next one of its class.
type Link = Option<NonNull<u8>>;

pub(in crate::executor) struct Pool {
    free: [Cell<Link>; CLASSES],
    bytes: Cell<usize>,
}

/// The class of blocks with exactly this layout, if there is one.
#[inline(always)]
fn class_of(layout: Layout) -> Option<usize> {
    let class = layout.size() / WORD;
    (layout.align() == WORD && class < CLASSES).then_some(class)
}

impl Pool {
    pub(in crate::executor) fn new() -> Self {
        Self { free: [const { Cell::new(None) }; CLASSES], bytes: Cell::new(0) }
    }

    #[inline(always)]
    fn pop(&self, class: usize) -> Link {
        let block = self.free[class].get()?;
        // SAFETY: `free` wrote a link at the start of the block.
        self.free[class].set(unsafe { block.cast::<Link>().read() });
        self.bytes.set(self.bytes.get() - class * WORD);
        Some(block)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for class in 0..CLASSES {
            if self.bytes.get() == 0 {
                break;
            }
            while let Some(block) = self.pop(class) {
                // SAFETY: the block was allocated with this layout, which is therefore valid.
                unsafe {
                    alloc::dealloc(
                        block.as_ptr(),
                        Layout::from_size_align_unchecked(class * WORD, WORD),
                    )
                };
            }
        }
    }
}

/// A block for a type with this layout, whose size is not zero.
#[inline(always)]
pub(super) fn allocate(pool: Option<&Pool>, layout: Layout) -> NonNull<u8> {
    assert!(layout.size() > 0 && layout.size().is_multiple_of(layout.align()));
    let recycled = pool.zip(class_of(layout)).and_then(|(pool, class)| pool.pop(class));
    // SAFETY: the size is not zero.
    let block = recycled.or_else(|| NonNull::new(unsafe { alloc::alloc(layout) }));
    block.unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

/// # Safety
///
/// `block` came from [`allocate`] with `layout`, and is not used again.
#[inline(always)]
pub(super) unsafe fn free(block: NonNull<u8>, layout: Layout) {
    context::with(|scheduler| {
        match scheduler.map(|scheduler| &scheduler.pool).zip(class_of(layout)) {
            Some((pool, class)) if pool.bytes.get() < KEPT_BYTES => {
                // SAFETY: the block is ours, and is large and aligned enough for a link.
                unsafe { block.cast::<Link>().write(pool.free[class].replace(Some(block))) };
                pool.bytes.set(pool.bytes.get() + layout.size());
            }
            // SAFETY: it came from the global allocator with this layout.
            _ => unsafe { alloc::dealloc(block.as_ptr(), layout) },
        }
    });
}
