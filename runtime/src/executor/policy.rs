//! The validation policy that is active on this thread.
//!
//! It is the default whenever the executor polls a task. A task that captured another one carries
//! it in a [`WithPolicy`], so other tasks pay nothing.

use std::cell::Cell;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::sys::LocalCell;

/// What to do about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorPolicy {
    /// Stop at the first failure, and return it.
    FailFast,
    /// Report or keep every failure, and go on.
    CollectAll,
    /// Discard every failure, and go on.
    Ignore,
}

pub(crate) const DEFAULT: ErrorPolicy = ErrorPolicy::CollectAll;

thread_local! {
    static ACTIVE: Cell<ErrorPolicy> = const { Cell::new(DEFAULT) };
}

#[inline]
pub(crate) fn current() -> ErrorPolicy {
    ACTIVE.load()
}

/// Makes `policy` the active one during `run`.
#[inline]
pub(crate) fn scoped<R>(policy: ErrorPolicy, run: impl FnOnce() -> R) -> R {
    let _restore = enter(policy);
    run()
}

/// For generated code: makes `policy` the active one until the guard drops. The guard must not be
/// held across an await, where the policy would leak into sibling branches and other tasks.
#[inline]
pub fn enter(policy: ErrorPolicy) -> PolicyGuard {
    PolicyGuard { previous: ACTIVE.swap(policy), on_this_thread: PhantomData }
}

/// Restores the previous policy when it drops.
#[derive(Debug)]
#[must_use = "the policy is restored as soon as the guard drops"]
pub struct PolicyGuard {
    previous: ErrorPolicy,
    on_this_thread: PhantomData<*const ()>,
}

impl Drop for PolicyGuard {
    #[inline]
    fn drop(&mut self) {
        ACTIVE.store(self.previous);
    }
}

pin_project_lite::pin_project! {
    /// A future that is polled under its own validation policy.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless awaited"]
    pub struct WithPolicy<F> {
        policy: ErrorPolicy,
        #[pin]
        future: F,
    }
}

impl<F> WithPolicy<F> {
    pub(crate) fn new(policy: ErrorPolicy, future: F) -> Self {
        Self { policy, future }
    }
}

impl<F: Future> Future for WithPolicy<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        scoped(*this.policy, || this.future.poll(cx))
    }
}
