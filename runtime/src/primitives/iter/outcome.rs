//! What a consumer returns.
//!
//! Throughout, `T` is a value, `S` the source's error, `E` an item's error and `F` the callback's
//! error. A stage that cannot fail has `()` as its type, and its case is never produced.

use std::error::Error;
use std::fmt::{self, Debug, Display};

/// How far a consumer got. On a 32-bit target the counts saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Items read from the source, including `Err` items.
    pub seen: usize,
    /// Values whose callback succeeded; for `collect`, values collected.
    pub delivered: usize,
    /// `Err` items, whether reported, ignored or stopping.
    pub item_failures: usize,
    /// Failed callback calls, whether reported, ignored or stopping. A batch counts once.
    pub callback_failures: usize,
}

/// Why a consumer stopped before its source was exhausted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConsumptionFailure<S, E, F> {
    /// The source failed to advance. No policy applies to this.
    Source(S),
    /// The source yielded an `Err` item under `FailFast`.
    Item(E),
    /// The callback failed under `FailFast`.
    Callback(F),
    /// The stop token was cancelled, or a concurrent run was shut down.
    Cancelled,
    /// The deadline passed.
    Deadline,
    /// `max_items` items were read. This is no evidence that the source has more.
    Limit(usize),
}

// Errors are shown with `Debug`, because a stage that cannot fail is `()`, which has no `Display`.
impl<S: Debug, E: Debug, F: Debug> Display for ConsumptionFailure<S, E, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(error) => write!(f, "the source failed: {error:?}"),
            Self::Item(error) => write!(f, "an item failed: {error:?}"),
            Self::Callback(error) => write!(f, "the callback failed: {error:?}"),
            Self::Cancelled => f.write_str("consumption was cancelled"),
            Self::Deadline => f.write_str("the deadline passed"),
            Self::Limit(max_items) => write!(f, "the limit of {max_items} items was reached"),
        }
    }
}

impl<S: Debug, E: Debug, F: Debug> Error for ConsumptionFailure<S, E, F> {}

/// What the callback had when consumption stopped.
///
/// An attempted input may already have had effects, so it is not known to be safe to replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attempted<T> {
    /// No callback held an input.
    Nothing,
    /// The inputs that borrowing callbacks held, in source order.
    Retained(Vec<T>),
    /// A callback had taken ownership of its input.
    Consumed,
}

/// The outcome of `for_each`, `for_each_batch` and `for_each_concurrent`, under every policy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a stopped outcome holds the failure and the values that were not delivered"]
pub enum Consumption<T, S, E, F> {
    /// The source was exhausted. Failures that were reported or ignored are in the counts.
    Completed(Progress),
    /// Consumption stopped early.
    Stopped {
        /// How far it got.
        progress: Progress,
        /// Why it stopped.
        failure: ConsumptionFailure<S, E, F>,
        /// Values that were read but never handed to the callback, in source order.
        pending: Vec<T>,
        /// What the callback had at the stop.
        attempted: Attempted<T>,
    },
}

impl<T, S, E, F> Consumption<T, S, E, F> {
    /// How far consumption got, however it ended.
    pub fn progress(&self) -> Progress {
        let (Self::Completed(progress) | Self::Stopped { progress, .. }) = self;
        *progress
    }

    /// The progress of a completed run, for use with `?`.
    ///
    /// # Errors
    ///
    /// The failure of a stopped run. Its pending and attempted values are dropped.
    pub fn into_result(self) -> Result<Progress, ConsumptionFailure<S, E, F>> {
        match self {
            Self::Completed(progress) => Ok(progress),
            Self::Stopped { failure, .. } => Err(failure),
        }
    }
}

/// The outcome of `collect`, under every policy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "this holds the collected values"]
pub enum Collected<T, S, E> {
    /// The source was exhausted.
    Completed {
        /// Every value, in source order.
        values: Vec<T>,
        /// Every item error in source order, under `CollectAll` with no reporter; otherwise empty.
        failures: Vec<E>,
        /// How far collection got.
        progress: Progress,
    },
    /// Collection stopped early.
    Stopped {
        /// The values read before the stop, in source order.
        values: Vec<T>,
        /// The item errors before the stop, under `CollectAll` with no reporter; otherwise empty.
        failures: Vec<E>,
        /// How far collection got.
        progress: Progress,
        /// Why it stopped. The item error that stops a `FailFast` run is here, not in `failures`.
        failure: ConsumptionFailure<S, E, ()>,
    },
}

impl<T, S, E> Collected<T, S, E> {
    /// How far collection got, however it ended.
    pub fn progress(&self) -> Progress {
        let (Self::Completed { progress, .. } | Self::Stopped { progress, .. }) = self;
        *progress
    }

    /// The values of a completed run, for use with `?`. Retained item errors are dropped.
    ///
    /// # Errors
    ///
    /// The failure of a stopped run. Its partial collection is dropped.
    pub fn into_result(self) -> Result<Vec<T>, ConsumptionFailure<S, E, ()>> {
        match self {
            Self::Completed { values, .. } => Ok(values),
            Self::Stopped { failure, .. } => Err(failure),
        }
    }
}
