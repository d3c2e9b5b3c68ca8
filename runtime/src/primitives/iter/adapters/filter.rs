//! Skipping items.

use crate::primitives::iter::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};

/// The source that [`filter`](AsyncIterator::filter) returns.
///
/// Skipped items spend from the cooperative budget, so a long search lets other tasks run.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct Filter<S, F> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) keep: F,
}

impl<S: AsyncIterator, F: FnMut(&S::Item) -> bool> AsyncIterator for Filter<S, F> {
    type Item = S::Item;

    async fn next(&mut self) -> Option<S::Item> {
        loop {
            let item = self.source.advance().await?;
            if (self.keep)(&item) {
                return Some(item);
            }
        }
    }
}

impl<S: AsyncFallibleIterator, F: FnMut(&S::Item) -> bool> AsyncFallibleIterator for Filter<S, F> {
    type Item = S::Item;
    type Error = S::Error;

    async fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        while let Some(item) = self.source.advance().await? {
            if (self.keep)(&item) {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

impl<S: FallibleIterator, F: FnMut(&S::Item) -> bool> FallibleIterator for Filter<S, F> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        while let Some(item) = self.source.next()? {
            if (self.keep)(&item) {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}
