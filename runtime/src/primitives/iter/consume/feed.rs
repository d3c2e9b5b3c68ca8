//! Every kind of source, as the drivers see it.

use std::future::ready;

use crate::primitives::iter::{
    AsyncFallibleIterator, AsyncIterator, ConsumptionFailure, FallibleIterator,
};

/// What one advancement gave.
#[derive(Debug)]
pub enum Read<T, S, E> {
    /// A value to deliver.
    Value(T),
    /// An `Err` item.
    ItemError(E),
    /// The end of the source.
    Exhausted,
    /// A failure to advance.
    SourceError(S),
}

impl<T, S> Read<T, S, ()> {
    #[inline]
    fn plain(advanced: Result<Option<T>, S>) -> Self {
        match advanced {
            Ok(Some(value)) => Self::Value(value),
            Ok(None) => Self::Exhausted,
            Err(error) => Self::SourceError(error),
        }
    }
}

/// The [`Read`] of a feed.
pub type ReadOf<F> = Read<<F as Feed>::Value, <F as Feed>::SourceError, <F as Feed>::ItemError>;

/// Why a run over a feed can stop, if its callback fails with `X`.
pub(super) type FailureOf<F, X> =
    ConsumptionFailure<<F as Feed>::SourceError, <F as Feed>::ItemError, X>;

/// How such a run ends.
pub(super) type Ending<F, X> = Result<(), FailureOf<F, X>>;

/// A source of any protocol.
///
/// Waiting and classifying are apart so that a driver awaits the source's own future, unwrapped.
pub trait Feed {
    /// What is delivered.
    type Value;
    /// Why the source can fail to advance.
    type SourceError;
    /// What an `Err` item holds.
    type ItemError;
    /// What the source's own `next` gives.
    type Raw;

    /// Advances the source.
    fn next(&mut self) -> impl Future<Output = Self::Raw>;

    /// Says what an advancement gave.
    fn classify(raw: Self::Raw) -> ReadOf<Self>;
}

/// The feed of an [`AsyncIterator`].
#[derive(Debug)]
pub struct FromAsync<S>(pub(in crate::primitives::iter) S);

impl<S: AsyncIterator> Feed for FromAsync<S> {
    type Value = S::Item;
    type SourceError = ();
    type ItemError = ();
    type Raw = Option<S::Item>;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Self::Raw> {
        self.0.next()
    }

    #[inline]
    fn classify(raw: Self::Raw) -> ReadOf<Self> {
        Read::plain(Ok(raw))
    }
}

/// The feed of an [`AsyncFallibleIterator`].
#[derive(Debug)]
pub struct FromAsyncFallible<S>(pub(in crate::primitives::iter) S);

impl<S: AsyncFallibleIterator> Feed for FromAsyncFallible<S> {
    type Value = S::Item;
    type SourceError = S::Error;
    type ItemError = ();
    type Raw = Result<Option<S::Item>, S::Error>;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Self::Raw> {
        self.0.next()
    }

    #[inline]
    fn classify(raw: Self::Raw) -> ReadOf<Self> {
        Read::plain(raw)
    }
}

/// The feed of an [`Iterator`].
#[derive(Debug)]
pub struct FromIterator<I>(pub(super) I);

impl<I: Iterator> Feed for FromIterator<I> {
    type Value = I::Item;
    type SourceError = ();
    type ItemError = ();
    type Raw = Option<I::Item>;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Self::Raw> {
        ready(self.0.next())
    }

    #[inline]
    fn classify(raw: Self::Raw) -> ReadOf<Self> {
        Read::plain(Ok(raw))
    }
}

/// The feed of a [`FallibleIterator`].
#[derive(Debug)]
pub struct FromFallible<S>(pub(in crate::primitives::iter) S);

impl<S: FallibleIterator> Feed for FromFallible<S> {
    type Value = S::Item;
    type SourceError = S::Error;
    type ItemError = ();
    type Raw = Result<Option<S::Item>, S::Error>;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Self::Raw> {
        ready(self.0.next())
    }

    #[inline]
    fn classify(raw: Self::Raw) -> ReadOf<Self> {
        Read::plain(raw)
    }
}

/// A feed of `Result` items, told apart into values and item errors. Only the outer `Result` is
/// opened.
#[derive(Debug)]
pub struct Split<F>(pub(super) F);

impl<T, E, F: Feed<Value = Result<T, E>, ItemError = ()>> Feed for Split<F> {
    type Value = T;
    type SourceError = F::SourceError;
    type ItemError = E;
    type Raw = F::Raw;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Self::Raw> {
        self.0.next()
    }

    #[inline]
    fn classify(raw: Self::Raw) -> ReadOf<Self> {
        match F::classify(raw) {
            Read::Value(Ok(value)) => Read::Value(value),
            Read::Value(Err(error)) => Read::ItemError(error),
            Read::Exhausted => Read::Exhausted,
            Read::SourceError(error) => Read::SourceError(error),
            Read::ItemError(()) => unreachable!("a feed is split only once"),
        }
    }
}
