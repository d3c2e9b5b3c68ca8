//! Sources that never wait and may fail.

use super::common_adapters;
use crate::primitives::iter::adapters;
use crate::primitives::iter::consume::{self, feed, mode, sync_consumers};

/// A synchronous source that may fail to advance. Its consumers need no runtime.
///
/// ```
/// use chaski::iter::{ConsumptionFailure, FallibleIterator};
///
/// struct Fuse(u8);
///
/// impl FallibleIterator for Fuse {
///     type Item = u8;
///     type Error = &'static str;
///
///     fn next(&mut self) -> Result<Option<u8>, &'static str> {
///         self.0 = self.0.checked_sub(1).ok_or("blown")?;
///         Ok(Some(self.0))
///     }
/// }
///
/// let outcome = Fuse(2).for_each(|n| println!("{n}")).run();
/// assert_eq!(outcome.progress().delivered, 2);
/// assert_eq!(outcome.into_result(), Err(ConsumptionFailure::Source("blown")));
/// ```
#[must_use = "a source does nothing until it is advanced"]
pub trait FallibleIterator {
    /// What the source yields.
    type Item;
    /// Why it can fail to advance.
    type Error;

    /// The next item, or `Ok(None)` on exhaustion.
    ///
    /// # Errors
    ///
    /// Whatever kept the source from advancing.
    fn next(&mut self) -> Result<Option<Self::Item>, Self::Error>;

    common_adapters!();

    /// Transforms the source's error.
    fn map_err<X, F: FnMut(Self::Error) -> X>(self, transform: F) -> adapters::MapErr<Self, F>
    where
        Self: Sized,
    {
        adapters::MapErr { source: self, transform }
    }

    /// Combines every item into one value.
    ///
    /// # Errors
    ///
    /// The source's first error.
    fn fold<B, F>(mut self, initial: B, mut combine: F) -> Result<B, Self::Error>
    where
        Self: Sized,
        F: FnMut(B, Self::Item) -> B,
    {
        let mut folded = initial;
        while let Some(item) = self.next()? {
            folded = combine(folded, item);
        }
        Ok(folded)
    }

    /// Hands every item to `callback`, with no policies or progress.
    ///
    /// # Errors
    ///
    /// The source's first error.
    fn try_for_each(self, mut callback: impl FnMut(Self::Item)) -> Result<(), Self::Error>
    where
        Self: Sized,
    {
        self.fold((), |(), item| callback(item))
    }

    /// Gathers every item, with no policies or progress.
    ///
    /// # Errors
    ///
    /// The source's first error. The items before it are dropped; `collect` keeps them.
    fn try_collect(self) -> Result<Vec<Self::Item>, Self::Error>
    where
        Self: Sized,
    {
        let mut items = Vec::new();
        self.try_for_each(|item| items.push(item))?;
        Ok(items)
    }

    /// Makes the next consumer deliver `Ok` values and apply its item policy to `Err` items.
    /// Without this, a `Result` is a value like any other.
    fn results<T, E>(self) -> consume::Results<feed::FromFallible<Self>, mode::Immediate>
    where
        Self: Sized + FallibleIterator<Item = Result<T, E>>,
    {
        consume::Results::new(feed::FromFallible(self))
    }

    sync_consumers!(, mode::Immediate, feed::FromFallible<Self>, Self::Item, (), feed::FromFallible);
}

impl<S: FallibleIterator + ?Sized> FallibleIterator for &mut S {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        S::next(self)
    }
}

impl<S: FallibleIterator + ?Sized> FallibleIterator for Box<S> {
    type Item = S::Item;
    type Error = S::Error;

    #[inline]
    fn next(&mut self) -> Result<Option<S::Item>, S::Error> {
        S::next(self)
    }
}
