//! The consumer methods, written once for every kind of source.
//!
//! The macros take the methods' visibility, the feed's type, the value's type and a function
//! from `self` to the feed.

/// One method that starts a consumer with a callback.
macro_rules! consumer_method {
    (
        $(#[$attribute:meta])*
        $vis:vis fn $name:ident($($count:ident)?) as $ownership:ident, $style:ident;
        callback: $closure:ident($input:ty);
        mode: $mode:ty = $make_mode:expr;
        feed: $feed:ty = $into_feed:expr;
        shape: $shape:ty = $make_shape:expr;
    ) => {
        $(#[$attribute])*
        #[track_caller]
        $vis fn $name<'a, C, R>(self, $($count: usize,)? callback: C) -> consume::Consumer<
            'a,
            $mode,
            $feed,
            $shape,
            consume::callback::Call<consume::callback::$ownership, consume::callback::$style, C, R>,
        >
        where
            Self: Sized,
            C: $closure($input) -> R,
            R: $crate::primitives::iter::UnitResult,
        {
            let callback = consume::callback::Call::new(callback);
            consume::Consumer::new($make_mode, $into_feed(self), $make_shape, callback)
        }
    };
}
pub(in crate::primitives::iter) use consumer_method;

/// The consumers whose callback runs directly.
macro_rules! sync_consumers {
    ($vis:vis, $mode:ty, $feed:ty, $value:ty, $item_error:ty, $into_feed:expr) => {
        consume::consumer_method! {
            /// Lends each value to `callback`, which returns `()` or `Result<(), F>`. A value
            /// whose call fails or is stopped comes back in the outcome.
            ///
            /// Add options to the [`Consumer`](crate::iter::Consumer), then run it.
            $vis fn for_each() as Borrows, Direct;
            callback: FnMut(&$value);
            mode: $mode = Default::default();
            feed: $feed = $into_feed;
            shape: consume::shape::Each = consume::shape::Each;
        }

        consume::consumer_method! {
            /// [`for_each`](Self::for_each) with a callback that takes each value.
            $vis fn for_each_owned() as Takes, Direct;
            callback: FnMut($value);
            mode: $mode = Default::default();
            feed: $feed = $into_feed;
            shape: consume::shape::Each = consume::shape::Each;
        }

        consume::consumer_method! {
            /// Lends the values to `callback` in batches of `size`, in one reused buffer.
            ///
            /// A full batch is delivered before the next item is read, and exhaustion delivers
            /// the last, shorter one. No batch is empty. A stop never flushes: the partial batch
            /// is the outcome's `pending`.
            ///
            /// # Panics
            ///
            /// If `size` is zero.
            $vis fn for_each_batch(size) as Borrows, Direct;
            callback: FnMut(&Vec<$value>);
            mode: $mode = Default::default();
            feed: $feed = $into_feed;
            shape: consume::shape::Batches<$value> = consume::shape::Batches::new(size);
        }

        consume::consumer_method! {
            /// [`for_each_batch`](Self::for_each_batch) with a callback that takes each batch.
            $vis fn for_each_batch_owned(size) as Takes, Direct;
            callback: FnMut(Vec<$value>);
            mode: $mode = Default::default();
            feed: $feed = $into_feed;
            shape: consume::shape::Batches<$value> = consume::shape::Batches::new(size);
        }

        /// Gathers the values into a [`Collected`](crate::iter::Collected), which keeps the
        /// partial collection if the run stops.
        $vis fn collect<'a>(
            self,
        ) -> consume::Consumer<
            'a,
            $mode,
            $feed,
            consume::shape::Everything<$value, $item_error>,
            consume::callback::NoCallback,
        >
        where
            Self: Sized,
        {
            let shape = consume::shape::Everything::new();
            let callback = consume::callback::NoCallback;
            consume::Consumer::new(Default::default(), $into_feed(self), shape, callback)
        }
    };
}
pub(in crate::primitives::iter) use sync_consumers;

/// The consumers whose callback is awaited.
macro_rules! async_consumers {
    ($vis:vis, $feed:ty, $value:ty, $into_feed:expr) => {
        consume::consumer_method! {
            /// [`for_each`](Self::for_each) with an async callback. The source is not advanced
            /// while a call is pending.
            $vis fn for_each_async() as Borrows, Awaited;
            callback: AsyncFnMut(&$value);
            mode: mode::Sequential = mode::Sequential;
            feed: $feed = $into_feed;
            shape: consume::shape::Each = consume::shape::Each;
        }

        consume::consumer_method! {
            /// [`for_each_owned`](Self::for_each_owned) with an async callback.
            $vis fn for_each_owned_async() as Takes, Awaited;
            callback: AsyncFnMut($value);
            mode: mode::Sequential = mode::Sequential;
            feed: $feed = $into_feed;
            shape: consume::shape::Each = consume::shape::Each;
        }

        consume::consumer_method! {
            /// [`for_each_batch`](Self::for_each_batch) with an async callback.
            $vis fn for_each_batch_async(size) as Borrows, Awaited;
            callback: AsyncFnMut(&Vec<$value>);
            mode: mode::Sequential = mode::Sequential;
            feed: $feed = $into_feed;
            shape: consume::shape::Batches<$value> = consume::shape::Batches::new(size);
        }

        consume::consumer_method! {
            /// [`for_each_batch_owned`](Self::for_each_batch_owned) with an async callback.
            $vis fn for_each_batch_owned_async(size) as Takes, Awaited;
            callback: AsyncFnMut(Vec<$value>);
            mode: mode::Sequential = mode::Sequential;
            feed: $feed = $into_feed;
            shape: consume::shape::Batches<$value> = consume::shape::Batches::new(size);
        }

        consume::consumer_method! {
            /// Lends each value to an async `callback`, with up to `limit` calls in flight on the
            /// caller's own task. See [`ConcurrentRun`](crate::iter::ConcurrentRun).
            ///
            /// # Panics
            ///
            /// If `limit` is zero.
            $vis fn for_each_concurrent(limit) as Borrows, Awaited;
            callback: AsyncFn(&$value);
            mode: mode::Concurrent = mode::Concurrent::new(limit);
            feed: $feed = $into_feed;
            shape: consume::shape::Each = consume::shape::Each;
        }

        consume::consumer_method! {
            /// [`for_each_concurrent`](Self::for_each_concurrent) with a callback that takes each
            /// value.
            $vis fn for_each_concurrent_owned(limit) as Takes, Awaited;
            callback: AsyncFn($value);
            mode: mode::Concurrent = mode::Concurrent::new(limit);
            feed: $feed = $into_feed;
            shape: consume::shape::Each = consume::shape::Each;
        }
    };
}
pub(in crate::primitives::iter) use async_consumers;
