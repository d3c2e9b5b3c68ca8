//! Shared ownership of a primitive's state, with no atomic instruction while it stays on a thread.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;

use super::Lock;
use crate::executor::context;
use crate::executor::pool::{self, Shape};

/// Like an `Arc`, but its count is under a [`Lock`], which can be biased, and its memory is
/// recycled like a task's.
pub(crate) struct Shared<T> {
    block: NonNull<Block<T>>,
    owns: PhantomData<T>,
}

struct Block<T> {
    handles: Lock<usize>,
    value: T,
}

impl<T> Block<T> {
    const SHAPE: Shape = Shape::of::<Self>();
}

// SAFETY: as for `Arc`: any handle can lend the value out, or be the one that drops it.
unsafe impl<T: Send + Sync> Send for Shared<T> {}
// SAFETY: likewise, since a reference can be cloned into a handle.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T: RefUnwindSafe> UnwindSafe for Shared<T> {}

impl<T> Unpin for Shared<T> {}

impl<T> Shared<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self {
        Self::new_with(|| value)
    }

    /// Builds the value in place, which saves a short-lived primitive a third of its cost.
    #[inline(always)]
    pub(crate) fn new_with(make: impl FnOnce() -> T) -> Self {
        Self::allocate(Lock::new, make)
    }

    /// For a value that hardly ever leaves the calling thread, as [`Lock::biased`] is.
    #[inline(always)]
    pub(crate) fn biased(make: impl FnOnce() -> T) -> Self {
        Self::allocate(Lock::biased, make)
    }

    #[inline(always)]
    fn allocate(lock: impl FnOnce(usize) -> Lock<usize>, make: impl FnOnce() -> T) -> Self {
        let block = context::with(|scheduler| {
            pool::allocate(scheduler.map(|scheduler| &scheduler.pool), Block::<T>::SHAPE)
        });
        let block = block.cast::<Block<T>>();
        // SAFETY: the memory has the block's layout.
        unsafe { block.write(Block { handles: lock(1), value: make() }) };
        Self { block, owns: PhantomData }
    }

    /// The value, if this was the last handle.
    pub(crate) fn into_inner(this: Self) -> Option<T> {
        let this = ManuallyDrop::new(this);
        // SAFETY: no other handle is left, this one is not used again, and the value is read once.
        this.release().then(|| unsafe { this.free(|value| value.read()) })
    }

    #[inline(always)]
    fn block(&self) -> &Block<T> {
        // SAFETY: the block lives until the last handle has been released.
        unsafe { self.block.as_ref() }
    }

    /// Stops counting this handle, and says whether it was the last. The lock orders every other
    /// handle's use of the value before that.
    #[inline(always)]
    fn release(&self) -> bool {
        let mut handles = self.block().handles.lock();
        *handles -= 1;
        *handles == 0
    }

    /// # Safety
    ///
    /// The last handle has been released, and `finish` moves the value out or drops it.
    #[inline(always)]
    unsafe fn free<R>(&self, finish: impl FnOnce(*mut T) -> R) -> R {
        struct Memory<T>(NonNull<Block<T>>);

        impl<T> Drop for Memory<T> {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: `new` allocated it, and the value is gone, also if dropping it panicked.
                unsafe {
                    (&raw mut (*self.0.as_ptr()).handles).drop_in_place();
                    pool::free(self.0.cast(), Block::<T>::SHAPE);
                }
            }
        }

        let memory = Memory(self.block);
        // SAFETY: the block is still allocated.
        finish(unsafe { &raw mut (*memory.0.as_ptr()).value })
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.block().value
    }
}

impl<T> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        let mut handles = self.block().handles.lock();
        *handles = handles.checked_add(1).expect("too many handles were forgotten");
        Self { block: self.block, owns: PhantomData }
    }
}

impl<T> Drop for Shared<T> {
    #[inline]
    fn drop(&mut self) {
        if self.release() {
            // SAFETY: no other handle is left, and the value is dropped once.
            unsafe { self.free(|value| value.drop_in_place()) }
        }
    }
}
