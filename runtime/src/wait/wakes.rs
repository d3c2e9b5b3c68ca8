//! Keeps foreign wakers, which may do anything, from running under a lock.

use smallvec::SmallVec;

use super::Lock;
use crate::executor::Wakeup;

/// The wakers to call or drop once the lock is released. Usually there are none.
pub(crate) struct Wakes(Option<Box<Deferred>>);

#[derive(Default)]
struct Deferred {
    to_wake: SmallVec<[Wakeup; 2]>,
    to_drop: SmallVec<[Wakeup; 2]>,
}

impl Wakes {
    /// Wakes a task of this thread's runtime at once, as that runs only our code, and others later.
    #[inline(always)]
    pub(crate) fn wake(&mut self, wakeup: Wakeup) {
        if let Err(wakeup) = wakeup.wake_if_local() {
            self.defer_wake(wakeup);
        }
    }

    #[inline(always)]
    pub(crate) fn discard(&mut self, wakeup: Wakeup) {
        if wakeup.is_foreign() {
            self.defer_drop(wakeup);
        }
    }

    #[cold]
    fn defer_wake(&mut self, wakeup: Wakeup) {
        self.0.get_or_insert_default().to_wake.push(wakeup);
    }

    #[cold]
    fn defer_drop(&mut self, wakeup: Wakeup) {
        self.0.get_or_insert_default().to_drop.push(wakeup);
    }
}

impl Drop for Deferred {
    #[cold]
    fn drop(&mut self) {
        self.to_wake.drain(..).for_each(Wakeup::wake);
    }
}

impl<T> Lock<T> {
    /// Changes the state, releases the lock, and then wakes.
    #[inline(always)]
    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut T, &mut Wakes) -> R) -> R {
        let mut wakes = Wakes(None);
        let result = change(&mut self.lock(), &mut wakes);
        if let Some(deferred) = wakes.0 {
            drop(deferred);
        }
        result
    }
}
