//! Running one operation under a token.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::Cancelled;
use crate::executor::{WaitMark, budget};

/// How [`CancellationToken::run`](super::CancellationToken::run) ended.
///
/// A timeout or a failure of the operation is part of its own output, and so `Completed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Run<T> {
    /// The operation finished with this output.
    Completed(T),
    /// The token was cancelled first, and the operation has been dropped.
    Cancelled,
}

pin_project_lite::pin_project! {
    /// The future of [`CancellationToken::run`](super::CancellationToken::run).
    #[derive(Debug)]
    #[must_use = "futures do nothing unless awaited"]
    pub struct Running<'a, F> {
        stop: Cancelled<'a>,
        #[pin]
        operation: Option<F>,
    }
}

impl<'a, F> Running<'a, F> {
    #[inline]
    pub(super) fn new(stop: Cancelled<'a>, operation: F) -> Self {
        Self { stop, operation: Some(operation) }
    }
}

impl<F: Future> Future for Running<'_, F> {
    type Output = Run<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let Some(operation) = this.operation.as_mut().as_pin_mut() else {
            panic!("`run` was polled after it had completed");
        };
        ready!(budget::poll_available(cx));
        let waits = WaitMark::new();
        let run = if !this.stop.token.is_cancelled()
            && let Poll::Ready(output) = operation.poll(cx)
        {
            budget::spend();
            Run::Completed(output)
        } else {
            ready!(Pin::new(this.stop).poll(cx));
            waits.retract();
            Run::Cancelled
        };
        this.operation.set(None);
        Poll::Ready(run)
    }
}
