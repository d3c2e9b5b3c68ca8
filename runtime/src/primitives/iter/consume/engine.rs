//! The rules of consumption: policies, progress, batching and the item limit. Nothing here waits.

use std::marker::PhantomData;
use std::num::NonZeroUsize;

use super::builder::Options;
use super::feed::Read;
use super::shape::Shape;
use super::stops::Stop;
use crate::primitives::ErrorPolicy;
use crate::primitives::iter::{Attempted, Consumption, ConsumptionFailure, Progress};

/// What a driver does after an advancement.
pub(super) enum Step<I, S, E> {
    /// Hand this to the callback, or to [`Engine::hold`] if a stop comes first.
    Deliver(I),
    /// Show this to the item reporter, then call [`Engine::item_reported`].
    Report(E),
    /// Go on.
    Continue,
    /// Stop: the source failed.
    Fail(S),
}

/// The state of one run over values `T` and item errors `E`.
pub(super) struct Engine<T, E, Sh> {
    shape: Sh,
    progress: Progress,
    item_policy: ErrorPolicy,
    callback_policy: ErrorPolicy,
    max_items: Option<NonZeroUsize>,
    exhausted: bool,
    pending: Vec<T>,
    item_error: PhantomData<fn(E)>,
}

impl<T, E, Sh: Shape<T, E>> Engine<T, E, Sh> {
    pub(super) fn new(shape: Sh, options: &Options) -> Self {
        Self {
            shape,
            progress: Progress::default(),
            item_policy: options.item_policy,
            callback_policy: options.callback_policy,
            max_items: options.max_items,
            exhausted: false,
            pending: Vec::new(),
            item_error: PhantomData,
        }
    }

    /// Whether the source may be advanced again.
    #[inline]
    pub(super) fn wants_more(&self) -> bool {
        !self.exhausted && self.max_items.is_none_or(|limit| self.progress.seen != limit.get())
    }

    /// How a run ends that wants no more, once its callbacks have finished.
    pub(super) fn ending<S, F>(&self) -> Result<(), ConsumptionFailure<S, E, F>> {
        match self.max_items {
            Some(limit) if !self.exhausted => Err(ConsumptionFailure::Limit(limit.get())),
            _ => Ok(()),
        }
    }

    /// Counts an advancement and says what follows from it.
    #[inline]
    pub(super) fn accept<S>(&mut self, read: Read<T, S, E>) -> Step<Sh::Input, S, E> {
        match read {
            Read::Value(value) => {
                count(&mut self.progress.seen, 1);
                self.shape.add(value).map_or(Step::Continue, Step::Deliver)
            }
            Read::ItemError(error) => {
                count(&mut self.progress.seen, 1);
                count(&mut self.progress.item_failures, 1);
                match self.item_policy {
                    ErrorPolicy::Ignore => Step::Continue,
                    ErrorPolicy::FailFast | ErrorPolicy::CollectAll => Step::Report(error),
                }
            }
            Read::Exhausted => {
                self.exhausted = true;
                self.shape.flush().map_or(Step::Continue, Step::Deliver)
            }
            Read::SourceError(error) => Step::Fail(error),
        }
    }

    /// Keeps an input that a stop kept from its callback.
    pub(super) fn hold(&mut self, input: Sh::Input) {
        self.pending = Sh::values(input);
    }

    /// Counts a successful call that was given `values` values.
    #[inline]
    pub(super) fn delivered(&mut self, values: usize) {
        count(&mut self.progress.delivered, values);
    }

    /// Takes back an input that is done with: `None` if the callback took it.
    #[inline]
    pub(super) fn recycle(&mut self, input: Option<Sh::Input>) {
        self.shape.recycle(input);
    }

    /// Counts a failed call. If this returns true, show the error to the callback reporter and
    /// then call [`Self::callback_reported`].
    pub(super) fn callback_failed(&mut self) -> bool {
        count(&mut self.progress.callback_failures, 1);
        self.callback_policy != ErrorPolicy::Ignore
    }

    /// Whether a failed call ends the run.
    pub(super) fn callbacks_fail_fast(&self) -> bool {
        self.callback_policy == ErrorPolicy::FailFast
    }

    /// Applies the item policy once the reporter, if one was `supplied`, has finished or was
    /// stopped.
    pub(super) fn item_reported<S, F>(
        &mut self,
        error: E,
        supplied: bool,
        report: Result<(), Stop>,
    ) -> Result<(), ConsumptionFailure<S, E, F>> {
        if self.item_policy == ErrorPolicy::FailFast {
            return Err(ConsumptionFailure::Item(error));
        }
        if !supplied {
            self.shape.retain(error);
        }
        Ok(report?)
    }

    /// Applies the callback policy once the reporter has finished or was stopped.
    pub(super) fn callback_reported<S, F>(
        &self,
        error: F,
        report: Result<(), Stop>,
    ) -> Result<(), ConsumptionFailure<S, E, F>> {
        if self.callbacks_fail_fast() {
            return Err(ConsumptionFailure::Callback(error));
        }
        Ok(report?)
    }

    /// The outcome of a run that ended so.
    pub(super) fn finish<S, F>(
        self,
        ending: Result<(), ConsumptionFailure<S, E, F>>,
        attempted: Attempted<T>,
    ) -> Sh::Outcome<S, F> {
        let Self { shape, progress, pending, .. } = self;
        shape.finish(match ending {
            Ok(()) => Consumption::Completed(progress),
            Err(failure) => Consumption::Stopped { progress, failure, pending, attempted },
        })
    }

    /// What a stopped or failed call leaves: `None` if the callback took its input.
    pub(super) fn attempted(input: Option<Sh::Input>) -> Attempted<T> {
        input.map_or(Attempted::Consumed, |input| Attempted::Retained(Sh::values(input)))
    }
}

/// An endless source outlasts a 32-bit count, which therefore saturates, but not a 64-bit one.
#[inline]
fn count(counter: &mut usize, more: usize) {
    *counter = if usize::BITS < 64 { counter.saturating_add(more) } else { *counter + more };
}
