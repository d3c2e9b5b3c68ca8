//! Giving up on an operation at a deadline.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::{Instant, Sleep, sleep, sleep_until};
use crate::executor::{WaitMark, budget};

/// Runs `operation` for at most `duration`, counted from the first poll.
///
/// The operation is polled at least once, even with a zero duration, and it wins a tie.
///
/// ```
/// use std::{future::pending, time::Duration};
/// use chaski::time::timeout;
///
/// chaski::block_on(async {
///     assert_eq!(timeout(Duration::ZERO, async { 7 }).await, Ok(7));
///     assert!(timeout(Duration::from_millis(1), pending::<()>()).await.is_err());
/// });
/// ```
///
/// # Cancel safety
///
/// As safe as `operation`, which is dropped with this future.
///
/// # Panics
///
/// If it is polled outside a runtime.
#[inline]
#[track_caller]
pub fn timeout<F: IntoFuture>(duration: Duration, operation: F) -> Timeout<F::IntoFuture> {
    Timeout { operation: operation.into_future(), deadline: sleep(duration), started: false }
}

/// Runs `operation` until `deadline`, which several operations can share.
///
/// If the deadline is now or has passed, the operation is never polled. Once started, it wins a tie.
///
/// # Cancel safety
///
/// As safe as `operation`, which is dropped with this future.
///
/// # Panics
///
/// If it is polled outside a runtime.
#[inline]
#[track_caller]
pub fn timeout_at<F: IntoFuture>(deadline: Instant, operation: F) -> Timeout<F::IntoFuture> {
    Timeout { operation: operation.into_future(), deadline: sleep_until(deadline), started: false }
}

pin_project_lite::pin_project! {
    /// The future of [`timeout`] and [`timeout_at`].
    #[derive(Debug)]
    #[must_use = "futures do nothing unless awaited"]
    pub struct Timeout<F> {
        #[pin]
        operation: F,
        deadline: Sleep,
        started: bool,
    }
}

impl<F: Future> Future for Timeout<F> {
    type Output = Result<F::Output, TimeoutError>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let mut expired = false;
        if !*this.started {
            // The poll that the operation is promised must not be refused for lack of budget.
            ready!(budget::poll_available(cx));
            *this.started = true;
            let is_relative = this.deadline.is_relative();
            expired = this.deadline.start();
            if expired && !is_relative {
                budget::spend();
                return Poll::Ready(Err(TimeoutError));
            }
        }
        let waits = WaitMark::new();
        let mut poll = || this.operation.as_mut().poll(cx);
        // With no second poll to come, the first must not be cut short by what others have spent.
        let result = match if expired { budget::fresh(poll) } else { poll() } {
            Poll::Ready(output) => Ok(output),
            Poll::Pending if expired || this.deadline.poll_started(cx).is_ready() => {
                waits.retract();
                Err(TimeoutError)
            }
            Poll::Pending => return Poll::Pending,
        };
        budget::spend();
        Poll::Ready(result)
    }
}

/// The deadline came before the operation finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeoutError;

impl fmt::Display for TimeoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("operation timed out")
    }
}

impl std::error::Error for TimeoutError {}

impl From<TimeoutError> for std::io::Error {
    fn from(error: TimeoutError) -> Self {
        Self::new(std::io::ErrorKind::TimedOut, error)
    }
}
