//! Functions and operations as values, and `race for`.

use std::fmt;
use std::ops::Deref;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use crate::primitives::iter::Then;
use crate::race::race;

use crate::executor::Hooks;

/// A value of a `Callable[...]` type. `F` is a `dyn Fn`.
pub struct Callable<F: ?Sized>(Rc<F>);

impl<F: ?Sized> Callable<F> {
    /// Wraps a closure.
    pub fn new(function: Box<F>) -> Self {
        Self(function.into())
    }
}

impl<F: ?Sized> Clone for Callable<F> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<F: ?Sized> Deref for Callable<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.0
    }
}

impl<F: ?Sized> fmt::Debug for Callable<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("<callable>")
    }
}

/// What calling an async [`Callable`] returns.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// An async call that was stored instead of awaited.
///
/// # Cancel safety
///
/// That of the call.
#[must_use = "an operation does nothing until it is awaited"]
pub struct Operation<T>(Pending<'static, T>);

impl<T> Operation<T> {
    /// Stores `operation`.
    pub fn new(operation: impl IntoFuture<Output = T, IntoFuture: 'static>) -> Self {
        Self(Box::pin(operation.into_future()))
    }
}

impl<T> Future for Operation<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        self.0.as_mut().poll(cx)
    }
}

impl<T> fmt::Debug for Operation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("<operation>")
    }
}

/// Names the task that `operation` is about to become, for a test's reports. It is for an async
/// block around a call, whose type does not say which function that is.
#[inline]
pub fn named<F>(name: &'static str, operation: F) -> F {
    Hooks::names_next(name);
    operation
}

/// Which of two operations finished first.
#[derive(Debug)]
pub enum Winner<A, B> {
    /// The left one, which also wins a tie.
    First(A),
    /// The right one.
    Second(B),
}

/// Races two operations with different outputs. More arms nest to the right.
///
/// # Cancel safety
///
/// The loser is dropped, and so are both if this is.
pub fn first<A: IntoFuture, B: IntoFuture>(
    left: A,
    right: B,
) -> impl Future<Output = Winner<A::Output, B::Output>> {
    race((
        Then::new(left.into_future(), Winner::First),
        Then::new(right.into_future(), Winner::Second),
    ))
}
