//! Sources that may wait and cannot fail.

use futures_core::Stream;

use super::{async_adapters, common_adapters};
use crate::primitives::iter::consume::{self, async_consumers, feed, mode, sync_consumers};
use crate::primitives::iter::futures::cooperative;
use crate::primitives::iter::{adapters, stream};

/// A collection that can be read any number of times, each through a fresh [`AsyncIterator`].
///
/// ```
/// use chaski::iter::{self, AsyncIterable, AsyncIterator};
///
/// struct Shelf(Vec<u32>);
///
/// impl AsyncIterable for Shelf {
///     type Item = u32;
///
///     fn async_iter(&self) -> impl AsyncIterator<Item = u32> {
///         iter::from_iter(self.0.iter().copied())
///     }
/// }
///
/// let shelf = Shelf(vec![4, 5]);
/// assert_eq!(chaski::block_on(shelf.async_iter().next()), Some(4));
/// assert_eq!(chaski::block_on(shelf.async_iter().next()), Some(4));
/// ```
pub trait AsyncIterable {
    /// What its iterators yield.
    type Item;

    /// Starts a new pass, without waiting or reading anything.
    fn async_iter(&self) -> impl AsyncIterator<Item = Self::Item>;
}

/// A single-pass source whose next item may need waiting for.
///
/// Implement [`next`](Self::next) as an `async fn`. There is no pinning, polling or boxing.
///
/// ```
/// use chaski::iter::AsyncIterator;
///
/// struct Countdown(u32);
///
/// impl AsyncIterator for Countdown {
///     type Item = u32;
///
///     async fn next(&mut self) -> Option<u32> {
///         chaski::task::yield_now().await;
///         self.0 = self.0.checked_sub(1)?;
///         Some(self.0)
///     }
/// }
///
/// let doubled = chaski::block_on(Countdown(3).map(|n| n * 2).collect().run());
/// assert_eq!(doubled.into_result(), Ok(vec![4, 2, 0]));
/// ```
#[must_use = "a source does nothing until it is advanced"]
pub trait AsyncIterator {
    /// What the source yields.
    type Item;

    /// Waits for the next item. `None` means exhaustion, never "try again".
    ///
    /// # Cancel safety
    ///
    /// Each source says whether a dropped advancement loses an item. The adapters lose none of
    /// their own, except [`map_async`](Self::map_async).
    fn next(&mut self) -> impl Future<Output = Option<Self::Item>>;

    /// [`next`](Self::next) for loops: it also spends from the task's cooperative budget, so a
    /// source that is always ready cannot starve other tasks or an enclosing timeout.
    ///
    /// # Cancel safety
    ///
    /// The same as `next`.
    #[inline]
    fn advance(&mut self) -> impl Future<Output = Option<Self::Item>> {
        cooperative(self.next())
    }

    common_adapters!();
    async_adapters!();

    /// Combines every item into one value.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future drops the value built so far.
    fn fold<B, F>(mut self, initial: B, mut combine: F) -> impl Future<Output = B>
    where
        Self: Sized,
        F: FnMut(B, Self::Item) -> B,
    {
        async move {
            let mut folded = initial;
            while let Some(item) = self.advance().await {
                folded = combine(folded, item);
            }
            folded
        }
    }

    /// Turns the source into a [`Stream`], with no allocation. The stream keeps an unfinished
    /// advancement between polls, and drops the source on exhaustion.
    fn into_stream(self) -> impl Stream<Item = Self::Item>
    where
        Self: Sized,
    {
        stream::unfold(self, |mut source: Self| async move {
            source.advance().await.map(|item| (item, Some(source)))
        })
    }

    /// Makes the next consumer deliver `Ok` values and apply its item policy to `Err` items.
    /// Without this, a `Result` is a value like any other.
    fn results<T, E>(self) -> consume::Results<feed::FromAsync<Self>>
    where
        Self: Sized + AsyncIterator<Item = Result<T, E>>,
    {
        consume::Results::new(feed::FromAsync(self))
    }

    sync_consumers!(, mode::Sequential, feed::FromAsync<Self>, Self::Item, (), feed::FromAsync);
    async_consumers!(, feed::FromAsync<Self>, Self::Item, feed::FromAsync);
}

impl<S: AsyncIterator + ?Sized> AsyncIterator for &mut S {
    type Item = S::Item;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<S::Item>> {
        S::next(self)
    }
}

impl<S: AsyncIterator + ?Sized> AsyncIterator for Box<S> {
    type Item = S::Item;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<S::Item>> {
        S::next(self)
    }
}
