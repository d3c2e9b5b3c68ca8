//! Expanding each item into several.

use crate::primitives::iter::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};

/// The source that [`flat_map`](AsyncIterator::flat_map) returns.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct FlatMap<S, F, I> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) expand: F,
    pub(in crate::primitives::iter) current: Option<I>,
}

impl<S, F, I: Iterator> FlatMap<S, F, I> {
    /// The next element of the current collection, which is dropped once it is used up.
    #[inline]
    fn buffered(&mut self) -> Option<I::Item> {
        let element = self.current.as_mut()?.next();
        if element.is_none() {
            self.current = None;
        }
        element
    }
}

impl<S: AsyncIterator, U: IntoIterator, F: FnMut(S::Item) -> U> AsyncIterator
    for FlatMap<S, F, U::IntoIter>
{
    type Item = U::Item;

    async fn next(&mut self) -> Option<U::Item> {
        loop {
            if let Some(element) = self.buffered() {
                return Some(element);
            }
            let item = self.source.advance().await?;
            self.current = Some((self.expand)(item).into_iter());
        }
    }
}

impl<S: AsyncFallibleIterator, U: IntoIterator, F: FnMut(S::Item) -> U> AsyncFallibleIterator
    for FlatMap<S, F, U::IntoIter>
{
    type Item = U::Item;
    type Error = S::Error;

    async fn next(&mut self) -> Result<Option<U::Item>, S::Error> {
        loop {
            if let Some(element) = self.buffered() {
                return Ok(Some(element));
            }
            let Some(item) = self.source.advance().await? else { return Ok(None) };
            self.current = Some((self.expand)(item).into_iter());
        }
    }
}

impl<S: FallibleIterator, U: IntoIterator, F: FnMut(S::Item) -> U> FallibleIterator
    for FlatMap<S, F, U::IntoIter>
{
    type Item = U::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<U::Item>, S::Error> {
        loop {
            if let Some(element) = self.buffered() {
                return Ok(Some(element));
            }
            let Some(item) = self.source.next()? else { return Ok(None) };
            self.current = Some((self.expand)(item).into_iter());
        }
    }
}
