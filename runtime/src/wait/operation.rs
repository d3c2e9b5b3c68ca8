//! The one future behind every wait on a primitive.

use std::task::{Context, Poll};

use super::queue::Ticket;
use super::{Lock, Turn, WaitQueue, Wakes};
use crate::executor::{Note, Site, Wakeup, budget};

/// One way to wait on a primitive. Its methods run under the primitive's lock.
pub(crate) trait Operation {
    type State;
    type Output;

    /// Completes "the task waits for ..." in a report.
    const WAITS_FOR: &'static str;

    fn queue(state: &mut Self::State) -> &mut WaitQueue;

    /// How many permits to ask for.
    #[inline]
    fn wants(&self) -> u32 {
        1
    }

    /// Completes the operation if it can. Returning `None` must change nothing.
    fn attempt(
        &mut self,
        state: &mut Self::State,
        turn: Turn,
        wakes: &mut Wakes,
    ) -> Option<Self::Output>;

    /// The attempt failed, and the future is about to join the queue.
    #[inline]
    fn enqueue(&mut self, _state: &mut Self::State) {}

    /// The future was dropped after it had queued. If it was chosen, pass the grant on.
    fn abandon(&mut self, _state: &mut Self::State, _turn: Turn, _wakes: &mut Wakes) {}
}

/// A place in a queue. Its owner passes the same lock each time, and cancels it before dropping it.
#[derive(Debug)]
pub(crate) struct Waiter {
    ticket: Option<Ticket>,
    site: Site,
}

enum Step<T> {
    Done(T),
    Queued,
    NeedsWaker,
}

impl Waiter {
    #[inline]
    #[track_caller]
    pub(crate) fn new() -> Self {
        Self::at(Site::caller())
    }

    #[inline]
    pub(crate) fn at(site: Site) -> Self {
        Self { ticket: None, site }
    }

    #[inline(always)]
    pub(crate) fn poll<O: Operation>(
        &mut self,
        lock: &Lock<O::State>,
        operation: &mut O,
        cx: &mut Context<'_>,
    ) -> Poll<O::Output> {
        std::task::ready!(budget::poll_available(cx));
        // Only this first attempt is inlined, and it does not look at the waker.
        if self.ticket.is_none()
            && let Some(output) = lock.update(
                #[inline(always)]
                |state, wakes| operation.attempt(state, Turn::Arriving, wakes),
            )
        {
            budget::spend();
            return Poll::Ready(output);
        }
        self.wait(lock, operation, cx)
    }

    #[inline(never)]
    fn wait<O: Operation>(
        &mut self,
        lock: &Lock<O::State>,
        operation: &mut O,
        cx: &mut Context<'_>,
    ) -> Poll<O::Output> {
        // Cloning a foreign waker is the user's code, so it happens between two attempts.
        let mut wakeup = Wakeup::if_ours(cx.waker());
        loop {
            match lock.update(|state, wakes| self.step(lock, state, operation, &mut wakeup, wakes))
            {
                Step::Done(output) => {
                    budget::spend();
                    return Poll::Ready(output);
                }
                Step::Queued => {
                    self.site.waits_for(O::WAITS_FOR);
                    return Poll::Pending;
                }
                Step::NeedsWaker => wakeup = Some(Wakeup::new(cx.waker())),
            }
        }
    }

    #[inline(always)]
    fn step<O: Operation>(
        &mut self,
        lock: &Lock<O::State>,
        state: &mut O::State,
        operation: &mut O,
        wakeup: &mut Option<Wakeup>,
        wakes: &mut Wakes,
    ) -> Step<O::Output> {
        let mut turn = Turn::Arriving;
        if let Some(ticket) = self.ticket.take() {
            let queue = O::queue(state);
            if let Some(stored) = queue.still_waiting(&ticket) {
                self.ticket = Some(ticket);
                let Some(wakeup) = wakeup.take() else { return Step::NeedsWaker };
                wakes.discard(std::mem::replace(stored, wakeup));
                self.annotate::<O>(lock, queue);
                return Step::Queued;
            }
            turn = queue.remove(ticket, wakes);
        }
        if let Some(output) = operation.attempt(state, turn, wakes) {
            return Step::Done(output);
        }
        let Some(wakeup) = wakeup.take() else { return Step::NeedsWaker };
        operation.enqueue(state);
        self.ticket = Some(O::queue(state).push(wakeup, operation.wants(), turn));
        self.annotate::<O>(lock, O::queue(state));
        Step::Queued
    }

    #[inline(always)]
    fn annotate<O: Operation>(&self, lock: &Lock<O::State>, queue: &mut WaitQueue) {
        if let Some(ticket) = &self.ticket {
            queue.annotate(ticket, self.site.queues(lock, O::WAITS_FOR));
        }
    }

    #[inline]
    pub(crate) fn cancel<O: Operation>(&mut self, lock: &Lock<O::State>, operation: &mut O) {
        if self.ticket.is_some()
            && let Some(ticket) = self.ticket.take()
        {
            self.site.stops_waiting();
            leave(lock, operation, ticket);
        }
    }
}

#[inline(never)]
fn leave<O: Operation>(lock: &Lock<O::State>, operation: &mut O, ticket: Ticket) {
    lock.update(|state, wakes| {
        let turn = O::queue(state).remove(ticket, wakes);
        operation.abandon(state, turn, wakes);
    });
}

/// An [`Operation`] as a future.
pub(crate) struct Wait<'a, O: Operation> {
    lock: &'a Lock<O::State>,
    operation: O,
    waiter: Waiter,
}

impl<'a, O: Operation> Wait<'a, O> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(lock: &'a Lock<O::State>, operation: O) -> Self {
        Self { lock, operation, waiter: Waiter::new() }
    }

    #[inline(always)]
    pub(crate) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<O::Output> {
        self.waiter.poll(self.lock, &mut self.operation, cx)
    }

    /// Tells a test's reports that the running task holds what this waited for.
    #[inline(always)]
    pub(crate) fn held(&self) -> Note {
        self.waiter.site.holds(self.lock)
    }
}

// Nothing inside is ever pinned.
impl<O: Operation> Unpin for Wait<'_, O> {}

impl<O: Operation> std::fmt::Debug for Wait<'_, O> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Wait").field(&O::WAITS_FOR).finish()
    }
}

impl<O: Operation> Drop for Wait<'_, O> {
    #[inline]
    fn drop(&mut self) {
        self.waiter.cancel(self.lock, &mut self.operation);
    }
}
