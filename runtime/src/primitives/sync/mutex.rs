//! A lock that can be held across an `.await`.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::guard_types::guard_types;
use super::guarded::{Acquire, Alone, Borrowed, Guarded, Owned};
use crate::wait::Shared;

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
    guarded: Shared<Guarded<T, Alone>>,
}

impl<T> Mutex<T> {
    /// Makes an unlocked mutex.
    pub fn new(value: T) -> Self {
        Self { guarded: Shared::new(Guarded::new(value)) }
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
        LockingOwned(Acquire::new(&self.guarded), self)
    }

    /// Takes the lock if it is free and nobody waits for it.
    #[inline]
    #[track_caller]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        Borrowed::try_new(&self.guarded).map(MutexGuard)
    }

    /// Like [`try_lock`](Self::try_lock), with a guard that does not borrow this handle.
    #[inline]
    #[track_caller]
    pub fn try_lock_owned(&self) -> Option<OwnedMutexGuard<T>> {
        self.try_lock().map(|guard| OwnedMutexGuard(guard.0.into_owned(&self.guarded)))
    }

    /// The value, unless another handle or an owned guard is left.
    pub fn into_inner(self) -> Option<T> {
        Shared::into_inner(self.guarded).map(Guarded::into_inner)
    }
}

impl<T> Clone for Mutex<T> {
    fn clone(&self) -> Self {
        Self { guarded: Shared::clone(&self.guarded) }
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

guard_types! {
    Mutex as Alone, DerefMut:
    lock -> Locking -> MutexGuard,
    lock_owned -> LockingOwned -> OwnedMutexGuard
}
