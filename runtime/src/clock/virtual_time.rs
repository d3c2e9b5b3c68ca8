//! A clock that moves only when it is told to, and what a test has asked of it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use slab::Slab;

use super::{NEVER, ORIGIN, Tick, Timers};
use crate::executor::{Site, Wakeup};
use crate::wait::Lock;

/// The time of one test. Only the test's own thread moves it.
pub(crate) struct VirtualTime {
    now: AtomicU64,
    pub(crate) requests: Lock<Requests>,
}

#[derive(Default)]
pub(crate) struct Requests {
    /// The target and waker of each `advance` in progress. The waker is taken on arrival.
    pub(crate) advances: Slab<(Tick, Option<Wakeup>)>,
    /// Where each hold that is alive was taken.
    pub(crate) holds: Slab<Site>,
    pub(crate) ignores_blocking_jobs: bool,
}

impl VirtualTime {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { now: AtomicU64::new(ORIGIN), requests: Lock::new(Requests::default()) }
    }

    #[inline]
    pub(crate) fn now(&self) -> Tick {
        self.now.load(Relaxed)
    }

    /// Moves to the next deadline and fires its timers. False if there is none.
    #[inline]
    pub(crate) fn jump(&self, timers: &Timers) -> bool {
        timers.next_deadline().map(|deadline| self.move_to(deadline, timers)).is_some()
    }

    /// Takes the nearest `advance` one stop further: to a deadline on its way or, with none left,
    /// to its target. False if no `advance` is under way.
    pub(crate) fn advance(&self, timers: &Timers) -> bool {
        let deadline = timers.next_deadline().unwrap_or(NEVER);
        let (moment, arrived) = {
            let advances = &mut self.requests.lock().advances;
            let under_way = advances.iter_mut().filter(|(_, (_, wakeup))| wakeup.is_some());
            match under_way.min_by_key(|(_, (target, _))| *target) {
                Some((_, (target, wakeup))) if *target < deadline => (*target, wakeup.take()),
                Some(_) => (deadline, None),
                None => return false,
            }
        };
        self.move_to(moment, timers);
        arrived.into_iter().for_each(Wakeup::wake);
        true
    }

    #[inline]
    fn move_to(&self, moment: Tick, timers: &Timers) {
        let now = moment.max(self.now());
        self.now.store(now, Relaxed);
        timers.fire(now);
    }
}
