//! Deferred actions, which run however their region ends.

use std::cell::RefCell;
use std::fmt;
use std::future::{poll_fn, ready};
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::executor::cleanup::{Owned, Owner, orphan};
use crate::executor::unwind::{self, Payload};

/// Runs `body` as a region, and then the actions that it deferred, last first.
///
/// They run whether the body returns, panics or is cancelled, and after any cleanup that was
/// orphaned inside the body. A panic, of the body or of an action, goes on once all have run.
///
/// ```
/// use std::{cell::RefCell, rc::Rc};
///
/// let log = Rc::new(RefCell::new(Vec::new()));
/// let (first, second) = (Rc::clone(&log), Rc::clone(&log));
/// chaski::block_on(chaski::structured::with_cleanup(async |cleanup| {
///     cleanup.defer(move || first.borrow_mut().push("disconnect"));
///     cleanup.defer_async(async move { second.borrow_mut().push("flush") });
/// }));
/// assert_eq!(*log.borrow(), ["flush", "disconnect"]);
/// ```
///
/// # Cancel safety
///
/// Dropping the future drops the body. The actions are masked: they all still run to their end,
/// also one that had begun, and the nearest owner waits for them.
pub async fn with_cleanup<T>(body: impl AsyncFnOnce(&Cleanup) -> T) -> T {
    let cleanup = Cleanup { owner: Owner::default(), stack: RefCell::default() };
    let outcome = Owned::new(&cleanup.owner, async { body(&cleanup).await }).await;
    unwind::resume(cleanup.drain(outcome).await)
}

/// A region's stack of deferred actions. They are `'static`, as they can outlive a dropped region.
pub struct Cleanup {
    owner: Owner,
    stack: RefCell<Vec<Pin<Box<dyn Future<Output = ()>>>>>,
}

impl Cleanup {
    /// Calls `action` when the region ends.
    pub fn defer(&self, action: impl FnOnce() + 'static) {
        self.defer_async(async move { action() });
    }

    /// Awaits `action` when the region ends.
    pub fn defer_async(&self, action: impl Future<Output = ()> + 'static) {
        self.stack.borrow_mut().push(Box::pin(action));
    }

    async fn drain<T>(&self, mut outcome: Result<T, Payload>) -> Result<T, Payload> {
        while !self.stack.borrow().is_empty() {
            let action = Owned::new(&self.owner, poll_fn(|cx| self.poll_last(cx))).await;
            outcome = unwind::unless_panicked(outcome, action.err());
        }
        outcome
    }

    /// An action that waits stays on the stack, where a drop of the region finds it.
    #[inline]
    fn poll_last(&self, cx: &mut Context<'_>) -> Poll<()> {
        let Some(mut action) = self.stack.borrow_mut().pop() else { return Poll::Ready(()) };
        let poll = action.as_mut().poll(cx);
        if poll.is_pending() {
            self.stack.borrow_mut().push(action);
        }
        poll
    }
}

impl Drop for Cleanup {
    #[inline]
    fn drop(&mut self) {
        if self.stack.get_mut().is_empty() {
            return;
        }
        let (owner, stack) = (self.owner.take(), self.stack.take());
        // Put together only on the first poll, so that dropping the runtime can drop the parts.
        orphan(async move {
            let cleanup = Self { owner, stack: RefCell::new(stack) };
            let inner_regions = Owned::new(&cleanup.owner, ready(())).await;
            unwind::resume(cleanup.drain(inner_regions).await);
        });
    }
}

impl fmt::Debug for Cleanup {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cleanup").field("deferred", &self.stack.borrow().len()).finish()
    }
}
