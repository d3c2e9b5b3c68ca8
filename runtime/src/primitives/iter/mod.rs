//! The iteration protocols, their adapters, and the consumers that drain them.
//!
//! [`crate::iter`] re-exports all of it and has the overview.

pub mod adapters;
pub mod consume;
mod futures;
mod outcome;
mod protocols;
mod sources;
mod stream;

pub use super::UnitResult;
pub use consume::{ConcurrentRun, Consumer, Results, SyncSource, sync};
pub(crate) use futures::Then;
pub use futures::{Cooperative, cooperative};
pub use outcome::{Attempted, Collected, Consumption, ConsumptionFailure, Progress};
pub use protocols::{AsyncFallibleIterator, AsyncIterable, AsyncIterator, FallibleIterator};
pub use sources::{
    FromFn, FromIter, SyncTryFromFn, TryFromFn, from_fn, from_iter, sync_try_from_fn, try_from_fn,
};
pub use stream::{FromStream, FromTryStream, from_stream, from_try_stream};
