//! Sources of which only the protocol is known, as a field typed `AsyncIterator[T]` holds them.

use std::fmt;

use super::Pending;
use crate::iter::{AsyncFallibleIterator, AsyncIterator, FallibleIterator};

/// An async source behind a pointer. Each advancement gives an `R`, from a boxed future.
trait Advance<R> {
    fn advance(&mut self) -> Pending<'_, R>;
}

impl<S: AsyncIterator> Advance<Option<S::Item>> for S {
    fn advance(&mut self) -> Pending<'_, Option<S::Item>> {
        Box::pin(self.next())
    }
}

impl<S: AsyncFallibleIterator> Advance<Result<Option<S::Item>, S::Error>> for S {
    fn advance(&mut self) -> Pending<'_, Result<Option<S::Item>, S::Error>> {
        Box::pin(self.next())
    }
}

/// Any [`AsyncIterator`] of `T`.
pub struct AnyAsyncIterator<T>(Box<dyn Advance<Option<T>>>);

impl<T> AnyAsyncIterator<T> {
    /// Hides the type of `source`.
    pub fn new(source: impl AsyncIterator<Item = T> + 'static) -> Self {
        Self(Box::new(source))
    }
}

impl<T> AsyncIterator for AnyAsyncIterator<T> {
    type Item = T;

    fn next(&mut self) -> impl Future<Output = Option<T>> {
        Advance::advance(&mut *self.0)
    }
}

/// Any [`AsyncFallibleIterator`] of `T` that fails with `E`.
pub struct AnyAsyncFallibleIterator<T, E>(Box<dyn Advance<Result<Option<T>, E>>>);

impl<T, E> AnyAsyncFallibleIterator<T, E> {
    /// Hides the type of `source`.
    pub fn new(source: impl AsyncFallibleIterator<Item = T, Error = E> + 'static) -> Self {
        Self(Box::new(source))
    }
}

impl<T, E> AsyncFallibleIterator for AnyAsyncFallibleIterator<T, E> {
    type Item = T;
    type Error = E;

    fn next(&mut self) -> impl Future<Output = Result<Option<T>, E>> {
        Advance::advance(&mut *self.0)
    }
}

/// Any [`Iterator`] of `T`.
pub struct AnyIterator<T>(Box<dyn Iterator<Item = T>>);

impl<T> AnyIterator<T> {
    /// Hides the type of `source`.
    pub fn new(source: impl Iterator<Item = T> + 'static) -> Self {
        Self(Box::new(source))
    }
}

impl<T> Iterator for AnyIterator<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next()
    }
}

/// Any [`FallibleIterator`] of `T` that fails with `E`.
pub struct AnyFallibleIterator<T, E>(Box<dyn FnMut() -> Result<Option<T>, E>>);

impl<T, E> AnyFallibleIterator<T, E> {
    /// Hides the type of `source`.
    pub fn new(mut source: impl FallibleIterator<Item = T, Error = E> + 'static) -> Self {
        Self(Box::new(move || source.next()))
    }
}

impl<T, E> FallibleIterator for AnyFallibleIterator<T, E> {
    type Item = T;
    type Error = E;

    fn next(&mut self) -> Result<Option<T>, E> {
        self.0()
    }
}

macro_rules! show_as_source {
    ($($name:ident<$($member:ident),*>),*) => {$(
        impl<$($member),*> fmt::Debug for $name<$($member),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad("<source>")
            }
        }
    )*};
}

show_as_source!(
    AnyAsyncIterator<T>, AnyAsyncFallibleIterator<T, E>, AnyIterator<T>, AnyFallibleIterator<T, E>
);
