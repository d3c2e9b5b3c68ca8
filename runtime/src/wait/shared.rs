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
    handle: Handle,
    owns: PhantomData<T>,
}

/// One count of a [`Block`]. Its destructor does not name the value's type, so that, as with an
/// `Arc`, the value may hold references that end just before it does. A value whose
/// own destructor could read them may not:
///
/// ```compile_fail,E0597
/// struct Reads<'a>(&'a String);
/// impl Drop for Reads<'_> {
///     fn drop(&mut self) {}
/// }
/// let seen = chaski::sync::Mutex::new(None);
/// let name = String::new();
/// *seen.try_lock().unwrap() = Some(Reads(&name));
/// ```
struct Handle(NonNull<Header>);

#[repr(C)]
struct Block<T> {
    header: Header,
    value: T,
}

struct Header {
    handles: Lock<usize>,
    destroy: unsafe fn(NonNull<Header>),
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
        let header = Header { handles: lock(1), destroy: Block::<T>::destroy };
        // SAFETY: the memory has the block's shape.
        unsafe { block.cast().write(Block { header, value: make() }) };
        Self { handle: Handle(block.cast()), owns: PhantomData }
    }

    /// The value, if this was the last handle.
    pub(crate) fn into_inner(this: Self) -> Option<T> {
        let handle = ManuallyDrop::new(this.handle);
        // SAFETY: no other handle is left, this one is not used again, and the value is read once.
        handle.release().then(|| unsafe { Block::<T>::free(handle.0, |value| value.read()) })
    }
}

impl<T> Block<T> {
    const SHAPE: Shape = Shape::of::<Self>();

    /// # Safety
    ///
    /// `header` starts a `Block<T>` whose last handle has been released.
    unsafe fn destroy(header: NonNull<Header>) {
        // SAFETY: the caller's promise, and the value is dropped once.
        unsafe { Self::free(header, |value| value.drop_in_place()) }
    }

    /// # Safety
    ///
    /// As for [`destroy`](Self::destroy), and `finish` moves the value out or drops it.
    #[inline(always)]
    unsafe fn free<R>(header: NonNull<Header>, finish: impl FnOnce(*mut T) -> R) -> R {
        struct Memory<T>(NonNull<Block<T>>);

        impl<T> Drop for Memory<T> {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: `allocate` made it, and the value is gone, also if dropping it panicked.
                unsafe {
                    self.0.cast::<Header>().drop_in_place();
                    pool::free(self.0.cast(), Block::<T>::SHAPE);
                }
            }
        }

        let memory = Memory(header.cast::<Self>());
        // SAFETY: the block is still allocated.
        finish(unsafe { &raw mut (*memory.0.as_ptr()).value })
    }
}

impl Handle {
    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the block lives until the last handle has been released.
        unsafe { self.0.as_ref() }
    }

    /// Stops counting this handle, and says whether it was the last. The lock orders every other
    /// handle's use of the value before that.
    #[inline(always)]
    fn release(&self) -> bool {
        let mut handles = self.header().handles.lock();
        *handles -= 1;
        *handles == 0
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        if self.release() {
            // SAFETY: no other handle is left, and `destroy` was made for this block's type.
            unsafe { (self.header().destroy)(self.0) }
        }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the handle is of a `Block<T>`, and keeps it alive.
        unsafe { &self.handle.0.cast::<Block<T>>().as_ref().value }
    }
}

impl<T> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        let mut handles = self.handle.header().handles.lock();
        *handles = handles.checked_add(1).expect("too many handles were forgotten");
        Self { handle: Handle(self.handle.0), owns: PhantomData }
    }
}
