//! Waiting for a task, and stopping it.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::TaskJoinError;
use super::cell::Claim;
use crate::executor::{Hooks, Site, budget};

/// A task's result, as a future. Dropping the handle detaches the task, which goes on running.
///
/// The handle can go to another thread, or be awaited under another executor, if `T` is `Send`.
///
/// # Cancel safety
///
/// Awaiting `&mut handle` is cancel safe: the result stays until a poll returns it.
pub struct JoinHandle<T> {
    claim: Claim<T>,
}

impl<T> JoinHandle<T> {
    #[inline(always)]
    pub(super) fn new(claim: Claim<T>) -> Self {
        Self { claim }
    }

    /// Gives the task a name for a test's reports and traces, in place of its `async fn`'s. Outside
    /// a test it does nothing, and `name` is never formatted.
    #[inline]
    pub fn named(self, name: impl fmt::Display) -> Self {
        Hooks::named(|| self.claim.id(), name);
        self
    }

    /// Asks the task to stop at the `.await` where it is suspended.
    ///
    /// Its future is dropped before this handle resolves. A task that has finished keeps its result.
    ///
    /// ```
    /// chaski::block_on(async {
    ///     let handle = chaski::task::spawn(std::future::pending::<()>());
    ///     handle.abort();
    ///     assert!(handle.await.unwrap_err().is_cancelled());
    /// });
    /// ```
    pub fn abort(&self) {
        if !self.is_finished() {
            self.claim.abort();
        }
    }

    /// Whether the task has ended, in any way.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.claim.is_finished()
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, TaskJoinError>;

    #[inline]
    #[cfg_attr(feature = "testing", track_caller)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        ready!(budget::poll_available(cx));
        let outcome = self.claim.poll(cx.waker());
        #[cfg(feature = "testing")]
        if let Poll::Ready(Err(error)) = &outcome {
            error.observe();
        }
        match outcome {
            Poll::Ready(_) => budget::spend(),
            Poll::Pending => Site::caller().joins(|| self.claim.id()),
        }
        outcome
    }
}

// The output lives in the task's allocation, and is never pinned.
impl<T> Unpin for JoinHandle<T> {}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle").field("finished", &self.is_finished()).finish()
    }
}
