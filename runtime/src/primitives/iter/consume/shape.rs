//! How values are grouped into the callback's inputs.

use std::mem;
use std::num::NonZeroUsize;

use crate::primitives::iter::{Collected, Consumption, ConsumptionFailure, Progress};

/// Turns values of type `T` into callback inputs, and has the last word on the outcome.
pub trait Shape<T, E> {
    /// What the callback is given.
    type Input;
    /// What the consumer returns, for a source error `S` and a callback error `F`.
    type Outcome<S, F>;

    /// Takes a value, and returns an input if that completes one.
    fn add(&mut self, value: T) -> Option<Self::Input>;

    /// The last, partial input of an exhausted source.
    fn flush(&mut self) -> Option<Self::Input> {
        None
    }

    /// How many values an input holds.
    fn count(input: &Self::Input) -> usize;

    /// The values that an input holds.
    fn values(input: Self::Input) -> Vec<T>;

    /// Takes back an input that the callback has finished with: `None` if it was taken.
    #[inline]
    fn recycle(&mut self, _input: Option<Self::Input>) {}

    /// Takes a `CollectAll` item error that has no reporter to go to.
    fn retain(&mut self, _error: E) {}

    /// Adds whatever the shape still holds to the outcome.
    fn finish<S, F>(self, outcome: Consumption<T, S, E, F>) -> Self::Outcome<S, F>;
}

/// Each value is an input.
#[derive(Debug)]
pub struct Each;

impl<T, E> Shape<T, E> for Each {
    type Input = T;
    type Outcome<S, F> = Consumption<T, S, E, F>;

    #[inline]
    fn add(&mut self, value: T) -> Option<T> {
        Some(value)
    }

    #[inline]
    fn count(_: &T) -> usize {
        1
    }

    fn values(input: T) -> Vec<T> {
        vec![input]
    }

    fn finish<S, F>(self, outcome: Consumption<T, S, E, F>) -> Self::Outcome<S, F> {
        outcome
    }
}

/// Runs of values, up to a size, are the inputs.
#[derive(Debug)]
pub struct Batches<T> {
    size: NonZeroUsize,
    /// Grows with use: `size` may be far more than the source ever yields.
    partial: Vec<T>,
}

impl<T> Batches<T> {
    #[track_caller]
    pub(in crate::primitives::iter) fn new(size: usize) -> Self {
        Self { size: super::builder::positive("size", size), partial: Vec::new() }
    }
}

impl<T, E> Shape<T, E> for Batches<T> {
    type Input = Vec<T>;
    type Outcome<S, F> = Consumption<T, S, E, F>;

    #[inline]
    fn add(&mut self, value: T) -> Option<Vec<T>> {
        self.partial.push(value);
        (self.partial.len() == self.size.get()).then(|| mem::take(&mut self.partial))
    }

    fn flush(&mut self) -> Option<Vec<T>> {
        // No batch follows this one, so `recycle` has no room to set aside.
        self.size = NonZeroUsize::MIN;
        (!self.partial.is_empty()).then(|| mem::take(&mut self.partial))
    }

    #[inline]
    fn count(input: &Vec<T>) -> usize {
        input.len()
    }

    fn values(input: Vec<T>) -> Vec<T> {
        input
    }

    #[inline]
    fn recycle(&mut self, input: Option<Vec<T>>) {
        self.partial = input.unwrap_or_else(|| Vec::with_capacity(self.size.get()));
        self.partial.clear();
    }

    fn finish<S, F>(self, mut outcome: Consumption<T, S, E, F>) -> Self::Outcome<S, F> {
        if let Consumption::Stopped { pending, .. } = &mut outcome {
            pending.extend(self.partial);
        }
        outcome
    }
}

/// Every value is kept, and there are no inputs.
#[derive(Debug)]
pub struct Everything<T, E> {
    values: Vec<T>,
    failures: Vec<E>,
}

impl<T, E> Everything<T, E> {
    pub(in crate::primitives::iter) fn new() -> Self {
        Self { values: Vec::new(), failures: Vec::new() }
    }
}

impl<T, E> Shape<T, E> for Everything<T, E> {
    type Input = std::convert::Infallible;
    type Outcome<S, F> = Collected<T, S, E>;

    #[inline]
    fn add(&mut self, value: T) -> Option<Self::Input> {
        self.values.push(value);
        None
    }

    fn count(input: &Self::Input) -> usize {
        match *input {}
    }

    fn values(input: Self::Input) -> Vec<T> {
        match input {}
    }

    fn retain(&mut self, error: E) {
        self.failures.push(error);
    }

    fn finish<S, F>(self, outcome: Consumption<T, S, E, F>) -> Collected<T, S, E> {
        let Self { values, failures } = self;
        let progress = Progress { delivered: values.len(), ..outcome.progress() };
        let failure = match outcome.into_result() {
            Ok(_) => return Collected::Completed { values, failures, progress },
            Err(ConsumptionFailure::Source(error)) => ConsumptionFailure::Source(error),
            Err(ConsumptionFailure::Item(error)) => ConsumptionFailure::Item(error),
            Err(ConsumptionFailure::Callback(_)) => ConsumptionFailure::Callback(()),
            Err(ConsumptionFailure::Cancelled) => ConsumptionFailure::Cancelled,
            Err(ConsumptionFailure::Deadline) => ConsumptionFailure::Deadline,
            Err(ConsumptionFailure::Limit(max_items)) => ConsumptionFailure::Limit(max_items),
        };
        Collected::Stopped { values, failures, progress, failure }
    }
}
