//! Sources that may wait and may fail.

use futures_core::Stream;

use super::{async_adapters, common_adapters};
use crate::primitives::iter::consume::{self, async_consumers, feed, mode, sync_consumers};
use crate::primitives::iter::futures::cooperative;
use crate::primitives::iter::{adapters, stream};

/// A single-pass source that may wait, and may fail to advance.
///
/// A failure to advance stops every consumer, whatever its policies. A source whose records can
/// be bad one by one yields `Result` items instead; see [`results`](Self::results).
///
/// ```
/// use chaski::iter::AsyncFallibleIterator;
///
/// struct Pages(u32);
///
/// impl AsyncFallibleIterator for Pages {
///     type Item = [u32; 2];
///     type Error = &'static str;
///
///     async fn next(&mut self) -> Result<Option<[u32; 2]>, &'static str> {
///         self.0 += 10;
///         if self.0 > 20 { Err("quota used up") } else { Ok(Some([self.0, self.0 + 1])) }
///     }
/// }
///
/// let mut ids = Vec::new();
/// let ended = chaski::block_on(async {
///     let mut rows = Pages(0).flat_map(|page| page);
///     while let Some(id) = rows.advance().await? {
///         ids.push(id);
///     }
///     Ok(())
/// });
/// assert_eq!((ids, ended), (vec![10, 11, 20, 21], Err("quota used up")));
/// ```
#[must_use = "a source does nothing until it is advanced"]
pub trait AsyncFallibleIterator {
    /// What the source yields.
    type Item;
    /// Why it can fail to advance.
    type Error;

    /// Waits for the next item. `Ok(None)` means exhaustion, never "try again".
    ///
    /// # Cancel safety
    ///
    /// Each source says whether a dropped advancement loses an item. The adapters lose none of
    /// their own, except [`map_async`](Self::map_async).
    fn next(&mut self) -> impl Future<Output = Result<Option<Self::Item>, Self::Error>>;

    /// [`next`](Self::next) for loops: it also spends from the task's cooperative budget, so a
    /// source that is always ready cannot starve other tasks or an enclosing timeout.
    ///
    /// # Cancel safety
    ///
    /// The same as `next`.
    #[inline]
    fn advance(&mut self) -> impl Future<Output = Result<Option<Self::Item>, Self::Error>> {
        cooperative(self.next())
    }

    common_adapters!();
    async_adapters!();

    /// Transforms the source's error.
    fn map_err<X, F: FnMut(Self::Error) -> X>(self, transform: F) -> adapters::MapErr<Self, F>
    where
        Self: Sized,
    {
        adapters::MapErr { source: self, transform }
    }

    /// Combines every item into one value, or returns the source's error.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future drops the value built so far.
    fn fold<B, F>(
        mut self,
        initial: B,
        mut combine: F,
    ) -> impl Future<Output = Result<B, Self::Error>>
    where
        Self: Sized,
        F: FnMut(B, Self::Item) -> B,
    {
        async move {
            let mut folded = initial;
            while let Some(item) = self.advance().await? {
                folded = combine(folded, item);
            }
            Ok(folded)
        }
    }

    /// Turns the source into a [`Stream`] of results that ends after the first error, with no
    /// allocation. The stream keeps an unfinished advancement between polls.
    fn into_stream(self) -> impl Stream<Item = Result<Self::Item, Self::Error>>
    where
        Self: Sized,
    {
        stream::unfold(self, |mut source: Self| async move {
            let result = source.advance().await.transpose()?;
            let rest = result.is_ok().then_some(source);
            Some((result, rest))
        })
    }

    /// Makes the next consumer deliver `Ok` values and apply its item policy to `Err` items.
    /// Without this, a `Result` is a value like any other.
    fn results<T, E>(self) -> consume::Results<feed::FromAsyncFallible<Self>>
    where
        Self: Sized + AsyncFallibleIterator<Item = Result<T, E>>,
    {
        consume::Results::new(feed::FromAsyncFallible(self))
    }

    sync_consumers!(
        , mode::Sequential, feed::FromAsyncFallible<Self>, Self::Item, (), feed::FromAsyncFallible
    );
    async_consumers!(, feed::FromAsyncFallible<Self>, Self::Item, feed::FromAsyncFallible);
}

impl<S: AsyncFallibleIterator + ?Sized> AsyncFallibleIterator for &mut S {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<S::Item>, S::Error>> {
        S::next(self)
    }
}

impl<S: AsyncFallibleIterator + ?Sized> AsyncFallibleIterator for Box<S> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<S::Item>, S::Error>> {
        S::next(self)
    }
}
