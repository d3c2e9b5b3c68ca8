//! The small futures that advancements are built from.
//!
//! They are structs because a layer of `async fn` costs a state machine of its own, which the
//! optimizer does not always dissolve.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use crate::executor::budget;

/// Spends one unit of the task's cooperative budget, then awaits `future`.
///
/// When the budget has run out it first lets other tasks run. Wrap each step of a loop that might
/// never wait; [`advance`](super::AsyncIterator::advance) is `cooperative(source.next())`.
///
/// # Cancel safety
///
/// As cancel safe as `future`.
#[inline]
pub fn cooperative<F: Future>(future: F) -> Cooperative<F> {
    Cooperative { future, paid: false }
}

pin_project! {
    /// The future of [`cooperative`].
    #[derive(Debug)]
    #[must_use = "futures do nothing unless they are awaited"]
    pub struct Cooperative<F> {
        #[pin]
        future: F,
        paid: bool,
    }
}

impl<F: Future> Future for Cooperative<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        if !*this.paid {
            ready!(budget::poll_spend(cx));
            *this.paid = true;
        }
        this.future.poll(cx)
    }
}

pin_project! {
    /// Passes a future's output through a function.
    pub(crate) struct Then<F, G> {
        #[pin]
        future: F,
        finish: G,
    }
}

impl<F: Future, G: FnMut(F::Output) -> T, T> Then<F, G> {
    pub(crate) fn new(future: F, finish: G) -> Self {
        Self { future, finish }
    }
}

impl<F: Future, G: FnMut(F::Output) -> T, T> Future for Then<F, G> {
    type Output = T;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        let this = self.project();
        this.future.poll(cx).map(this.finish)
    }
}

pin_project! {
    /// Runs a future if there is one, and is ready with `None` if not.
    pub(super) struct Optional<F> {
        #[pin]
        future: Option<F>,
    }
}

impl<F> Optional<F> {
    pub(super) fn new(future: Option<F>) -> Self {
        Self { future }
    }
}

impl<F: Future> Future for Optional<F> {
    type Output = Option<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        match self.project().future.as_pin_mut() {
            Some(future) => future.poll(cx).map(Some),
            None => Poll::Ready(None),
        }
    }
}
