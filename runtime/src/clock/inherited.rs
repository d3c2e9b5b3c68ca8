//! Lets a blocking job read the virtual clock of the test that spawned it.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Tick, VirtualTime};

thread_local! {
    static INHERITED: RefCell<Option<Arc<VirtualTime>>> = const { RefCell::new(None) };
}

/// Sets the clock of a worker thread, which keeps it until its next job sets another.
pub(crate) fn inherit<R>(time: Option<Arc<VirtualTime>>, job: impl FnOnce() -> R) -> R {
    INHERITED.set(time);
    job()
}

pub(super) fn now() -> Option<Tick> {
    INHERITED.try_with(|time| time.borrow().as_ref().map(|time| time.now())).ok()?
}
