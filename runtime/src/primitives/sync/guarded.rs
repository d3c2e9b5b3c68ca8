//! A value that is reached by holding permits: the core of the async locks.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::task::{Context, Poll};

use crate::executor::{Note, Site};
use crate::wait::{Claim, Lock, Permits, Shared, Take, Turn, Wait};

/// A writer holds every permit, and a reader one.
const ALL: u32 = u32::MAX;

/// One way to hold a lock.
pub(super) trait Mode: Claim {
    /// The way to hold the same lock alone, which tells a mutex from a read-write lock.
    type Writer;
}

/// Holding a mutex.
pub(super) struct Alone;
/// Holding a read-write lock alone.
pub(super) struct Write;
/// Holding a read-write lock beside other readers.
pub(super) struct Read;

impl Mode for Alone {
    type Writer = Self;
}

impl Claim for Alone {
    const PERMITS: u32 = ALL;
    const WAITS_FOR: &'static str = "a mutex";
}

impl Mode for Write {
    type Writer = Self;
}

impl Claim for Write {
    const PERMITS: u32 = ALL;
    const WAITS_FOR: &'static str = "a write lock";
}

impl Mode for Read {
    type Writer = Write;
}

impl Claim for Read {
    const PERMITS: u32 = 1;
    const WAITS_FOR: &'static str = "a read lock";
}

pub(super) struct Guarded<T, Writer> {
    permits: Lock<Permits>,
    value: UnsafeCell<T>,
    writer: PhantomData<Writer>,
}

// SAFETY: one `Access` at a time reaches the value, so it is only ever sent, never shared.
unsafe impl<T: Send> Sync for Guarded<T, Alone> {}
// SAFETY: a writer has the value alone, and readers share it, which `T: Sync` allows.
unsafe impl<T: Send + Sync> Sync for Guarded<T, Write> {}

impl<T, Writer> Guarded<T, Writer> {
    pub(super) fn new(value: T) -> Self {
        let permits = Lock::new(Permits::new(ALL as usize));
        Self { permits, value: UnsafeCell::new(value), writer: PhantomData }
    }

    pub(super) fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

/// A way to point to a [`Guarded`] that always leads to the same one.
pub(super) trait Handle<T, Writer>: Deref<Target = Guarded<T, Writer>> {}
impl<T, Writer> Handle<T, Writer> for &Guarded<T, Writer> {}
impl<T, Writer> Handle<T, Writer> for Shared<Guarded<T, Writer>> {}

/// The permits that `M` needs, given back on drop.
pub(super) struct Access<T, M: Mode, H: Handle<T, M::Writer>> {
    guarded: H,
    note: Note,
    /// It hands out `&T`, so it is `Sync` only if `T` is.
    access: PhantomData<(T, M)>,
}

pub(super) type Borrowed<'a, T, M> = Access<T, M, &'a Guarded<T, <M as Mode>::Writer>>;
pub(super) type Owned<T, M> = Access<T, M, Shared<Guarded<T, <M as Mode>::Writer>>>;

impl<'a, T, M: Mode> Borrowed<'a, T, M> {
    #[inline]
    #[track_caller]
    pub(super) fn try_new(guarded: &'a Guarded<T, M::Writer>) -> Option<Self> {
        let taken = guarded.permits.lock().take(M::PERMITS, Turn::Arriving);
        let site = Site::caller();
        taken.then(|| Self { guarded, note: site.holds(&guarded.permits), access: PhantomData })
    }

    /// The same permits, held through `owner`.
    #[inline]
    pub(super) fn into_owned(mut self, owner: &Shared<Guarded<T, M::Writer>>) -> Owned<T, M> {
        assert!(std::ptr::eq(self.guarded, &**owner));
        let note = std::mem::take(&mut self.note);
        std::mem::forget(self);
        Access { guarded: Shared::clone(owner), note, access: PhantomData }
    }
}

impl<T, M: Mode, H: Handle<T, M::Writer>> Deref for Access<T, M, H> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this holds a permit, so nobody else holds them all.
        unsafe { &*self.guarded.value.get() }
    }
}

impl<T, M: Mode<Writer = M>, H: Handle<T, M>> DerefMut for Access<T, M, H> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        const { assert!(M::PERMITS == ALL) };
        // SAFETY: this holds every permit, and `self` is borrowed exclusively.
        unsafe { &mut *self.guarded.value.get() }
    }
}

impl<T, M: Mode, H: Handle<T, M::Writer>> Drop for Access<T, M, H> {
    #[inline]
    fn drop(&mut self) {
        self.guarded.permits.update(|permits, wakes| permits.release(M::PERMITS as usize, wakes));
    }
}

/// The wait for an [`Access`].
pub(super) struct Acquire<'a, T, M: Mode> {
    guarded: &'a Guarded<T, M::Writer>,
    permits: Wait<'a, Take<M>>,
}

impl<'a, T, M: Mode> Acquire<'a, T, M> {
    #[inline]
    #[track_caller]
    pub(super) fn new(guarded: &'a Guarded<T, M::Writer>) -> Self {
        Self { guarded, permits: Wait::new(&guarded.permits, Take(PhantomData)) }
    }

    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Borrowed<'a, T, M>> {
        self.permits.poll(cx).map(|()| Access {
            guarded: self.guarded,
            note: self.permits.held(),
            access: PhantomData,
        })
    }
}

impl<T, M: Mode> std::fmt::Debug for Acquire<'_, T, M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.permits.fmt(f)
    }
}
