//! `std.async.race`, and what `race for` expands to.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::task::RuntimeFuture;
use super::time::timeout;
use crate::primitives::iter::Then;
use crate::race::Race;

/// An operation and what to make of its output. It may borrow.
#[must_use = "an arm does nothing until it is raced"]
pub struct ScopedRaceArm<'a, R>(Pin<Box<dyn Future<Output = R> + 'a>>);

/// An arm that borrows nothing.
pub type RaceArm<R> = ScopedRaceArm<'static, R>;

/// What an [`arm`] calls if it wins.
pub trait RuntimeRaceCallback<T, R>: FnOnce(T) -> R + 'static {}

impl<T, R, F: FnOnce(T) -> R + 'static> RuntimeRaceCallback<T, R> for F {}

/// Makes an arm for [`race`]. `on_win` is called only if `awaitable` wins.
pub fn arm<T, R, F: RuntimeFuture<T>, C: RuntimeRaceCallback<T, R>>(
    awaitable: F,
    on_win: C,
) -> RaceArm<R> {
    scoped_arm(awaitable, on_win)
}

/// Like [`arm`], but the operation and the callback may borrow.
pub fn scoped_arm<'a, T, R, F: Future<Output = T> + 'a, C: FnOnce(T) -> R + 'a>(
    awaitable: F,
    on_win: C,
) -> ScopedRaceArm<'a, R> {
    ScopedRaceArm(Box::pin(async move { on_win(awaitable.await) }))
}

/// Awaits the first of the arms to be ready, the earliest in a tie, and drops the others.
///
/// # Cancel safety
///
/// As safe as the arms, which are dropped with this future.
///
/// # Panics
///
/// If there is no arm.
#[track_caller]
pub fn race<R>(arms: Vec<ScopedRaceArm<'_, R>>) -> Race<Vec<ScopedRaceArm<'_, R>>> {
    crate::race::race(arms)
}

pub use race as scoped_race;

/// The output of `task`, or `None` if it takes longer than `seconds`.
///
/// # Cancel safety
///
/// As safe as `task`, which is dropped with this future.
#[track_caller]
pub fn race_timeout<T, F: Future<Output = T>>(
    seconds: f64,
    task: F,
) -> impl Future<Output = Option<T>> {
    Then::new(timeout(seconds, task), Result::ok)
}

impl<R> Future for ScopedRaceArm<'_, R> {
    type Output = R;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<R> {
        self.0.as_mut().poll(cx)
    }
}

impl<R> fmt::Debug for ScopedRaceArm<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RaceArm").finish_non_exhaustive()
    }
}
