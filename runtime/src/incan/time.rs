//! `std.async.time`. Each function is its namesake in [`crate::time`], cancel safety included, with
//! the duration given by [`clamp_seconds`] or [`clamp_millis`].

use std::time::Duration;

use super::task::JoinHandle;
use crate::time::{self, Sleep, Timeout, TimeoutJoin};
pub use crate::time::{
    Instant, Interval, MissedTick, TimeoutError, TimeoutJoinOutcome, sleep_until, timeout_at,
};

/// Seconds as a duration. Negative, NaN and infinite are zero, and too many are the longest there is.
#[inline]
pub fn clamp_seconds(seconds: f64) -> Duration {
    if seconds.is_finite() && seconds > 0.0 { saturating_seconds(seconds) } else { Duration::ZERO }
}

/// Milliseconds as a duration. Negative is zero.
#[inline]
pub fn clamp_millis(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.max(0).unsigned_abs())
}

#[inline]
fn saturating_seconds(positive: f64) -> Duration {
    Duration::try_from_secs_f64(positive).unwrap_or(Duration::MAX)
}

/// Waits for `seconds`.
#[inline]
#[track_caller]
pub fn sleep(seconds: f64) -> Sleep {
    time::sleep(clamp_seconds(seconds))
}

/// Waits for `milliseconds`.
#[inline]
#[track_caller]
pub fn sleep_ms(milliseconds: i64) -> Sleep {
    time::sleep(clamp_millis(milliseconds))
}

/// Runs `task` for at most `seconds`. Work that is ready wins, even with none.
#[inline]
#[track_caller]
pub fn timeout<F: IntoFuture>(seconds: f64, task: F) -> Timeout<F::IntoFuture> {
    time::timeout(clamp_seconds(seconds), task)
}

/// Runs `task` for at most `milliseconds`. Work that is ready wins, even with none.
#[inline]
#[track_caller]
pub fn timeout_ms<F: IntoFuture>(milliseconds: i64, task: F) -> Timeout<F::IntoFuture> {
    time::timeout(clamp_millis(milliseconds), task)
}

/// Waits at most `seconds` for a task, which goes on running if that was not enough.
#[inline]
#[track_caller]
pub fn timeout_join<T>(seconds: f64, handle: JoinHandle<T>) -> TimeoutJoin<T> {
    time::timeout_join(clamp_seconds(seconds), handle)
}

/// Waits at most `milliseconds` for a task, which goes on running if that was not enough.
#[inline]
#[track_caller]
pub fn timeout_join_ms<T>(milliseconds: i64, handle: JoinHandle<T>) -> TimeoutJoin<T> {
    time::timeout_join(clamp_millis(milliseconds), handle)
}

/// The instant `seconds` from now.
#[inline]
pub fn deadline_after(seconds: f64) -> Instant {
    time::deadline_after(clamp_seconds(seconds))
}

/// The instant `milliseconds` from now.
#[inline]
pub fn deadline_after_ms(milliseconds: i64) -> Instant {
    time::deadline_after(clamp_millis(milliseconds))
}

/// Ticks now and every `seconds`. Any positive period is taken, as at least a nanosecond.
///
/// # Panics
///
/// If `seconds` is not positive.
#[inline]
#[track_caller]
pub fn interval(seconds: f64, missed: MissedTick) -> Interval {
    let shortest = Duration::from_nanos(1);
    let period =
        if seconds > 0.0 { saturating_seconds(seconds).max(shortest) } else { Duration::ZERO };
    time::interval(period).missed(missed)
}

/// Ticks now and every `milliseconds`.
///
/// # Panics
///
/// If `milliseconds` is not positive.
#[inline]
#[track_caller]
pub fn interval_ms(milliseconds: i64, missed: MissedTick) -> Interval {
    time::interval(clamp_millis(milliseconds)).missed(missed)
}

incan_errors!(TimeoutError);
