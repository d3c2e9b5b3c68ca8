//! A test's handle on virtual time.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::clock::{self, NEVER, Tick, VirtualTime};
use crate::executor::{Scheduler, Wakeup};
use crate::wait::Lock;

/// Controls the time of one test.
#[derive(Clone)]
pub struct VirtualClock {
    pub(super) time: Arc<VirtualTime>,
    /// The target and waker of each `advance` in progress. The waker is taken on arrival.
    advances: Arc<Lock<slab::Slab<(Tick, Option<Wakeup>)>>>,
}

impl VirtualClock {
    pub(super) fn new() -> Self {
        Self {
            time: Arc::new(VirtualTime::new()),
            advances: Arc::new(Lock::new(slab::Slab::new())),
        }
    }

    /// Moves time on by exactly `duration`.
    ///
    /// It first runs what is ready. It then stops at each deadline on the way and lets the woken
    /// tasks run until they are idle, so timers that they arm inside the window fire too.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future leaves the clock where it has got to.
    pub fn advance(&self, duration: Duration) -> Advance<'_> {
        Advance { clock: self, duration, key: None }
    }

    /// Moves to the next deadline or target, and wakes whoever waits for it. False if there is none.
    pub(super) fn jump(&self, scheduler: &Scheduler) -> bool {
        let deadline = scheduler.timers.next_deadline();
        let arrived = {
            let mut advances = self.advances.lock();
            let waiting = advances
                .iter_mut()
                .map(|(_, advance)| advance)
                .filter(|(_, wakeup)| wakeup.is_some());
            let first = waiting.min_by_key(|(target, _)| *target);
            first
                .filter(|(target, _)| *target < deadline.unwrap_or(NEVER))
                .map(|(target, wakeup)| (*target, wakeup.take()))
        };
        let Some((moment, wakeup)) = arrived.or(deadline.map(|deadline| (deadline, None))) else {
            return false;
        };
        self.time.move_to(moment);
        scheduler.timers.fire(self.time.now());
        wakeup.into_iter().for_each(Wakeup::wake);
        true
    }
}

impl std::fmt::Debug for VirtualClock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("VirtualClock").finish_non_exhaustive()
    }
}

/// The future of [`VirtualClock::advance`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Advance<'a> {
    clock: &'a VirtualClock,
    duration: Duration,
    key: Option<usize>,
}

impl Future for Advance<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut wakeup = Wakeup::new(cx.waker());
        let clock = self.clock;
        let mut advances = clock.advances.lock();
        match self.key {
            Some(key) => match &mut advances[key].1 {
                Some(stored) => std::mem::swap(stored, &mut wakeup),
                None => return Poll::Ready(()),
            },
            None => {
                let target =
                    clock.time.now().saturating_add(clock::nanos(self.duration)).min(NEVER - 1);
                self.key = Some(advances.insert((target, Some(wakeup))));
            }
        }
        Poll::Pending
    }
}

impl Drop for Advance<'_> {
    fn drop(&mut self) {
        let _advance = self.key.map(|key| self.clock.advances.lock().remove(key));
    }
}
