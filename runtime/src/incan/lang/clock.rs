//! Durations and the test clock, in Incan's units.

use std::fmt;
use std::time::Duration;

/// `value` units of `nanoseconds` each. A negative value is zero.
pub fn duration(value: i64, nanoseconds: u64) -> Duration {
    let total = u128::from(value.max(0).unsigned_abs()) * u128::from(nanoseconds);
    Duration::from_nanos_u128(total.min(Duration::MAX.as_nanos()))
}

/// `std.async.time.Duration`, which is a plain model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SplitDuration {
    /// The whole seconds.
    pub secs: i64,
    /// The rest.
    pub nanos: i64,
}

impl From<Duration> for SplitDuration {
    fn from(duration: Duration) -> Self {
        let secs = i64::try_from(duration.as_secs()).unwrap_or(i64::MAX);
        Self { secs, nanos: duration.subsec_nanos().into() }
    }
}

/// An instant that the clock cannot represent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateTimeError;

impl fmt::Display for DateTimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("the instant is out of range")
    }
}

/// `std.testing.VirtualClock`. Without the `testing` feature no value of it exists, so a file that
/// holds both `main` and tests still builds.
#[derive(Clone, Debug)]
pub struct VirtualClock(
    #[cfg(feature = "testing")] crate::testing::VirtualClock,
    #[cfg(not(feature = "testing"))] std::convert::Infallible,
);

impl VirtualClock {
    /// Moves virtual time forward, running what falls due.
    ///
    /// # Cancel safety
    ///
    /// Dropping it leaves the clock wherever it had got to.
    #[track_caller]
    pub fn advance(&self, seconds: f64) -> impl Future<Output = ()> {
        let duration = crate::incan::time::clamp_seconds(seconds);
        #[cfg(feature = "testing")]
        return self.0.advance(duration);
        #[cfg(not(feature = "testing"))]
        async move {
            match (self.0, duration) {}
        }
    }

    /// Lets every other task run until all are idle, and leaves the clock alone.
    ///
    /// # Cancel safety
    ///
    /// It holds nothing, so dropping it loses nothing.
    #[track_caller]
    pub fn settle(&self) -> impl Future<Output = ()> {
        self.advance(0.0)
    }

    /// From now on, lets the clock move while blocking jobs run.
    pub fn ignore_blocking_jobs(&self) {
        #[cfg(feature = "testing")]
        self.0.ignore_blocking_jobs();
    }
}

#[cfg(feature = "testing")]
impl From<crate::testing::VirtualClock> for VirtualClock {
    fn from(clock: crate::testing::VirtualClock) -> Self {
        Self(clock)
    }
}
