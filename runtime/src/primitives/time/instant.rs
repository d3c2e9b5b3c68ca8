//! The one kind of moment that every timer and deadline uses.

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

use crate::clock::{self, NEVER, ORIGIN, Tick};

/// A moment on the monotonic clock, or on a test's virtual one, exact to the nanosecond.
///
/// Arithmetic saturates and never panics. A moment more than four centuries ahead becomes a
/// deadline that never comes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(pub(crate) Tick);

impl Instant {
    /// The time now: virtual in a test on the virtual clock and in its blocking jobs, otherwise real.
    #[inline]
    pub fn now() -> Self {
        Self(clock::now())
    }

    /// The time since this moment, or zero if it has not come.
    pub fn elapsed(&self) -> Duration {
        Self::now().duration_since(*self)
    }

    /// The time from `earlier` to this moment, or zero if `earlier` is later.
    #[inline]
    pub fn duration_since(&self, earlier: Self) -> Duration {
        self.checked_duration_since(earlier).unwrap_or_default()
    }

    /// The time from `earlier` to this moment, unless `earlier` is later.
    #[inline]
    pub fn checked_duration_since(&self, earlier: Self) -> Option<Duration> {
        self.0.checked_sub(earlier.0).map(Duration::from_nanos)
    }

    /// This moment plus `duration`, if that can be represented.
    pub fn checked_add(&self, duration: Duration) -> Option<Self> {
        Some(*self + duration).filter(|sum| sum.0 != NEVER)
    }

    /// This moment less `duration`, if that can be represented.
    pub fn checked_sub(&self, duration: Duration) -> Option<Self> {
        self.0.checked_sub(clock::nanos(duration)).map(Self)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(clock::nanos(duration)))
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    /// A deadline that never comes stays one.
    fn sub(self, duration: Duration) -> Self {
        if self.0 == NEVER { self } else { Self(self.0.saturating_sub(clock::nanos(duration))) }
    }
}

impl Sub for Instant {
    type Output = Duration;

    #[inline]
    fn sub(self, earlier: Self) -> Duration {
        self.duration_since(earlier)
    }
}

impl AddAssign<Duration> for Instant {
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl SubAssign<Duration> for Instant {
    fn sub_assign(&mut self, duration: Duration) {
        *self = *self - duration;
    }
}

impl fmt::Debug for Instant {
    /// Shows the time since the clock started.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < ORIGIN { "-" } else { "" };
        match self.0 {
            NEVER => f.write_str("Instant(never)"),
            tick => write!(f, "Instant({sign}{:?})", Duration::from_nanos(tick.abs_diff(ORIGIN))),
        }
    }
}
