//! Cancelling an operation at one chosen point.
//!
//! Each suspension makes two points, because a future that has been woken may already own what it
//! waited for:
//!
//! ```text
//! poll --pending--> point 1 ..woken..> point 2 --poll, pending--> point 3 ..woken..> point 4 ...
//! ```

use std::cell::{Cell, OnceCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use super::report::latest_wait;
use crate::executor::WaitMark;
use crate::executor::observer::Observer;

/// Drops an operation at the point that this run of a [sweep](super::Harness::sweep) tries.
#[derive(Clone, Debug)]
pub struct Cut(Rc<State>);

#[derive(Debug)]
struct State {
    /// Counted from one. Zero lets the operation finish.
    target: u32,
    passed: Cell<u32>,
    /// Where the operation was dropped, in words.
    account: OnceCell<String>,
}

impl Cut {
    pub(super) fn new(target: u32) -> Self {
        Self(Rc::new(State { target, passed: Cell::new(0), account: OnceCell::new() }))
    }

    /// Runs `operation`, and returns its output, or `None` once it has been dropped.
    ///
    /// The points of all calls in a run are counted together, and a run has one cut at most. So a
    /// call that tries again after a `None` goes through.
    ///
    /// # Cancel safety
    ///
    /// As safe as `operation`, which is dropped with this future.
    pub async fn run<F: IntoFuture>(&self, operation: F) -> Option<F::Output> {
        let mut operation = pin!(operation.into_future());
        let (mut has_suspended, mut wait) = (false, None);
        poll_fn(|cx| {
            if has_suspended && self.reaches_target(&wait) {
                return Poll::Ready(None);
            }
            let waits = WaitMark::new();
            if let Poll::Ready(output) = operation.as_mut().poll(cx) {
                return Poll::Ready(Some(output));
            }
            (has_suspended, wait) = (true, Observer::with(latest_wait).flatten());
            if !self.reaches_target(&wait) {
                return Poll::Pending;
            }
            waits.retract();
            Poll::Ready(None)
        })
        .await
    }

    fn reaches_target(&self, wait: &Option<String>) -> bool {
        let State { target, passed, account } = &*self.0;
        passed.update(|passed| passed + 1);
        if passed.get() != *target {
            return false;
        }
        let place = wait.as_ref().map(|wait| format!(", where it waits for {wait}"));
        let when = if target % 2 == 1 { "before" } else { "just after" };
        account.get_or_init(|| {
            format!(
                "The operation was dropped at suspension {}{}, {when} it was woken.",
                target.div_ceil(2),
                place.unwrap_or_default(),
            )
        });
        true
    }

    pub(super) fn points_passed(&self) -> u32 {
        self.0.passed.get()
    }

    pub(super) fn account(&self) -> Option<&str> {
        self.0.account.get().map(String::as_str)
    }
}
