//! `std.async.sync`. Each wait is as cancel safe as its namesake in [`crate::sync`].

use std::ops::DerefMut;

pub use self::{
    Barrier as RawBarrier, Mutex as RawMutex, MutexGuard as RawMutexGuard, RwLock as RawRwLock,
    RwLockReadGuard as RawRwLockReadGuard, RwLockWriteGuard as RawRwLockWriteGuard,
    Semaphore as RawSemaphore, SemaphorePermit as RawSemaphorePermit,
};
use super::{clamp_count, to_int};
use crate::primitives::iter::Then;
use crate::sync as inner;
pub use crate::sync::{Notify, OwnedSemaphorePermit as SemaphorePermit, SemaphoreAcquireError};
use crate::wait::Lock;

/// A guard that can be written through `&self`, even from two threads. The value's `Clone` runs
/// under the lock, which no primitive allows, but only this guard's users can wait for it.
struct Settable<G>(Lock<G>);

impl<G> std::panic::UnwindSafe for Settable<G> {}

impl<T, G: DerefMut<Target = T>> Settable<G> {
    #[inline]
    fn new(guard: G) -> Self {
        Self(Lock::new(guard))
    }

    #[inline]
    fn with<R>(&self, visit: impl FnOnce(&mut T) -> R) -> R {
        visit(&mut self.0.lock())
    }

    #[inline]
    fn get(&self) -> T
    where
        T: Clone,
    {
        self.with(|value| value.clone())
    }

    #[inline]
    fn set(&self, value: T) {
        let _old = self.with(|current| std::mem::replace(current, value));
    }
}

/// A fair lock. Clones share the lock and its value.
pub struct Mutex<T>(inner::Mutex<T>);

impl<T> Mutex<T> {
    /// Makes an unlocked mutex.
    #[inline]
    pub fn new(value: T) -> Self {
        Self(inner::Mutex::new(value))
    }

    /// Waits for the lock.
    #[inline]
    #[track_caller]
    pub fn lock(&self) -> impl Future<Output = MutexGuard<T>> {
        Then::new(self.0.lock_owned(), |guard| MutexGuard(Settable::new(guard)))
    }

    /// Takes the lock if it is free and nobody waits for it.
    #[inline]
    #[track_caller]
    pub fn try_lock(&self) -> Option<MutexGuard<T>> {
        self.0.try_lock_owned().map(|guard| MutexGuard(Settable::new(guard)))
    }
}

/// Holds a [`Mutex`] until it is dropped.
pub struct MutexGuard<T>(Settable<inner::OwnedMutexGuard<T>>);

impl<T> MutexGuard<T> {
    /// A copy of the value.
    #[inline]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.0.get()
    }

    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: T) {
        self.0.set(value);
    }
}

/// A fair lock for many readers or one writer. A waiting writer holds back new readers.
pub struct RwLock<T>(inner::RwLock<T>);

impl<T> RwLock<T> {
    /// Makes an unlocked lock.
    #[inline]
    pub fn new(value: T) -> Self {
        Self(inner::RwLock::new(value))
    }

    /// Waits to read.
    #[inline]
    #[track_caller]
    pub fn read(&self) -> impl Future<Output = RwLockReadGuard<T>> {
        Then::new(self.0.read_owned(), RwLockReadGuard)
    }

    /// Waits to write.
    #[inline]
    #[track_caller]
    pub fn write(&self) -> impl Future<Output = RwLockWriteGuard<T>> {
        Then::new(self.0.write_owned(), |guard| RwLockWriteGuard(Settable::new(guard)))
    }

    /// Takes the lock for reading if no writer holds it or waits for it.
    #[inline]
    #[track_caller]
    pub fn try_read(&self) -> Option<RwLockReadGuard<T>> {
        self.0.try_read_owned().map(RwLockReadGuard)
    }

    /// Takes the lock for writing if nobody holds it or waits for it.
    #[inline]
    #[track_caller]
    pub fn try_write(&self) -> Option<RwLockWriteGuard<T>> {
        self.0.try_write_owned().map(|guard| RwLockWriteGuard(Settable::new(guard)))
    }
}

/// Holds a [`RwLock`] for reading until it is dropped.
pub struct RwLockReadGuard<T>(inner::OwnedRwLockReadGuard<T>);

impl<T> RwLockReadGuard<T> {
    /// A copy of the value.
    #[inline]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        T::clone(&self.0)
    }
}

