//! Waiting a while for a task, without giving it up.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use super::{Sleep, sleep};
use crate::executor::{JoinHandle, TaskJoinError};

/// Waits at most `duration` for a task, and gives its handle back if that was not enough.
///
/// A task that has finished wins, even with a zero duration.
///
/// ```
/// use std::{future::pending, time::Duration};
/// use chaski::{task::spawn, time::{TimeoutJoinOutcome, timeout_join}};
///
/// chaski::block_on(async {
///     match timeout_join(Duration::from_millis(1), spawn(pending::<()>())).await {
///         TimeoutJoinOutcome::TimedOut(handle) => handle.abort(),
///         _ => unreachable!("the task never ends"),
///     }
/// });
/// ```
///
/// # Cancel safety
///
/// Dropping the future drops the handle, which detaches the task.
///
/// # Panics
///
/// If it has to wait outside a runtime.
#[inline]
#[track_caller]
pub fn timeout_join<T>(duration: Duration, handle: JoinHandle<T>) -> TimeoutJoin<T> {
    TimeoutJoin { handle: Some(handle), deadline: sleep(duration) }
}

/// How a [`timeout_join`] ended.
#[derive(Debug)]
pub enum TimeoutJoinOutcome<T> {
    /// The task finished with this output.
    Completed(T),
    /// The task panicked or was cancelled.
    JoinFailed(TaskJoinError),
    /// The task is still running.
    TimedOut(JoinHandle<T>),
}

/// The future of [`timeout_join`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct TimeoutJoin<T> {
    handle: Option<JoinHandle<T>>,
    deadline: Sleep,
}

impl<T> Future for TimeoutJoin<T> {
    type Output = TimeoutJoinOutcome<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut handle = self.handle.take().expect("`timeout_join` was polled after it had ended");
        Poll::Ready(match Pin::new(&mut handle).poll(cx) {
            Poll::Ready(Ok(output)) => TimeoutJoinOutcome::Completed(output),
            Poll::Ready(Err(error)) => TimeoutJoinOutcome::JoinFailed(error),
            Poll::Pending if Pin::new(&mut self.deadline).poll(cx).is_ready() => {
                TimeoutJoinOutcome::TimedOut(handle)
            }
            Poll::Pending => {
                self.handle = Some(handle);
                return Poll::Pending;
            }
        })
    }
}
