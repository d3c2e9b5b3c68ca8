//! Carries a child's result to the scope's body.

use std::cell::Cell;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::Stop;
use super::failures::{Ledger, Receipt};
use crate::executor::{Site, Wakeup};
use crate::wait::Shared;

struct Slot<T> {
    result: Cell<Option<Result<T, Receipt>>>,
    body: Cell<Option<Wakeup>>,
    child_is_gone: Cell<bool>,
}

#[track_caller]
pub(super) fn pair<'scope, T, E>(
    ledger: &'scope Ledger<E>,
    stop: &'scope Cell<Stop>,
) -> (Finish<T>, Join<'scope, T, E>) {
    let slot = Shared::biased(|| Slot {
        result: Cell::new(None),
        body: Cell::new(None),
        child_is_gone: Cell::new(false),
    });
    (Finish(slot.clone()), Join { slot, ledger, stop, site: Site::caller() })
}

/// The child's side. Dropping it with no result says that the child was cancelled.
pub(super) struct Finish<T>(Shared<Slot<T>>);

impl<T> Finish<T> {
    pub(super) fn with(&self, result: Option<Result<T, Receipt>>) {
        self.0.result.set(result);
    }
}

impl<T> Drop for Finish<T> {
    fn drop(&mut self) {
        self.0.child_is_gone.set(true);
        self.0.body.take().into_iter().for_each(Wakeup::wake);
    }
}

/// A child's result, which is ready once the child is quiescent.
///
/// Awaiting a child that was cancelled cancels the body too, as there is no result to go on with.
///
/// # Cancel safety
///
/// Dropping it leaves the child running until the scope closes. If the child fails, the scope
/// returns that failure.
pub struct Join<'scope, T, E> {
    slot: Shared<Slot<T>>,
    ledger: &'scope Ledger<E>,
    stop: &'scope Cell<Stop>,
    site: Site,
}

impl<T, E> Future for Join<'_, T, E> {
    type Output = Result<T, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if let Some(result) = self.slot.result.take() {
            return Poll::Ready(result.map_err(|receipt| self.ledger.deliver(receipt)));
        }
        if self.slot.child_is_gone.get() {
            self.stop.set(Stop::ChildrenAndBody);
        }
        self.slot.body.set(Some(Wakeup::new(cx.waker())));
        self.site.waits_for("a child of its scope");
        Poll::Pending
    }
}

impl<T, E> fmt::Debug for Join<'_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Join").finish_non_exhaustive()
    }
}
