//! Adapters that yield exactly one item for each of their source's.

use crate::primitives::iter::futures::Then;
use crate::primitives::iter::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};

/// The source that [`map`](AsyncIterator::map) returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct Map<S, F> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) transform: F,
}

impl<S: AsyncIterator, U, F: FnMut(S::Item) -> U> AsyncIterator for Map<S, F> {
    type Item = U;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<U>> {
        Then::new(self.source.next(), |item| item.map(&mut self.transform))
    }
}

impl<S: AsyncFallibleIterator, U, F: FnMut(S::Item) -> U> AsyncFallibleIterator for Map<S, F> {
    type Item = U;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<U>, S::Error>> {
        Then::new(self.source.next(), |read| Ok(read?.map(&mut self.transform)))
    }
}

impl<S: FallibleIterator, U, F: FnMut(S::Item) -> U> FallibleIterator for Map<S, F> {
    type Item = U;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<U>, S::Error> {
        Ok(self.source.next()?.map(&mut self.transform))
    }
}

/// The source that [`map_async`](AsyncIterator::map_async) returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct MapAsync<S, F> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) transform: F,
}

impl<S: AsyncIterator, U, F: AsyncFnMut(S::Item) -> U> AsyncIterator for MapAsync<S, F> {
    type Item = U;

    async fn next(&mut self) -> Option<U> {
        let item = self.source.next().await?;
        Some((self.transform)(item).await)
    }
}

impl<S: AsyncFallibleIterator, U, F: AsyncFnMut(S::Item) -> U> AsyncFallibleIterator
    for MapAsync<S, F>
{
    type Item = U;
    type Error = S::Error;

    async fn next(&mut self) -> Result<Option<U>, S::Error> {
        let Some(item) = self.source.next().await? else { return Ok(None) };
        Ok(Some((self.transform)(item).await))
    }
}

/// The source that [`map_err`](AsyncFallibleIterator::map_err) returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct MapErr<S, F> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) transform: F,
}

impl<S: AsyncFallibleIterator, X, F: FnMut(S::Error) -> X> AsyncFallibleIterator for MapErr<S, F> {
    type Item = S::Item;
    type Error = X;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<S::Item>, X>> {
        Then::new(self.source.next(), |read| read.map_err(&mut self.transform))
    }
}

impl<S: FallibleIterator, X, F: FnMut(S::Error) -> X> FallibleIterator for MapErr<S, F> {
    type Item = S::Item;
    type Error = X;

    #[inline]
    fn next(&mut self) -> Result<Option<S::Item>, X> {
        self.source.next().map_err(&mut self.transform)
    }
}

/// The source that [`inspect`](AsyncIterator::inspect) returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct Inspect<S, F> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) observe: F,
}

impl<S: AsyncIterator, F: FnMut(&S::Item)> AsyncIterator for Inspect<S, F> {
    type Item = S::Item;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<S::Item>> {
        Then::new(self.source.next(), |item| item.inspect(&mut self.observe))
    }
}

impl<S: AsyncFallibleIterator, F: FnMut(&S::Item)> AsyncFallibleIterator for Inspect<S, F> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<S::Item>, S::Error>> {
        Then::new(self.source.next(), |read| Ok(read?.inspect(&mut self.observe)))
    }
}

impl<S: FallibleIterator, F: FnMut(&S::Item)> FallibleIterator for Inspect<S, F> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        Ok(self.source.next()?.inspect(&mut self.observe))
    }
}
