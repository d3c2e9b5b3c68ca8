//! The ways in to the consumers that are not protocol methods.

use std::marker::PhantomData;

use super::feed::{Feed, FromIterator, Split};
use super::{async_consumers, mode, sync_consumers};
use crate::primitives::iter::consume;

/// Gives an ordinary iterator the policy-aware consumers. They need no runtime.
///
/// ```
/// use chaski::iter::{self, Collected, ErrorPolicy};
///
/// let numbers = "7 seven 8".split(' ').map(str::parse::<u8>);
/// let outcome = iter::sync(numbers).results().collect().item_policy(ErrorPolicy::CollectAll).run();
///
/// let Collected::Completed { values, failures, .. } = outcome else { panic!("stopped early") };
/// assert_eq!((values, failures.len()), (vec![7, 8], 1));
/// ```
pub fn sync<I: IntoIterator>(items: I) -> SyncSource<I::IntoIter> {
    SyncSource(items.into_iter())
}

/// An iterator with the policy-aware consumers, from [`sync`].
#[derive(Clone, Debug)]
#[must_use = "a source does nothing until it is consumed"]
pub struct SyncSource<I>(I);

impl<I: Iterator> SyncSource<I> {
    /// Makes the next consumer deliver `Ok` values and apply its item policy to `Err` items.
    /// Without this, a `Result` is a value like any other.
    pub fn results<T, E>(self) -> Results<FromIterator<I>, mode::Immediate>
    where
        I: Iterator<Item = Result<T, E>>,
    {
        Results::new(self.into_feed())
    }

    sync_consumers!(pub, mode::Immediate, FromIterator<I>, I::Item, (), Self::into_feed);

    fn into_feed(self) -> FromIterator<I> {
        FromIterator(self.0)
    }
}

/// A source of `Result` items, whose consumers deliver the `Ok` values and have an item policy.
/// [`results`](crate::iter::AsyncIterator::results) returns it.
#[derive(Debug)]
#[must_use = "a source does nothing until it is consumed"]
pub struct Results<F, Mode = mode::Sequential>(F, PhantomData<Mode>);

impl<F, Mode> Results<F, Mode> {
    pub(in crate::primitives::iter) fn new(feed: F) -> Self {
        Self(feed, PhantomData)
    }

    fn into_feed(self) -> Split<F> {
        Split(self.0)
    }
}

impl<T, E, F: Feed<Value = Result<T, E>>, Mode: Default> Results<F, Mode> {
    sync_consumers!(pub, Mode, Split<F>, T, E, Self::into_feed);
}

impl<T, E, F: Feed<Value = Result<T, E>>> Results<F> {
    async_consumers!(pub, Split<F>, T, Self::into_feed);
}
