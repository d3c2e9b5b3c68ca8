//! A value that is reached by holding permits: the core of the async locks.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::wait::{Lock, Operation, Permits, Turn, Wait, WaitQueue, Wakes};

/// A writer holds every permit.
const ALL: u32 = u32::MAX;

pub(super) struct Guarded<T> {
    permits: Lock<Permits>,
    value: UnsafeCell<T>,
}

// SAFETY: one `Exclusive` at a time reaches the value, so it is only ever sent, never shared.
unsafe impl<T: Send> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    pub(super) fn new(value: T) -> Self {
        Self { permits: Lock::new(Permits::new(ALL as usize)), value: UnsafeCell::new(value) }
    }

    pub(super) fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

/// A way to hold a [`Guarded`] that always leads to the same one.
pub(super) trait Handle<T>: Deref<Target = Guarded<T>> {}
impl<T> Handle<T> for &Guarded<T> {}
impl<T> Handle<T> for Arc<Guarded<T>> {}

/// Every permit of a [`Guarded`], given back on drop.
pub(super) struct Exclusive<T, H: Handle<T>> {
    guarded: H,
    /// It hands out `&T`, so it is `Sync` only if `T` is.
    access: PhantomData<T>,
}

impl<'a, T> Exclusive<T, &'a Guarded<T>> {
    #[inline]
    pub(super) fn try_new(guarded: &'a Guarded<T>) -> Option<Self> {
        let taken = guarded.permits.lock().take(ALL, Turn::Arriving);
        taken.then(|| Self { guarded, access: PhantomData })
    }

    /// The same permits, held through `owner`.
    #[inline]
    pub(super) fn into_owned(self, owner: &Arc<Guarded<T>>) -> Exclusive<T, Arc<Guarded<T>>> {
        assert!(std::ptr::eq(self.guarded, &**owner));
        std::mem::forget(self);
        Exclusive { guarded: Arc::clone(owner), access: PhantomData }
    }
}

impl<T, H: Handle<T>> Deref for Exclusive<T, H> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this holds every permit, so nothing else reaches the value.
        unsafe { &*self.guarded.value.get() }
    }
}

impl<T, H: Handle<T>> DerefMut for Exclusive<T, H> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { &mut *self.guarded.value.get() }
    }
}

impl<T, H: Handle<T>> Drop for Exclusive<T, H> {
    #[inline]
    fn drop(&mut self) {
        self.guarded.permits.update(|permits, wakes| permits.release(ALL as usize, wakes));
    }
}

/// The wait for an [`Exclusive`].
pub(super) struct Acquire<'a, T> {
    guarded: &'a Guarded<T>,
    permits: Wait<'a, TakeAll>,
}

impl<'a, T> Acquire<'a, T> {
    #[inline]
    #[track_caller]
    pub(super) fn new(guarded: &'a Guarded<T>) -> Self {
        Self { guarded, permits: Wait::new(&guarded.permits, TakeAll) }
    }

    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Exclusive<T, &'a Guarded<T>>> {
        self.permits.poll(cx).map(|()| Exclusive { guarded: self.guarded, access: PhantomData })
    }
}

impl<T> std::fmt::Debug for Acquire<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.permits.fmt(f)
    }
}

struct TakeAll;

impl Operation for TakeAll {
    type State = Permits;
    type Output = ();

    const WAITS_FOR: &'static str = "a mutex";

    #[inline]
    fn queue(permits: &mut Permits) -> &mut WaitQueue {
        &mut permits.waiters
    }

    #[inline]
    fn wants(&self) -> u32 {
        ALL
    }

    #[inline]
    fn attempt(&mut self, permits: &mut Permits, turn: Turn, _: &mut Wakes) -> Option<()> {
        permits.take(ALL, turn).then_some(())
    }

    fn abandon(&mut self, permits: &mut Permits, turn: Turn, wakes: &mut Wakes) {
        permits.abandon(ALL, turn, wakes);
    }
}
