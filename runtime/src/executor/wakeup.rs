//! Wakers: ours, which are a bare [`TaskId`], and a one-word way to store anybody's.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::task::{RawWaker, RawWakerVTable, Waker};

use super::id::TAG;
use super::{TaskId, context, registry, unwind};

// A `static`, so that its address identifies our wakers, also for `Waker::will_wake`.
static VTABLE: RawWakerVTable =
    RawWakerVTable::new(|word| RawWaker::new(word, &VTABLE), wake_word, wake_word, |_| {});

fn wake_word(word: *const ()) {
    TaskId::from_word(word.addr()).wake();
}

impl TaskId {
    #[inline(always)]
    pub(super) fn waker(self) -> ManuallyDrop<Waker> {
        // SAFETY: the data is never dereferenced and owns nothing, and the vtable's functions can
        // be called on any thread at any time.
        ManuallyDrop::new(unsafe {
            Waker::new(ptr::without_provenance(self.word().get()), &VTABLE)
        })
    }

    /// The task behind `waker`, if it is one of ours.
    #[inline(always)]
    pub(crate) fn of(waker: &Waker) -> Option<Self> {
        ptr::eq(waker.vtable(), &VTABLE).then(|| Self::from_word(waker.data().addr()))
    }

    #[inline]
    pub(crate) fn wake(self) {
        if !self.wake_if_local() {
            registry::wake(self);
        }
    }

    #[inline(always)]
    fn wake_if_local(self) -> bool {
        context::with(|scheduler| scheduler.is_some_and(|scheduler| scheduler.wake(self)))
    }
}

/// A stored waker: the word of a [`TaskId`], which is odd, or a `Box<Waker>`, which is even.
///
/// A foreign waker that panics when it is woken or dropped harms nobody else: the panic ends there.
pub(crate) struct Wakeup(NonNull<Waker>);

// SAFETY: it is an id or owns a `Waker`, and both are `Send`.
unsafe impl Send for Wakeup {}
// SAFETY: likewise `Sync`.
unsafe impl Sync for Wakeup {}

impl Wakeup {
    #[inline(always)]
    pub(crate) fn new(waker: &Waker) -> Self {
        Self::if_ours(waker).unwrap_or_else(|| Self::boxed(waker))
    }

    /// Stores `waker` if that runs no foreign code.
    #[inline(always)]
    pub(crate) fn if_ours(waker: &Waker) -> Option<Self> {
        TaskId::of(waker).map(|id| Self(NonNull::without_provenance(id.word())))
    }

    #[cold]
    fn boxed(waker: &Waker) -> Self {
        Self(NonNull::from(Box::leak(Box::new(waker.clone()))))
    }

    #[inline(always)]
    pub(crate) fn is_foreign(&self) -> bool {
        self.0.addr().get() & TAG as usize == 0
    }

    /// The task that this wakes, unless the waker is foreign.
    #[inline(always)]
    pub(crate) fn task(&self) -> Option<TaskId> {
        (!self.is_foreign()).then(|| TaskId::from_word(self.0.addr().get()))
    }

    #[inline]
    pub(crate) fn wake(self) {
        match self.task() {
            Some(id) => id.wake(),
            // SAFETY: it is foreign, and `ManuallyDrop` makes this its last use.
            None => unsafe { finish_foreign(ManuallyDrop::new(self).0, Waker::wake) },
        }
    }

    /// Starts loading what a wake will touch.
    #[inline]
    pub(crate) fn prefetch(&self) {
        context::with(|scheduler| {
            if let Some((scheduler, id)) = scheduler.zip(self.task()) {
                scheduler.slots.borrow().prefetch(id.index());
            }
        });
    }

    /// Wakes a task of the runtime that this thread is running, and gives any other waker back.
    #[inline(always)]
    pub(crate) fn wake_if_local(self) -> Result<(), Self> {
        if self.task().is_some_and(TaskId::wake_if_local) { Ok(()) } else { Err(self) }
    }

    /// An address that is odd or aligned for a `Waker`.
    #[inline]
    pub(super) fn into_raw(self) -> *mut Waker {
        ManuallyDrop::new(self).0.as_ptr()
    }

    /// # Safety
    ///
    /// `raw` is null, or came from [`into_raw`](Self::into_raw) and is not used again.
    #[inline]
    pub(super) unsafe fn from_raw(raw: *mut Waker) -> Option<Self> {
        NonNull::new(raw).map(Self)
    }
}

impl Drop for Wakeup {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_foreign() {
            // SAFETY: it is foreign, and is never used again.
            unsafe { finish_foreign(self.0, drop) }
        }
    }
}

/// # Safety
///
/// `waker` came from [`Wakeup::boxed`], and is not used again.
#[cold]
unsafe fn finish_foreign(waker: NonNull<Waker>, finish: fn(Waker)) {
    // SAFETY: the caller hands over the box.
    let waker = *unsafe { Box::from_raw(waker.as_ptr()) };
    unwind::contain(|| finish(waker));
}
