//! Conversions between our sources and [`Stream`].

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use pin_project_lite::pin_project;

use super::futures::{Then, cooperative};
use super::{AsyncFallibleIterator, AsyncIterator};

/// A source that yields a stream's items. Pin a stream that is not `Unpin` first, with
/// [`std::pin::pin!`] or [`Box::pin`].
///
/// # Cancel safety
///
/// A dropped advancement loses no item.
pub fn from_stream<S: Stream + Unpin>(stream: S) -> FromStream<S> {
    FromStream(stream)
}

/// The source that [`from_stream`] returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct FromStream<S>(S);

impl<S: Stream + Unpin> AsyncIterator for FromStream<S> {
    type Item = S::Item;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<S::Item>> {
        cooperative(poll_fn(|cx| Pin::new(&mut self.0).poll_next(cx)))
    }
}

/// A fallible source, for which an `Err` from the stream is a failure to advance.
///
/// To go on past errors under a policy, use [`from_stream`] and
/// [`results`](AsyncIterator::results).
///
/// # Cancel safety
///
/// A dropped advancement loses no item.
pub fn from_try_stream<T, E, S: Stream<Item = Result<T, E>> + Unpin>(
    stream: S,
) -> FromTryStream<S> {
    FromTryStream(FromStream(stream))
}

/// The source that [`from_try_stream`] returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct FromTryStream<S>(FromStream<S>);

impl<T, E, S: Stream<Item = Result<T, E>> + Unpin> AsyncFallibleIterator for FromTryStream<S> {
    type Item = T;
    type Error = E;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<T>, E>> {
        Then::new(self.0.next(), Option::transpose)
    }
}

/// A stream that moves `source` into each `step`, which hands it back if there may be more.
///
/// Moving it in and out is what lets a future that borrows the source live beside it, safely.
pub(super) fn unfold<S, T, F>(source: S, step: impl FnMut(S) -> F) -> impl Stream<Item = T>
where
    F: Future<Output = Option<(T, Option<S>)>>,
{
    Unfold { source: Some(source), step, running: None }
}

pin_project! {
    struct Unfold<S, G, F> {
        source: Option<S>,
        step: G,
        #[pin]
        running: Option<F>,
    }
}

impl<S, T, G, F> Stream for Unfold<S, G, F>
where
    G: FnMut(S) -> F,
    F: Future<Output = Option<(T, Option<S>)>>,
{
    type Item = T;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let mut this = self.project();
        if let Some(source) = this.source.take() {
            this.running.set(Some((this.step)(source)));
        }
        let Some(running) = this.running.as_mut().as_pin_mut() else { return Poll::Ready(None) };
        let stepped = ready!(running.poll(cx));
        this.running.set(None);
        Poll::Ready(stepped.map(|(item, rest)| {
            *this.source = rest;
            item
        }))
    }
}
