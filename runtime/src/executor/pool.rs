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

/// A kind of block, worked out at compile time. Its size is never zero.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    layout: Layout,
    /// `CLASSES` or more if no pool keeps such blocks.
    class: usize,
}

impl Shape {
    /// The smallest block that a pool keeps and that can hold a `T`, if there is one.
    pub(crate) const fn of<T>() -> Self {
        let class = match size_of::<T>().div_ceil(WORD) {
            0 => 1,
            words @ ..SMALL_CLASSES => words,
            _ => SMALL_CLASSES + size_of::<T>().div_ceil(LARGE_STEP),
        };
        if align_of::<T>() <= WORD && class < CLASSES {
            Self::of_class(class)
        } else {
            Self::unpooled::<T>()
        }
    }

    /// For a block that is made on another thread, and so would only pile up in a pool.
    pub(super) const fn unpooled<T>() -> Self {
        assert!(size_of::<T>() > 0);
        Self { layout: Layout::new::<T>(), class: CLASSES }
    }

    const fn of_class(class: usize) -> Self {
        let size = match class.checked_sub(SMALL_CLASSES) {
            Some(steps) => steps * LARGE_STEP,
            None => class * WORD,
        };
        let Ok(layout) = Layout::from_size_align(size, WORD) else { unreachable!() };
        Self { layout, class }
    }
}

pub(crate) struct Pool {
    free: [Cell<Link>; CLASSES],
    bytes: Cell<usize>,
    /// It keeps no more than its own runtime has allocated, or blocks that other threads keep
    /// sending here would pile up.
    limit: Cell<usize>,
}

impl Pool {
    pub(super) fn new() -> Self {
        Self {
            free: [const { Cell::new(None) }; CLASSES],
            bytes: Cell::new(0),
            limit: Cell::new(0),
        }
    }

    #[inline(always)]
    fn take(&self, shape: Shape) -> Link {
        let block = self.pop(shape);
        if block.is_none() && shape.class < CLASSES {
            self.limit.set(KEPT_BYTES.min(self.limit.get() + shape.layout.size()));
            // A pool that is full of other sizes would never keep this one, so it starts again.
            if self.bytes.get() >= KEPT_BYTES {
                self.clear();
            }
        }
        block
    }

    #[inline(always)]
    fn pop(&self, shape: Shape) -> Link {
        let first = self.free.get(shape.class)?;
        let block = first.get()?;
        // SAFETY: `free` wrote a link at the start of the block.
        first.set(unsafe { block.cast::<Link>().read() });
        self.bytes.set(self.bytes.get() - shape.layout.size());
        Some(block)
    }

    #[cold]
    fn clear(&self) {
        for shape in (1..CLASSES).map(Shape::of_class).take_while(|_| self.bytes.get() > 0) {
            while let Some(block) = self.pop(shape) {
                // SAFETY: the block was allocated with its class's layout.
                unsafe { alloc::dealloc(block.as_ptr(), shape.layout) };
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.clear();
    }
}

#[inline(always)]
pub(crate) fn allocate(pool: Option<&Pool>, shape: Shape) -> NonNull<u8> {
    let recycled = pool.and_then(|pool| pool.take(shape));
    // SAFETY: the size is not zero.
    let block = recycled.or_else(|| NonNull::new(unsafe { alloc::alloc(shape.layout) }));
    block.unwrap_or_else(|| alloc::handle_alloc_error(shape.layout))
}

/// # Safety
///
/// `block` came from [`allocate`] with `shape`, and is not used again.
#[inline(always)]
pub(crate) unsafe fn free(block: NonNull<u8>, shape: Shape) {
    context::with(|scheduler| match scheduler.map(|scheduler| &scheduler.pool) {
        Some(pool) if shape.class < CLASSES && pool.bytes.get() < pool.limit.get() => {
            // SAFETY: the block is ours, and is large and aligned enough for a link.
            unsafe { block.cast::<Link>().write(pool.free[shape.class].replace(Some(block))) };
            pool.bytes.set(pool.bytes.get() + shape.layout.size());
        }
        // SAFETY: it came from the global allocator with this layout.
        _ => unsafe { alloc::dealloc(block.as_ptr(), shape.layout) },
    });
}
