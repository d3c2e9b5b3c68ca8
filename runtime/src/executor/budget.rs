//! The cooperative budget, which makes a task yield even if everything it awaits is ready.

use std::cell::Cell;
use std::task::{Context, Poll};

use super::context;
use crate::sys::LocalCell;

/// How many operations may complete in one poll of a task.
const FULL: i32 = 128;
/// A caller that polls again after this many refusals is a foreign executor nested in a task. It
/// cannot yield to us, so it gets a new budget.
const REFUSALS: i32 = 256;

thread_local! {
    /// What is left or, below zero, the refusals so far.
    static LEFT: Cell<i32> = const { Cell::new(0) };
}

#[inline(always)]
pub(super) fn refill() {
    LEFT.store(FULL);
}

/// Whether an operation may go ahead. If not, the task is woken to try again later.
///
/// Only an operation that completes should [`spend`]. Otherwise a task that polls many waiting
/// futures would never reach the last of them.
#[inline(always)]
pub(crate) fn poll_available(cx: &mut Context<'_>) -> Poll<()> {
    if LEFT.load() > 0 { Poll::Ready(()) } else { refuse(cx) }
}

#[inline(always)]
pub(crate) fn spend() {
    LEFT.store(LEFT.load() - 1);
}

/// Spends one unit for a step that is about to happen.
#[inline(always)]
pub(crate) fn poll_spend(cx: &mut Context<'_>) -> Poll<()> {
    poll_available(cx).map(|()| spend())
}

#[cold]
fn refuse(cx: &mut Context<'_>) -> Poll<()> {
    if !context::is_running() || LEFT.load() <= -REFUSALS {
        refill();
        return Poll::Ready(());
    }
    spend();
    cx.waker().wake_by_ref();
    Poll::Pending
}

/// Polls one branch of a composition with a budget of its own, so that it cannot starve the rest.
#[inline(always)]
pub(crate) fn fresh<R>(poll: impl FnOnce() -> R) -> R {
    let outer = LEFT.swap(FULL);
    let result = poll();
    LEFT.store(outer);
    result
}
