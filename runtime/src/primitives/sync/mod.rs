//! Locks and signals. Each is a handle: clones share one lock, and can go to other threads.

mod guarded;
mod mutex;

pub use mutex::{Locking, LockingOwned, Mutex, MutexGuard, OwnedMutexGuard};
