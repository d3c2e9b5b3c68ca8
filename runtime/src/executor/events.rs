//! Reports what tasks do to `tracing`. Without that feature it compiles to nothing.
#![cfg_attr(not(feature = "tracing"), allow(unused_variables))]

use super::TaskId;

#[cfg(feature = "tracing")]
const TARGET: &str = "chaski::task";

#[inline(always)]
pub(super) fn spawned<F>(task: TaskId) {
    #[cfg(feature = "tracing")]
    tracing::trace!(target: TARGET, task = task.index(), future = std::any::type_name::<F>(), "spawned");
}

/// Runs `poll` in a span, so that the task's own events say which task they come from.
#[inline(always)]
pub(super) fn polling<R>(task: TaskId, poll: impl FnOnce() -> R) -> R {
    #[cfg(feature = "tracing")]
    let _span = tracing::trace_span!(target: TARGET, "poll", task = task.index()).entered();
    poll()
}

#[inline(always)]
pub(super) fn finished(task: TaskId) {
    #[cfg(feature = "tracing")]
    tracing::trace!(target: TARGET, task = task.index(), "finished");
}

/// Called between a future's drop and the storing of its outcome, where nothing may unwind.
#[inline(always)]
pub(super) fn failed(error: &super::TaskJoinError) {
    #[cfg(feature = "tracing")]
    super::unwind::contain(|| tracing::debug!(target: TARGET, "{error}"));
}
