//! Which driver runs a consumer.

use std::num::NonZeroUsize;

/// A synchronous source: `run` returns the outcome itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Immediate;

/// An async source, with one callback at a time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sequential;

/// An async source, with several callbacks in flight.
#[derive(Clone, Copy, Debug)]
pub struct Concurrent {
    pub(super) limit: NonZeroUsize,
}

impl Concurrent {
    #[track_caller]
    pub(in crate::primitives::iter) fn new(limit: usize) -> Self {
        Self { limit: super::builder::positive("limit", limit) }
    }
}

/// The modes that can await a reporter.
#[diagnostic::on_unimplemented(
    message = "a consumer of a synchronous source cannot await a reporter",
    note = "use the method without `_async`, or make the source async with `iter::from_iter`"
)]
pub trait Awaits {}

impl Awaits for Sequential {}
impl Awaits for Concurrent {}
