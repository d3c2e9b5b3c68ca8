//! Reusable slots for futures of one type, each with its own waker.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::executor::{Children, budget};

/// Polls only the futures that were woken. A slot is allocated once and used for many futures.
pub(super) struct Pool<F> {
    /// Indexed as `wakers` is.
    slots: Vec<Pin<Box<Option<F>>>>,
    vacant: Vec<usize>,
    wakers: Children,
}

impl<F: Future> Pool<F> {
    pub(super) fn new() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new(), wakers: Children::new() }
    }

    /// Adds a future and polls it once.
    #[inline(always)]
    pub(super) fn start(&mut self, make: impl FnOnce() -> F) -> Option<F::Output> {
        let index = self.vacant.pop().unwrap_or_else(|| self.grow());
        let slot = &mut self.slots[index];
        // With nothing to drop first, the future is built in place instead of being copied.
        assert!(slot.is_none());
        slot.set(Some(make()));
        poll_slot(slot.as_mut(), self.wakers.waker(index)).inspect(|_| self.vacant.push(index))
    }

    /// Makes every future's wake reach `parent`, and returns how many are woken now.
    #[inline]
    pub(super) fn begin_round(&mut self, parent: &Waker) -> usize {
        self.wakers.register(parent);
        self.wakers.woken_len()
    }

    /// Polls one woken future, and returns its output if it finishes.
    #[inline(always)]
    pub(super) fn poll_woken(&mut self) -> Option<F::Output> {
        let index = self.wakers.pop_woken()?;
        let slot = self.slots[index].as_mut();
        poll_slot(slot, self.wakers.waker(index)).inspect(|_| self.vacant.push(index))
    }

    /// Drops every future.
    pub(super) fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.set(None));
    }

    #[cold]
    fn grow(&mut self) -> usize {
        self.slots.push(Box::pin(None));
        self.wakers.add()
    }
}

/// Polls the future in `slot`, and empties the slot if it finishes.
#[inline(always)]
fn poll_slot<F: Future>(mut slot: Pin<&mut Option<F>>, waker: &Waker) -> Option<F::Output> {
    // A late wake can name a slot that has since been vacated.
    let future = slot.as_mut().as_pin_mut()?;
    let poll = budget::fresh(
        #[inline(always)]
        || future.poll(&mut Context::from_waker(waker)),
    );
    let Poll::Ready(output) = poll else { return None };
    slot.set(None);
    Some(output)
}
