//! A clock that moves only when it is told to.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{ORIGIN, Tick};

/// The time of one test. Only the test's own thread moves it.
#[derive(Debug)]
pub(crate) struct VirtualTime {
    now: AtomicU64,
}

impl VirtualTime {
    pub(crate) fn new() -> Self {
        Self { now: AtomicU64::new(ORIGIN) }
    }

    #[inline]
    pub(crate) fn now(&self) -> Tick {
        self.now.load(Relaxed)
    }

    pub(crate) fn move_to(&self, moment: Tick) {
        self.now.store(moment.max(self.now()), Relaxed);
    }
}
