//! The source of "now", and the timers that wait for it.

#[cfg(feature = "testing")]
mod inherited;
mod timers;
#[cfg(feature = "testing")]
mod virtual_time;

use std::time::Duration;

#[cfg(feature = "testing")]
pub(crate) use inherited::inherit;
pub(crate) use timers::{Timer, Timers};
#[cfg(feature = "testing")]
pub(crate) use virtual_time::VirtualTime;

use crate::executor::context;

/// A moment, in nanoseconds.
pub(crate) type Tick = u64;

/// Where both clocks start. It leaves 146 years for earlier moments, and 438 for later ones.
pub(crate) const ORIGIN: Tick = 1 << 62;
/// A deadline too far to represent.
pub(crate) const NEVER: Tick = Tick::MAX;

/// A runtime's clock.
pub(crate) enum Clock {
    Real,
    #[cfg(feature = "testing")]
    Virtual(std::sync::Arc<VirtualTime>),
}

impl Clock {
    #[inline]
    pub(crate) fn now(&self) -> Tick {
        match self {
            Self::Real => real_now(),
            #[cfg(feature = "testing")]
            Self::Virtual(time) => time.now(),
        }
    }
}

/// The time on the clock that this thread follows: its runtime's, its blocking job's or the real one.
#[inline]
pub(crate) fn now() -> Tick {
    #[cfg(feature = "testing")]
    if let Some(now) =
        context::with(|scheduler| Some(scheduler?.clock.now())).or_else(inherited::now)
    {
        return now;
    }
    real_now()
}

/// Whether `deadline` has come. It costs less than [`now`] while the deadline is far.
#[inline]
pub(crate) fn has_passed(deadline: Tick) -> bool {
    let is_far = context::with(|scheduler| {
        scheduler.is_some_and(|scheduler| matches!(scheduler.clock, Clock::Real))
            && crate::sys::is_surely_before(deadline.saturating_sub(ORIGIN))
    });
    !is_far && deadline <= now()
}

/// Whether this thread is running a test on the virtual clock.
pub(crate) fn is_virtual() -> bool {
    context::with(|scheduler| {
        scheduler.is_some_and(|scheduler| !matches!(scheduler.clock, Clock::Real))
    })
}

#[inline]
pub(crate) fn real_now() -> Tick {
    ORIGIN + crate::sys::monotonic_nanos()
}

/// The length of `duration`, or as much of it as fits.
#[inline]
pub(crate) fn nanos(duration: Duration) -> u64 {
    duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos().into())
}
