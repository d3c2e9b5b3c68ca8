//! Every kind of callback, as the drivers see it.

use std::convert::Infallible;
use std::future::ready;
use std::marker::PhantomData;

use crate::primitives::iter::UnitResult;

/// The callback borrows its input, which stays with the consumer.
#[derive(Debug)]
pub struct Borrows;

/// The callback takes its input.
#[derive(Debug)]
pub struct Takes;

/// The closure runs directly.
#[derive(Debug)]
pub struct Direct;

/// The closure is awaited.
#[derive(Debug)]
pub struct Awaited;

/// A user's closure `F`, which returns `R`, with how it is called.
pub struct Call<Ownership, Style, F, R> {
    closure: F,
    kind: PhantomData<fn(Ownership, Style) -> R>,
}

impl<Ownership, Style, F, R> Call<Ownership, Style, F, R> {
    pub(in crate::primitives::iter) fn new(closure: F) -> Self {
        Self { closure, kind: PhantomData }
    }
}

/// The place of the callback in `collect`, which has none.
#[derive(Debug)]
pub struct NoCallback;

/// The error type of a callback.
pub type ErrorOf<C, I> = <<C as Callback<I>>::Output as UnitResult>::Error;

/// A callback that is called once at a time.
pub trait Callback<I> {
    /// What a call returns.
    type Output: UnitResult;
    /// Whether a call is finished by the time that [`call`](Self::call) returns.
    const DIRECT: bool = false;

    /// Calls it with the input in `slot`. A callback that takes its input empties the slot.
    fn call(&mut self, slot: &mut Option<I>) -> impl Future<Output = Self::Output>;
}

/// A callback whose calls may overlap.
pub trait SharedCallback<I>: Callback<I> {
    /// [`Callback::call`] through a shared reference.
    fn call_shared(&self, slot: &mut Option<I>) -> impl Future<Output = Self::Output>;
}

const FILLED: &str = "a driver fills the slot before each call";

impl<I, R: UnitResult, F: FnMut(&I) -> R> Callback<I> for Call<Borrows, Direct, F, R> {
    type Output = R;
    const DIRECT: bool = true;

    #[inline]
    fn call(&mut self, slot: &mut Option<I>) -> impl Future<Output = R> {
        ready((self.closure)(slot.as_ref().expect(FILLED)))
    }
}

impl<I, R: UnitResult, F: FnMut(I) -> R> Callback<I> for Call<Takes, Direct, F, R> {
    type Output = R;
    const DIRECT: bool = true;

    #[inline]
    fn call(&mut self, slot: &mut Option<I>) -> impl Future<Output = R> {
        ready((self.closure)(slot.take().expect(FILLED)))
    }
}

impl<I, R: UnitResult, F: AsyncFnMut(&I) -> R> Callback<I> for Call<Borrows, Awaited, F, R> {
    type Output = R;

    #[inline]
    fn call(&mut self, slot: &mut Option<I>) -> impl Future<Output = R> {
        (self.closure)(slot.as_ref().expect(FILLED))
    }
}

impl<I, R: UnitResult, F: AsyncFnMut(I) -> R> Callback<I> for Call<Takes, Awaited, F, R> {
    type Output = R;

    #[inline]
    fn call(&mut self, slot: &mut Option<I>) -> impl Future<Output = R> {
        (self.closure)(slot.take().expect(FILLED))
    }
}

impl<I, R: UnitResult, F: AsyncFn(&I) -> R> SharedCallback<I> for Call<Borrows, Awaited, F, R> {
    #[inline]
    fn call_shared(&self, slot: &mut Option<I>) -> impl Future<Output = R> {
        (self.closure)(slot.as_ref().expect(FILLED))
    }
}

impl<I, R: UnitResult, F: AsyncFn(I) -> R> SharedCallback<I> for Call<Takes, Awaited, F, R> {
    #[inline]
    fn call_shared(&self, slot: &mut Option<I>) -> impl Future<Output = R> {
        (self.closure)(slot.take().expect(FILLED))
    }
}

impl Callback<Infallible> for NoCallback {
    type Output = ();

    fn call(&mut self, _: &mut Option<Infallible>) -> impl Future<Output = ()> {
        ready(())
    }
}
