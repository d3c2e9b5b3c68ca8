//! Waiting for a moment.
//!
//! ```text
//! After --first poll--+
//!                     +--> Armed --fires--> complete
//! At ----first poll---+      +--polled in another runtime: armed there instead
//! ```

use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use super::Instant;
use crate::clock::{self, Tick, Timer};
use crate::executor::{Scheduler, Site, budget, context, fire_elsewhere};

/// Waits for `duration`, counted from the first poll.
///
/// ```
/// use std::time::Duration;
/// use chaski::time::{Instant, sleep};
///
/// chaski::block_on(async {
///     let start = Instant::now();
///     sleep(Duration::from_millis(2)).await;
///     assert!(start.elapsed() >= Duration::from_millis(2));
/// });
/// ```
///
/// # Cancel safety
///
/// Dropping the future disarms its timer.
///
/// # Panics
///
/// If it is polled outside a runtime.
#[inline]
#[track_caller]
pub fn sleep(duration: Duration) -> Sleep {
    Sleep { state: State::After(clock::nanos(duration), Location::caller()), site: Site::caller() }
}

/// Waits until `deadline`, or not at all if that has passed.
///
/// # Cancel safety
///
/// Dropping the future disarms its timer.
///
/// # Panics
///
/// If it is polled outside a runtime.
#[inline]
#[track_caller]
pub fn sleep_until(deadline: Instant) -> Sleep {
    Sleep { state: State::At(deadline.0, Location::caller()), site: Site::caller() }
}

/// The future of [`sleep`] and [`sleep_until`]. It can move between tasks, runtimes and threads.
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Sleep {
    state: State,
    site: Site,
}

#[derive(Clone, Copy, Debug)]
enum State {
    After(u64, &'static Location<'static>),
    At(Tick, &'static Location<'static>),
    Armed(Tick, Timer),
}

impl Sleep {
    /// Moves the deadline, also after the sleep has completed. A task that is waiting for this
    /// sleep is woken at the new deadline.
    #[inline]
    #[track_caller]
    pub fn reset(&mut self, deadline: Instant) {
        let unarmed = State::At(deadline.0, Location::caller());
        self.state = context::with(|scheduler| match (self.state, scheduler) {
            (State::Armed(_, timer), Some(scheduler))
                if scheduler.timers.reset(timer, deadline.0) =>
            {
                State::Armed(deadline.0, timer)
            }
            (State::Armed(_, timer), scheduler) => {
                disarm(timer, scheduler);
                unarmed
            }
            _ => unarmed,
        });
    }

    /// Starts counting if this is the first poll, and says whether the deadline is known to have
    /// passed. The clock is read only when the timer is not armed.
    #[inline(always)]
    pub(super) fn start(&mut self) -> bool {
        match self.state {
            State::After(nanos, place) => {
                let now = with_runtime(place, |scheduler| scheduler.clock.now());
                self.state = State::At(now.saturating_add(nanos), place);
                nanos == 0
            }
            State::At(deadline, place) => with_runtime(place, |_| clock::has_passed(deadline)),
            State::Armed(..) => false,
        }
    }

    /// Whether [`start`](Self::start) has yet to fix the deadline.
    pub(super) fn is_relative(&self) -> bool {
        matches!(self.state, State::After(..))
    }

    /// Waits for a deadline that [`start`](Self::start) found to be ahead. It spends no budget.
    #[inline]
    pub(super) fn poll_started(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let (deadline, timer, place) = match self.state {
            State::Armed(deadline, timer) => (deadline, Some(timer), Location::caller()),
            State::At(deadline, place) | State::After(deadline, place) => (deadline, None, place),
        };
        with_runtime(place, |scheduler| {
            match timer {
                Some(timer) if !scheduler.timers.has_armed(timer) => fire_elsewhere(timer),
                Some(timer) if scheduler.timers.set_waker(timer, cx.waker()) => {
                    return Poll::Pending;
                }
                _ => {}
            }
            if scheduler.timers.has_reached(deadline) {
                self.state = State::At(deadline, place);
                return Poll::Ready(());
            }
            self.state = State::Armed(deadline, scheduler.timers.arm(deadline, cx.waker()));
            scheduler.pacer.watch();
            Poll::Pending
        })
    }
}

/// A timer of another runtime is fired, so that a task that waits for it sees what has changed.
#[inline(always)]
fn disarm(timer: Timer, running: Option<&Scheduler>) {
    match running.filter(|scheduler| scheduler.timers.has_armed(timer)) {
        Some(home) => drop(home.timers.cancel(timer)),
        None => fire_elsewhere(timer),
    }
}

#[inline(always)]
fn with_runtime<R>(place: &Location<'_>, visit: impl FnOnce(&Scheduler) -> R) -> R {
    context::with(|scheduler| {
        visit(scheduler.unwrap_or_else(|| context::missing("the timer", place)))
    })
}

impl Future for Sleep {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if !self.start() && self.poll_started(cx).is_pending() {
            self.site.waits_for("a timer");
            return Poll::Pending;
        }
        budget::poll_spend(cx)
    }
}

impl Drop for Sleep {
    #[inline]
    fn drop(&mut self) {
        if let State::Armed(_, timer) = self.state {
            context::with(|scheduler| disarm(timer, scheduler));
        }
    }
}
