//! Which runtime, if any, this thread is running.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use super::Scheduler;
use crate::sys::LocalCell;

thread_local! {
    // It has no destructor, so wakers and handles can read it while the thread exits.
    static CURRENT: Cell<*const Scheduler> = const { Cell::new(ptr::null()) };
}

/// Calls `visit` with the runtime that this thread is running.
#[inline(always)]
pub(crate) fn with<R>(visit: impl FnOnce(Option<&Scheduler>) -> R) -> R {
    // SAFETY: the pointer is set only during `enter`, which borrows the scheduler and is further
    // down this thread's stack. The reference cannot outlive `visit`.
    visit(unsafe { CURRENT.load().as_ref() })
}

pub(crate) fn is_running() -> bool {
    with(|scheduler| scheduler.is_some())
}

/// Makes `scheduler` this thread's runtime during `run`.
#[inline]
pub(super) fn enter<R>(scheduler: &Scheduler, run: impl FnOnce() -> R) -> R {
    struct Restore(*const Scheduler);

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            CURRENT.store(self.0);
        }
    }

    let _restore = Restore(CURRENT.swap(scheduler));
    run()
}

/// Panics because `what`, called at `place`, found no runtime.
#[cold]
#[track_caller]
pub(crate) fn missing(what: &str, place: &std::panic::Location<'_>) -> ! {
    panic!("{what} at {place} needs a running chaski runtime: use it inside `chaski::block_on`")
}
