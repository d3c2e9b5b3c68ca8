//! Ticks on a fixed schedule.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::{Instant, Sleep, sleep, sleep_until};
use crate::clock;

/// Makes a schedule with a tick now, and one at each whole multiple of `period` from now.
///
/// Unlike a sleep after each piece of work, it does not drift by the time that the work takes.
///
/// ```
/// use std::time::Duration;
/// use chaski::time::{MissedTick, interval};
///
/// chaski::block_on(async {
///     let period = Duration::from_millis(1);
///     let mut ticks = interval(period).missed(MissedTick::Burst);
///     let first = ticks.tick().await;
///     assert_eq!(ticks.tick().await, first + period);
/// });
/// ```
///
/// # Panics
///
/// If `period` is zero.
#[track_caller]
pub fn interval(period: Duration) -> Interval {
    assert!(!period.is_zero(), "an interval's `period` must be positive");
    Interval { due: Instant::now(), period, missed: MissedTick::default(), started: false }
}

/// What an [`Interval`] does about a tick that is more than one period late.
///
/// A tick that is less late is delivered at once and the schedule stays, whatever the choice. The
/// examples have a period of 1 s, a first tick at 0 and the next call at 3.5 s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MissedTick {
    /// Drop the missed ticks, and wait for the next on the schedule: 4, 5.
    #[default]
    Skip,
    /// Deliver the missed ticks at once, until caught up: 3.5, 3.5, 3.5, 4.
    Burst,
    /// Deliver one now, and start the schedule again from there: 3.5, 4.5.
    Delay,
}

/// A schedule of ticks, made by [`interval`]. It has a timer only while a tick is awaited.
#[derive(Clone, Debug)]
pub struct Interval {
    due: Instant,
    period: Duration,
    missed: MissedTick,
    started: bool,
}

impl Interval {
    /// Chooses what happens to missed ticks. The default is [`MissedTick::Skip`].
    #[must_use]
    pub fn missed(self, missed: MissedTick) -> Self {
        Self { missed, ..self }
    }

    /// The time from one tick to the next.
    pub fn period(&self) -> Duration {
        self.period
    }

    /// Waits for the next tick, and returns the instant at which it was due.
    ///
    /// The first tick is always immediate.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future leaves the tick for the next call.
    ///
    /// # Panics
    ///
    /// If it is polled outside a runtime.
    #[inline]
    #[track_caller]
    pub fn tick(&mut self) -> Tick<'_> {
        let timer = if self.started { sleep_until(self.due) } else { sleep(Duration::ZERO) };
        Tick { may_skip: self.started && self.missed == MissedTick::Skip, timer, interval: self }
    }

    /// The first instant on the schedule that is not before `now`.
    fn first_due_from(&self, now: Instant) -> Instant {
        let period = clock::nanos(self.period);
        let periods = clock::nanos(now - self.due).div_ceil(period);
        self.due + Duration::from_nanos(period.saturating_mul(periods))
    }
}

/// The future of [`Interval::tick`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Tick<'a> {
    interval: &'a mut Interval,
    timer: Sleep,
    /// One call skips once. Otherwise a period shorter than a wake-up takes would never tick.
    may_skip: bool,
}

impl Future for Tick<'_> {
    type Output = Instant;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Instant> {
        let Self { interval, timer, may_skip } = self.get_mut();
        loop {
            ready!(Pin::new(&mut *timer).poll(cx));
            let (now, due) = (Instant::now(), interval.due);
            let is_missed = now - due > interval.period;
            if is_missed && std::mem::take(may_skip) {
                interval.due = interval.first_due_from(now);
                timer.reset(interval.due);
                continue;
            }
            let restarts = is_missed && interval.missed == MissedTick::Delay;
            interval.due = if restarts { now } else { due } + interval.period;
            interval.started = true;
            return Poll::Ready(due);
        }
    }
}
