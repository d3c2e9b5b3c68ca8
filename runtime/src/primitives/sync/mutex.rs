//! A lock that can be held across an `.await`.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::guarded::{Acquire, Exclusive, Guarded};

/// A fair lock: waiters get it first in, first out. Clones share the lock and its value.
///
/// A panic while it is held releases it, and does not poison it.
///
/// ```
/// use chaski::{sync::Mutex, task::spawn};
///
/// chaski::block_on(async {
///     let visits = Mutex::new(0);
///     let counter = visits.clone();
///     spawn(async move { *counter.lock().await += 1 }).await.unwrap();
///     assert_eq!(*visits.lock().await, 1);
/// });
/// ```
pub struct Mutex<T> {
    guarded: Arc<Guarded<T>>,
}

impl<T> Mutex<T> {
    /// Makes an unlocked mutex.
    pub fn new(value: T) -> Self {
        Self { guarded: Arc::new(Guarded::new(value)) }
    }

    /// Waits for the lock.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses its place in the queue. If its turn had come, the next waiter gets it.
    #[inline]
    #[track_caller]
    pub fn lock(&self) -> Locking<'_, T> {
        Locking(Acquire::new(&self.guarded))
    }

    /// Waits for the lock, and returns a guard that does not borrow this handle.
    ///
    /// # Cancel safety
    ///
    /// As for [`lock`](Self::lock).
    #[inline]
    #[track_caller]
    pub fn lock_owned(&self) -> LockingOwned<'_, T> {
        LockingOwned { acquire: Acquire::new(&self.guarded), mutex: self }
    }

    /// Takes the lock if it is free and nobody waits for it.
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        Exclusive::try_new(&self.guarded).map(MutexGuard)
    }

    /// Like [`try_lock`](Self::try_lock), with a guard that does not borrow this handle.
    #[inline]
    pub fn try_lock_owned(&self) -> Option<OwnedMutexGuard<T>> {
        Exclusive::try_new(&self.guarded)
            .map(|access| OwnedMutexGuard(access.into_owned(&self.guarded)))
    }

    /// The value, unless another handle or an owned guard is left.
    pub fn into_inner(self) -> Option<T> {
        Arc::into_inner(self.guarded).map(Guarded::into_inner)
    }
}

impl<T> Clone for Mutex<T> {
    fn clone(&self) -> Self {
        Self { guarded: Arc::clone(&self.guarded) }
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutex").finish_non_exhaustive()
    }
}

/// The future of [`Mutex::lock`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Locking<'a, T>(Acquire<'a, T>);

impl<'a, T> Future for Locking<'a, T> {
    type Output = MutexGuard<'a, T>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll(cx).map(MutexGuard)
    }
}

/// The future of [`Mutex::lock_owned`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct LockingOwned<'a, T> {
    acquire: Acquire<'a, T>,
    mutex: &'a Mutex<T>,
}

impl<T> Future for LockingOwned<'_, T> {
    type Output = OwnedMutexGuard<T>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.acquire.poll(cx).map(|access| OwnedMutexGuard(access.into_owned(&self.mutex.guarded)))
    }
}

/// Holds a [`Mutex`] until it is dropped.
#[must_use = "dropping the guard releases the lock"]
pub struct MutexGuard<'a, T>(Exclusive<T, &'a Guarded<T>>);

/// Holds a [`Mutex`], and keeps it alive, until it is dropped.
#[must_use = "dropping the guard releases the lock"]
pub struct OwnedMutexGuard<T>(Exclusive<T, Arc<Guarded<T>>>);

macro_rules! guards {
    ($($guard:ty),*) => {$(
        impl<T> Deref for $guard {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T> DerefMut for $guard {
            #[inline]
            fn deref_mut(&mut self) -> &mut T {
                &mut self.0
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $guard {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }
    )*};
}

guards!(MutexGuard<'_, T>, OwnedMutexGuard<T>);
