//! A prefix of a source.

use crate::primitives::iter::futures::{Optional, Then};
use crate::primitives::iter::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};

/// The source that [`take`](AsyncIterator::take) returns.
///
/// Only yielded items count: an advancement that fails or is dropped uses up nothing.
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is advanced"]
pub struct Take<S> {
    pub(in crate::primitives::iter) source: S,
    pub(in crate::primitives::iter) remaining: usize,
}

impl<S: AsyncIterator> AsyncIterator for Take<S> {
    type Item = S::Item;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<S::Item>> {
        let advancement = (self.remaining > 0).then(|| self.source.next());
        Then::new(Optional::new(advancement), |item| item?.inspect(|_| self.remaining -= 1))
    }
}

impl<S: AsyncFallibleIterator> AsyncFallibleIterator for Take<S> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Result<Option<S::Item>, S::Error>> {
        let advancement = (self.remaining > 0).then(|| self.source.next());
        Then::new(Optional::new(advancement), |read| {
            Ok(read.unwrap_or(Ok(None))?.inspect(|_| self.remaining -= 1))
        })
    }
}

impl<S: FallibleIterator> FallibleIterator for Take<S> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        if self.remaining == 0 {
            return Ok(None);
        }
        Ok(self.source.next()?.inspect(|_| self.remaining -= 1))
    }
}
