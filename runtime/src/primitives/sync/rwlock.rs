//! A lock for many readers or one writer.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::guard_types::guard_types;
use super::guarded::{Acquire, Borrowed, Guarded, Owned, Read, Write};
use crate::wait::Shared;

/// A fair lock for many readers or one writer. Clones share the lock and its value.
///
/// Waiters enter first in, first out, so a waiting writer holds back new readers. A task that
/// already has a read guard must therefore not wait for a second one. A panic does not poison it.
///
/// ```
/// use chaski::sync::RwLock;
///
/// chaski::block_on(async {
///     let limit = RwLock::new(10);
///     let (first, second) = (limit.read().await, limit.read().await);
///     assert!(limit.try_write().is_none());
///     drop((first, second));
///     *limit.write().await = 20;
///     assert_eq!(*limit.read().await, 20);
/// });
/// ```
///
/// Readers on several threads share the value, so the lock can leave its thread only if `T` is `Sync`:
///
/// ```compile_fail,E0277
/// let lock = chaski::sync::RwLock::new(std::cell::Cell::new(0));
/// std::thread::spawn(move || drop(lock));
/// ```
pub struct RwLock<T> {
    guarded: Shared<Guarded<T, Write>>,
}

impl<T> RwLock<T> {
    /// Makes an unlocked lock.
    pub fn new(value: T) -> Self {
        Self { guarded: Shared::new(Guarded::new(value)) }
    }

    /// Waits until no writer holds the lock or is ahead in the queue.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses its place in the queue. If its turn had come, it is passed on.
    #[inline]
    #[track_caller]
    pub fn read(&self) -> Reading<'_, T> {
        Reading(Acquire::new(&self.guarded))
    }

    /// Waits until nobody holds the lock or is ahead in the queue.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses its place in the queue, and lets in the readers that it held back.
    #[inline]
    #[track_caller]
    pub fn write(&self) -> Writing<'_, T> {
        Writing(Acquire::new(&self.guarded))
    }

    /// Like [`read`](Self::read), with a guard that does not borrow this handle.
    ///
    /// # Cancel safety
    ///
    /// As for [`read`](Self::read).
    #[inline]
    #[track_caller]
    pub fn read_owned(&self) -> ReadingOwned<'_, T> {
        ReadingOwned(Acquire::new(&self.guarded), self)
    }

    /// Like [`write`](Self::write), with a guard that does not borrow this handle.
    ///
    /// # Cancel safety
    ///
    /// As for [`write`](Self::write).
    #[inline]
    #[track_caller]
    pub fn write_owned(&self) -> WritingOwned<'_, T> {
        WritingOwned(Acquire::new(&self.guarded), self)
    }

    /// Takes the lock for reading if no writer holds it or waits for it.
    #[inline]
    #[track_caller]
    pub fn try_read(&self) -> Option<RwLockReadGuard<'_, T>> {
        Borrowed::try_new(&self.guarded).map(RwLockReadGuard)
    }

    /// Takes the lock for writing if nobody holds it or waits for it.
    #[inline]
    #[track_caller]
    pub fn try_write(&self) -> Option<RwLockWriteGuard<'_, T>> {
        Borrowed::try_new(&self.guarded).map(RwLockWriteGuard)
    }

    /// Like [`try_read`](Self::try_read), with a guard that does not borrow this handle.
    #[inline]
    #[track_caller]
    pub fn try_read_owned(&self) -> Option<OwnedRwLockReadGuard<T>> {
        self.try_read().map(|guard| OwnedRwLockReadGuard(guard.0.into_owned(&self.guarded)))
    }

    /// Like [`try_write`](Self::try_write), with a guard that does not borrow this handle.
    #[inline]
    #[track_caller]
    pub fn try_write_owned(&self) -> Option<OwnedRwLockWriteGuard<T>> {
        self.try_write().map(|guard| OwnedRwLockWriteGuard(guard.0.into_owned(&self.guarded)))
    }

    /// The value, unless another handle or an owned guard is left.
    pub fn into_inner(self) -> Option<T> {
        Shared::into_inner(self.guarded).map(Guarded::into_inner)
    }
}

impl<T> Clone for RwLock<T> {
    fn clone(&self) -> Self {
        Self { guarded: Shared::clone(&self.guarded) }
    }
}

impl<T: Default> Default for RwLock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> fmt::Debug for RwLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RwLock").finish_non_exhaustive()
    }
}

guard_types! {
    RwLock as Read:
    read -> Reading -> RwLockReadGuard,
    read_owned -> ReadingOwned -> OwnedRwLockReadGuard
}

guard_types! {
    RwLock as Write, DerefMut:
    write -> Writing -> RwLockWriteGuard,
    write_owned -> WritingOwned -> OwnedRwLockWriteGuard
}
