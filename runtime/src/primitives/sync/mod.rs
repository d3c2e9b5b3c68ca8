//! Locks and signals. Each is a handle: clones share one lock, and can go to other threads.

mod barrier;
mod guard_types;
mod guarded;
mod mutex;
mod notify;
mod rwlock;
mod semaphore;

pub use barrier::{Barrier, BarrierWait};
pub use mutex::{Locking, LockingOwned, Mutex, MutexGuard, OwnedMutexGuard};
pub use notify::{Notified, Notify};
pub use rwlock::{
    OwnedRwLockReadGuard, OwnedRwLockWriteGuard, Reading, ReadingOwned, RwLock, RwLockReadGuard,
    RwLockWriteGuard, Writing, WritingOwned,
};
pub use semaphore::{
    Acquiring, AcquiringOwned, OwnedSemaphorePermit, Semaphore, SemaphoreAcquireError,
    SemaphorePermit,
};
