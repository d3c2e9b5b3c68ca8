//! The traits that sources implement.

mod async_fallible_iterator;
mod async_iterator;
mod fallible_iterator;

pub use async_fallible_iterator::AsyncFallibleIterator;
pub use async_iterator::{AsyncIterable, AsyncIterator};
pub use fallible_iterator::FallibleIterator;

/// The adapter methods that all three protocols have.
macro_rules! common_adapters {
    () => {
        /// Lends the source to an adapter or consumer, so that it can be used again afterwards.
        fn by_ref(&mut self) -> &mut Self {
            self
        }

        /// Transforms each item as it is requested. A `Result` that `transform` returns is an
        /// ordinary item, not a failure of the source.
        fn map<U, F: FnMut(Self::Item) -> U>(self, transform: F) -> adapters::Map<Self, F>
        where
            Self: Sized,
        {
            adapters::Map { source: self, transform }
        }

        /// Ends after `count` items, without advancing the source past the last of them.
        ///
        /// Unlike `max_items`, this defines the input: a consumer of the prefix completes.
        fn take(self, count: usize) -> adapters::Take<Self>
        where
            Self: Sized,
        {
            adapters::Take { source: self, remaining: count }
        }

        /// Yields only the items that `keep` accepts.
        fn filter<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> adapters::Filter<Self, F>
        where
            Self: Sized,
        {
            adapters::Filter { source: self, keep }
        }

        /// Shows each item to `observe` as it passes.
        fn inspect<F: FnMut(&Self::Item)>(self, observe: F) -> adapters::Inspect<Self, F>
        where
            Self: Sized,
        {
            adapters::Inspect { source: self, observe }
        }

        /// Yields the elements of each collection that `expand` returns, such as a page's rows.
        /// The source advances only when the last collection is used up.
        fn flat_map<U, F>(self, expand: F) -> adapters::FlatMap<Self, F, U::IntoIter>
        where
            Self: Sized,
            U: IntoIterator,
            F: FnMut(Self::Item) -> U,
        {
            adapters::FlatMap { source: self, expand, current: None }
        }
    };
}
use common_adapters;

/// The adapter methods that only the two async protocols have.
macro_rules! async_adapters {
    () => {
        /// Transforms each item with an async closure, awaited once before the item is yielded.
        ///
        /// # Cancel safety
        ///
        /// An advancement dropped while `transform` runs drops the item that it was given.
        fn map_async<U, F>(self, transform: F) -> adapters::MapAsync<Self, F>
        where
            Self: Sized,
            F: AsyncFnMut(Self::Item) -> U,
        {
            adapters::MapAsync { source: self, transform }
        }
    };
}
use async_adapters;
