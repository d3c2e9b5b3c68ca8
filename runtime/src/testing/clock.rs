//! A test's handle on virtual time.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::clock::{self, NEVER, ORIGIN, VirtualTime};
use crate::executor::{Site, Wakeup};

/// Controls the time of one test. Clones control the same time.
///
/// Left alone, the clock jumps to the next timer when no task is ready, no blocking job is queued
/// or running, no I/O is ready, and nobody [holds](Self::hold) it. It is exact to the nanosecond.
#[derive(Clone)]
pub struct VirtualClock {
    pub(super) time: Arc<VirtualTime>,
}

impl VirtualClock {
    /// The virtual time since the test began.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.time.now() - ORIGIN)
    }

    /// Moves time on by exactly `duration`, also while the clock is held.
    ///
    /// It first runs what is ready. It then stops at each deadline on the way and lets the woken
    /// tasks run until they are idle, so timers that they arm inside the window fire too.
    ///
    /// ```
    /// use std::time::Duration;
    /// use chaski::{task::spawn, time::sleep};
    ///
    /// chaski::testing::run(async |clock| {
    ///     let nap = spawn(sleep(Duration::from_secs(60)));
    ///     clock.advance(Duration::from_secs(59)).await;
    ///     assert!(!nap.is_finished());
    ///     clock.advance(Duration::from_secs(1)).await;
    ///     assert!(nap.is_finished());
    /// });
    /// ```
    ///
    /// # Cancel safety
    ///
    /// Dropping the future leaves the clock where it has got to.
    #[track_caller]
    pub fn advance(&self, duration: Duration) -> Advance<'_> {
        Advance { clock: self, duration, key: None, site: Site::caller() }
    }

    /// Lets every other task and blocking job run until all are idle, and leaves the clock alone.
    ///
    /// # Cancel safety
    ///
    /// It holds nothing, so dropping it loses nothing.
    #[track_caller]
    pub fn settle(&self) -> Advance<'_> {
        self.advance(Duration::ZERO)
    }

    /// Stops the clock from jumping until the guard is dropped. An idle test then waits in real
    /// time, which is what one needs that talks to another thread or process.
    ///
    /// ```
    /// use std::time::Duration;
    /// use chaski::{channel::oneshot, time::timeout};
    ///
    /// chaski::testing::run(async |clock| {
    ///     let _hold = clock.hold();
    ///     let (sender, receiver) = oneshot();
    ///     std::thread::spawn(move || sender.send("from outside"));
    ///     assert!(timeout(Duration::from_nanos(1), receiver).await.is_ok());
    /// });
    /// ```
    #[track_caller]
    pub fn hold(&self) -> Hold {
        let key = self.time.requests.lock().holds.insert(Site::caller());
        Hold { clock: self.clone(), key }
    }

    /// From now on, lets the clock move while blocking jobs run. It is for a job that waits for
    /// virtual time, or for a task that does. A timeout around a job may then fire at once.
    pub fn ignore_blocking_jobs(&self) {
        self.time.requests.lock().ignores_blocking_jobs = true;
    }
}

impl fmt::Debug for VirtualClock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VirtualClock").field("elapsed", &self.elapsed()).finish()
    }
}

/// Keeps a [`VirtualClock`] from jumping until it is dropped, on any thread.
#[derive(Debug)]
#[must_use = "dropping the guard lets the clock go"]
pub struct Hold {
    clock: VirtualClock,
    key: usize,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.clock.time.requests.lock().holds.remove(self.key);
    }
}

/// The future of [`VirtualClock::advance`] and [`VirtualClock::settle`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Advance<'a> {
    clock: &'a VirtualClock,
    duration: Duration,
    key: Option<usize>,
    site: Site,
}

impl Future for Advance<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut wakeup = Wakeup::new(cx.waker());
        let time = &self.clock.time;
        let advances = &mut time.requests.lock().advances;
        match self.key {
            Some(key) => match &mut advances[key].1 {
                Some(stored) => std::mem::swap(stored, &mut wakeup),
                None => return Poll::Ready(()),
            },
            None => {
                let target = time.now().saturating_add(clock::nanos(self.duration)).min(NEVER - 1);
                self.key = Some(advances.insert((target, Some(wakeup))));
            }
        }
        self.site.waits_for("the clock");
        Poll::Pending
    }
}

impl Drop for Advance<'_> {
    fn drop(&mut self) {
        let _advance = self.key.map(|key| self.clock.time.requests.lock().advances.remove(key));
    }
}
