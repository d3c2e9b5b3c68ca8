//! Recycles the memory of tasks and primitives, which saves about half the cost of a spawn.
//!
//! Every block comes from the global allocator with its class's layout, so any thread can free it
//! or put it in its own runtime's pool.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use super::context;

/// The alignment of every block, and the step between the sizes of the small classes.
const WORD: usize = 8;
const SMALL_CLASSES: usize = 64;
/// The step between the sizes of the other classes, which reach 8 KiB.
const LARGE_STEP: usize = 256;
const CLASSES: usize = SMALL_CLASSES + 33;
/// The most that one runtime keeps.
const KEPT_BYTES: usize = 1 << 20;

/// A free block, which starts with the next one of its class.
type Link = Option<NonNull<u8>>;

/// A size of block.
#[derive(Clone, Copy)]
struct Class(usize);

impl Class {
    /// The smallest class whose blocks can hold `layout`.
    #[inline(always)]
    fn of(layout: Layout) -> Option<Self> {
        let class = match layout.size().div_ceil(WORD) {
            words @ ..SMALL_CLASSES => words.max(1),
            _ => SMALL_CLASSES + layout.size().div_ceil(LARGE_STEP),
        };
        (layout.align() <= WORD && class < CLASSES).then_some(Self(class))
    }

    #[inline(always)]
    fn layout(self) -> Layout {
        let size =
            self.0.checked_sub(SMALL_CLASSES).map_or(self.0 * WORD, |steps| steps * LARGE_STEP);
        // SAFETY: the alignment is a power of two, and the size at most 8 KiB.
        unsafe { Layout::from_size_align_unchecked(size, WORD) }
    }
}

pub(crate) struct Pool {
    free: [Cell<Link>; CLASSES],
    bytes: Cell<usize>,
}

impl Pool {
    pub(super) fn new() -> Self {
        Self { free: [const { Cell::new(None) }; CLASSES], bytes: Cell::new(0) }
    }

    /// A pool that is full of other sizes would never keep this one, so it starts again.
    #[inline(always)]
    fn take(&self, class: Class) -> Link {
        let block = self.pop(class);
        if block.is_none() && self.bytes.get() >= KEPT_BYTES {
            self.clear();
        }
        block
    }

    #[inline(always)]
    fn pop(&self, class: Class) -> Link {
        let block = self.free[class.0].get()?;
        // SAFETY: `free` wrote a link at the start of the block.
        self.free[class.0].set(unsafe { block.cast::<Link>().read() });
        self.bytes.set(self.bytes.get() - class.layout().size());
        Some(block)
    }

    #[cold]
    fn clear(&self) {
        for class in (0..CLASSES).map(Class).take_while(|_| self.bytes.get() > 0) {
            while let Some(block) = self.pop(class) {
                // SAFETY: the block was allocated with its class's layout.
                unsafe { alloc::dealloc(block.as_ptr(), class.layout()) };
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.clear();
    }
}

/// A layout that holds `layout` and that no pool keeps. It is for a block that no pool gave out,
/// which would pile up in one.
pub(super) const fn unpooled(layout: Layout) -> Layout {
    match layout.align_to(2 * WORD) {
        Ok(layout) => layout,
        Err(_) => layout,
    }
}

/// A block for a type with this layout, whose size is not zero.
#[inline(always)]
pub(crate) fn allocate(pool: Option<&Pool>, layout: Layout) -> NonNull<u8> {
    assert!(layout.size() > 0);
    let class = Class::of(layout);
    let layout = class.map_or(layout, Class::layout);
    let recycled = pool.zip(class).and_then(|(pool, class)| pool.take(class));
    // SAFETY: the size is not zero.
    let block = recycled.or_else(|| NonNull::new(unsafe { alloc::alloc(layout) }));
    block.unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

/// # Safety
///
/// `block` came from [`allocate`] with `layout`, and is not used again.
#[inline(always)]
pub(crate) unsafe fn free(block: NonNull<u8>, layout: Layout) {
    let class = Class::of(layout);
    let layout = class.map_or(layout, Class::layout);
    context::with(|scheduler| match scheduler.map(|scheduler| &scheduler.pool).zip(class) {
        Some((pool, class)) if pool.bytes.get() < KEPT_BYTES => {
            // SAFETY: the block is ours, and is large and aligned enough for a link.
            unsafe { block.cast::<Link>().write(pool.free[class.0].replace(Some(block))) };
            pool.bytes.set(pool.bytes.get() + layout.size());
        }
        // SAFETY: it came from the global allocator with this layout.
        _ => unsafe { alloc::dealloc(block.as_ptr(), layout) },
    });
}
