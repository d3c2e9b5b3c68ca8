//! Ready-made sources: iterators, closures and channels.

use std::future::poll_fn;

use super::futures::cooperative;
use super::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};
use crate::executor::budget;
use crate::primitives::channel::Receiver;

/// An async source that yields the elements of `items`.
///
/// It never waits, but it gives other tasks a turn when the cooperative budget runs out.
///
/// ```
/// use chaski::iter::{self, AsyncIterator};
///
/// assert_eq!(chaski::block_on(iter::from_iter(1..=4).fold(0, |sum, n| sum + n)), 10);
/// ```
///
/// # Cancel safety
///
/// A dropped advancement loses no item.
pub fn from_iter<I: IntoIterator>(items: I) -> FromIter<I::IntoIter> {
    FromIter(items.into_iter())
}

/// The source that [`from_iter`] returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct FromIter<I>(I);

impl<I: Iterator> AsyncIterator for FromIter<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<I::Item>> {
        poll_fn(|cx| budget::poll_spend(cx).map(|()| self.0.next()))
    }

    #[inline]
    fn advance(&mut self) -> impl Future<Output = Option<I::Item>> {
        self.next()
    }
}

/// A source that awaits `produce` for each item, until it returns `None`.
///
/// ```
/// use chaski::iter::{self, AsyncIterator};
///
/// let mut stack = vec!['a', 'b'];
/// let popped = chaski::block_on(iter::from_fn(async || stack.pop()).collect().run());
/// assert_eq!(popped.into_result(), Ok(vec!['b', 'a']));
/// ```
///
/// # Cancel safety
///
/// A dropped advancement drops the call in progress, and the next one calls `produce` afresh.
pub fn from_fn<T, F: AsyncFnMut() -> Option<T>>(produce: F) -> FromFn<F> {
    FromFn(produce)
}

/// The source that [`from_fn`] returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct FromFn<F>(F);

impl<T, F: AsyncFnMut() -> Option<T>> AsyncIterator for FromFn<F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<T>> {
        cooperative((self.0)())
    }
}

/// [`from_fn`] for a closure that can fail.
///
/// # Cancel safety
///
/// A dropped advancement drops the call in progress, and the next one calls `produce` afresh.
pub fn try_from_fn<T, E, F: AsyncFnMut() -> Result<Option<T>, E>>(produce: F) -> TryFromFn<F> {
    TryFromFn(produce)
}

/// The source that [`try_from_fn`] returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct TryFromFn<F>(F);

impl<T, E, F: AsyncFnMut() -> Result<Option<T>, E>> AsyncFallibleIterator for TryFromFn<F> {
    type Item = T;
    type Error = E;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<T>, E>> {
        cooperative((self.0)())
    }
}

/// A synchronous source that calls `produce` for each item, until it returns `Ok(None)`.
pub fn sync_try_from_fn<T, E, F: FnMut() -> Result<Option<T>, E>>(produce: F) -> SyncTryFromFn<F> {
    SyncTryFromFn(produce)
}

/// The source that [`sync_try_from_fn`] returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct SyncTryFromFn<F>(F);

impl<T, E, F: FnMut() -> Result<Option<T>, E>> FallibleIterator for SyncTryFromFn<F> {
    type Item = T;
    type Error = E;

    #[inline]
    fn next(&mut self) -> Result<Option<T>, E> {
        (self.0)()
    }
}

/// Yields messages until the channel is closed and empty. A dropped advancement loses none.
impl<T> AsyncIterator for Receiver<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<T>> {
        self.recv()
    }
}
