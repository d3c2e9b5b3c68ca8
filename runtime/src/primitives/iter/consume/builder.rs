//! The consumer builder, and the options that every consumer has.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;

use super::reporter::Silent;
use crate::primitives::ErrorPolicy;
use crate::primitives::cancel::CancellationToken;
use crate::primitives::time::Instant;

/// A consumer that has not started. Add options in any order, then `.await` it or call `run`.
///
/// | Source | `run()` returns | `.await` |
/// |---|---|---|
/// | async | a future of the outcome | the outcome, at the cost of one allocation |
/// | async, `for_each_concurrent` | a [`ConcurrentRun`](super::ConcurrentRun) | its outcome |
/// | synchronous | the outcome | does not compile |
///
/// Both policies default to `FailFast`. The options of a stage that cannot fail do not exist.
///
/// ```
/// use chaski::iter::{self, AsyncIterator, ErrorPolicy};
///
/// # chaski::block_on(async {
/// let (mut saved, mut rejected) = (Vec::new(), 0);
/// let outcome = iter::from_iter(["1", "2", "three", "4"])
///     .map(str::parse::<u32>)
///     .results()
///     .for_each_batch_async(2, async |rows| saved.push(rows.clone()))
///     .item_errors(ErrorPolicy::CollectAll, |_| rejected += 1)
///     .await;
///
/// assert_eq!(outcome.progress().delivered, 3);
/// assert_eq!((saved, rejected), (vec![vec![1, 2], vec![4]], 1));
/// # });
/// ```
///
/// # Cancel safety
///
/// Dropping a running consumer drops its source, its pending advancement, callback or reporter,
/// and the values that it holds. Nothing is flushed and there is no outcome. To stop one and keep
/// its values, use [`stop`](Self::stop) or [`deadline`](Self::deadline).
#[must_use = "a consumer does nothing until it is awaited or run"]
pub struct Consumer<'a, Mode, Src, Sh, Cb, ItemRep = Silent, CallRep = Silent> {
    pub(super) mode: Mode,
    pub(super) feed: Src,
    pub(super) shape: Sh,
    pub(super) callback: Cb,
    pub(super) item_reporter: ItemRep,
    pub(super) callback_reporter: CallRep,
    pub(super) options: Options,
    /// What the parts borrow, named so that a boxed run can hold them.
    pub(super) borrows: PhantomData<&'a ()>,
}

/// The options that are values rather than types.
#[derive(Debug)]
pub(super) struct Options {
    pub(super) item_policy: ErrorPolicy,
    pub(super) callback_policy: ErrorPolicy,
    pub(super) max_items: Option<NonZeroUsize>,
    pub(super) stop: Option<CancellationToken>,
    pub(super) deadline: Option<Instant>,
}

/// Checks a count that the user gave for `option`.
#[track_caller]
pub(super) fn positive(option: &str, count: usize) -> NonZeroUsize {
    let Some(count) = NonZeroUsize::new(count) else { panic!("`{option}` must be positive") };
    count
}

impl<Mode, Src, Sh, Cb> Consumer<'_, Mode, Src, Sh, Cb> {
    pub(in crate::primitives::iter) fn new(mode: Mode, feed: Src, shape: Sh, callback: Cb) -> Self {
        let options = Options {
            item_policy: ErrorPolicy::FailFast,
            callback_policy: ErrorPolicy::FailFast,
            max_items: None,
            stop: None,
            deadline: None,
        };
        Self {
            mode,
            feed,
            shape,
            callback,
            item_reporter: Silent,
            callback_reporter: Silent,
            options,
            borrows: PhantomData,
        }
    }
}

impl<'a, Mode, Src, Sh, Cb, ItemRep, CallRep> Consumer<'a, Mode, Src, Sh, Cb, ItemRep, CallRep> {
    /// Stops with `Cancelled` once `token` is cancelled.
    ///
    /// It is checked on entry, before each advancement and each callback, and while waiting. The
    /// pending advancement, callback or reporter is dropped, which is not a callback failure. A
    /// callback that has finished counts as finished. A `FailFast` failure whose reporter was
    /// dropped is still the outcome's failure.
    pub fn stop(mut self, token: CancellationToken) -> Self {
        self.options.stop = Some(token);
        self
    }

    /// Stops with `Deadline` at `deadline`, in the way that [`stop`](Self::stop) does.
    ///
    /// An operation that is ready at the deadline finishes. If the token has been cancelled too,
    /// the failure is `Cancelled`.
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.options.deadline = Some(deadline);
        self
    }

    /// Reads at most `max_items` items, `Err` items included.
    ///
    /// The last one is handled in full, and then the run stops with `Limit`, even if the source
    /// held no more. A partial batch stays pending.
    ///
    /// # Panics
    ///
    /// If `max_items` is zero.
    #[track_caller]
    pub fn max_items(mut self, max_items: usize) -> Self {
        self.options.max_items = Some(positive("max_items", max_items));
        self
    }

    /// Replaces the reporters, which changes the builder's type.
    pub(super) fn with_reporters<I, C>(
        self,
        replace: impl FnOnce(ItemRep, CallRep) -> (I, C),
    ) -> Consumer<'a, Mode, Src, Sh, Cb, I, C> {
        let Self { mode, feed, shape, callback, options, borrows, .. } = self;
        let (item_reporter, callback_reporter) =
            replace(self.item_reporter, self.callback_reporter);
        Consumer { mode, feed, shape, callback, item_reporter, callback_reporter, options, borrows }
    }
}

impl<Mode: fmt::Debug, Src, Sh, Cb, ItemRep, CallRep> fmt::Debug
    for Consumer<'_, Mode, Src, Sh, Cb, ItemRep, CallRep>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Consumer")
            .field("mode", &self.mode)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
