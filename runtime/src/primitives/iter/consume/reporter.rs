//! Every kind of reporter, as the drivers see it.

use std::future::ready;
use std::marker::PhantomData;

use super::callback::{Awaited, Direct};

/// Is told of errors of type `E`, which belong to inputs of type `I`.
pub trait Reporter<I, E> {
    /// Whether the user supplied one.
    const SUPPLIED: bool = true;

    /// Reports an error. `input` is `None` for an item error and for a callback that took it.
    fn report(&mut self, input: Option<&I>, error: &E) -> impl Future<Output = ()>;
}

/// No reporter.
#[derive(Debug)]
pub struct Silent;

impl<I, E> Reporter<I, E> for Silent {
    const SUPPLIED: bool = false;

    #[inline]
    fn report(&mut self, _: Option<&I>, _: &E) -> impl Future<Output = ()> {
        ready(())
    }
}

/// A closure that is given the error alone.
pub struct OfError<Style, F>(pub(super) F, pub(super) PhantomData<Style>);

impl<I, E, F: FnMut(&E)> Reporter<I, E> for OfError<Direct, F> {
    fn report(&mut self, _: Option<&I>, error: &E) -> impl Future<Output = ()> {
        (self.0)(error);
        ready(())
    }
}

impl<I, E, F: AsyncFnMut(&E)> Reporter<I, E> for OfError<Awaited, F> {
    fn report(&mut self, _: Option<&I>, error: &E) -> impl Future<Output = ()> {
        (self.0)(error)
    }
}

/// A closure that is given the attempted input and the error.
pub struct OfAttempt<Style, F>(pub(super) F, pub(super) PhantomData<Style>);

const RETAINED: &str = "only a borrowing callback can have a reporter of its input";

impl<I, E, F: FnMut(&I, &E)> Reporter<I, E> for OfAttempt<Direct, F> {
    fn report(&mut self, input: Option<&I>, error: &E) -> impl Future<Output = ()> {
        (self.0)(input.expect(RETAINED), error);
        ready(())
    }
}

impl<I, E, F: AsyncFnMut(&I, &E)> Reporter<I, E> for OfAttempt<Awaited, F> {
    fn report(&mut self, input: Option<&I>, error: &E) -> impl Future<Output = ()> {
        (self.0)(input.expect(RETAINED), error)
    }
}