/// Holds a [`RwLock`] for writing until it is dropped.
pub struct RwLockWriteGuard<T>(Settable<inner::OwnedRwLockWriteGuard<T>>);

impl<T> RwLockWriteGuard<T> {
    /// A copy of the value.
    #[inline]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.0.get()
    }

    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: T) {
        self.0.set(value);
    }
}

/// A fair count of permits. Clones share them.
#[derive(Clone, Debug)]
pub struct Semaphore(inner::Semaphore);

impl Semaphore {
    /// Makes a semaphore with `permits` permits, or none if that is negative.
    #[inline]
    pub fn new(permits: i64) -> Self {
        Self(inner::Semaphore::new(clamp_count(permits, 0)))
    }

    /// Waits for a permit. It never fails, since Incan has no way to close a semaphore.
    #[inline]
    #[track_caller]
    pub fn acquire(&self) -> inner::AcquiringOwned<'_> {
        self.0.acquire_owned()
    }

    /// Takes a permit if one is free and nobody is waiting.
    #[inline]
    #[track_caller]
    pub fn try_acquire(&self) -> Option<SemaphorePermit> {
        self.0.try_acquire().map(inner::SemaphorePermit::into_owned)
    }

    /// How many permits are neither held nor promised to a waiter.
    #[inline]
    pub fn available_permits(&self) -> i64 {
        to_int(self.0.available_permits())
    }
}

/// Holds its waiters until enough of them are there, round after round.
#[derive(Clone, Debug)]
pub struct Barrier(inner::Barrier);

impl Barrier {
    /// Makes a barrier for `count` waiters, and at least one.
    #[inline]
    pub fn new(count: i64) -> Self {
        Self(inner::Barrier::new(clamp_count(count, 1)))
    }

    /// Waits for the rest of the round. Each of its waiters gets a different slot below the size.
    #[inline]
    #[track_caller]
    pub fn wait(&self) -> impl Future<Output = i64> {
        Then::new(self.0.wait(), to_int)
    }
}

clone_handle!(Mutex, RwLock);
opaque_debug!(Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard);
incan_errors!(SemaphoreAcquireError);

free_functions! {
    Mutex::new as fn mutex_new<T>(value: T) -> Mutex<T>;
    Mutex::lock as fn mutex_lock<T>(mutex: &Mutex<T>) -> impl Future<Output = MutexGuard<T>>;
    Mutex::try_lock as fn mutex_try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<T>>;
    MutexGuard::get as fn mutex_guard_get<T: Clone>(guard: &MutexGuard<T>) -> T;
    MutexGuard::set as fn mutex_guard_set<T>(guard: &MutexGuard<T>, value: T);

    RwLock::new as fn rwlock_new<T>(value: T) -> RwLock<T>;
    RwLock::read as fn rwlock_read<T>(lock: &RwLock<T>) -> impl Future<Output = RwLockReadGuard<T>>;
    RwLock::write as fn rwlock_write<T>(lock: &RwLock<T>) -> impl Future<Output = RwLockWriteGuard<T>>;
    RwLock::try_read as fn rwlock_try_read<T>(lock: &RwLock<T>) -> Option<RwLockReadGuard<T>>;
    RwLock::try_write as fn rwlock_try_write<T>(lock: &RwLock<T>) -> Option<RwLockWriteGuard<T>>;
    RwLockReadGuard::get as fn rwlock_read_guard_get<T: Clone>(guard: &RwLockReadGuard<T>) -> T;
    RwLockWriteGuard::get as fn rwlock_write_guard_get<T: Clone>(guard: &RwLockWriteGuard<T>) -> T;
    RwLockWriteGuard::set as fn rwlock_write_guard_set<T>(guard: &RwLockWriteGuard<T>, value: T);

    Semaphore::new as fn semaphore_new(permits: i64) -> Semaphore;
    Semaphore::acquire as fn semaphore_acquire(semaphore: &Semaphore) -> inner::AcquiringOwned<'_>;
    Semaphore::try_acquire as fn semaphore_try_acquire(semaphore: &Semaphore) -> Option<SemaphorePermit>;
    Semaphore::available_permits as fn semaphore_available_permits(semaphore: &Semaphore) -> i64;

    Barrier::new as fn barrier_new(count: i64) -> Barrier;
    Barrier::wait as fn barrier_wait(barrier: &Barrier) -> impl Future<Output = i64>;
}
