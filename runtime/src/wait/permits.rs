//! A fair count: the logic of locks, semaphores and a channel's capacity.

use std::marker::PhantomData;

use super::{Operation, Turn, WaitQueue, Wakes};

/// Permits go straight to the longest waiter, so a newcomer never overtakes one.
pub(crate) struct Permits {
    available: usize,
    pub(crate) waiters: WaitQueue,
}

impl Permits {
    #[inline]
    pub(crate) fn new(available: usize) -> Self {
        Self { available, waiters: WaitQueue::default() }
    }

    /// How many permits are neither held nor promised to a waiter.
    #[inline]
    pub(crate) fn available(&self) -> usize {
        self.available
    }

    /// Whether the caller now has `count` permits. A chosen waiter was given them already.
    #[inline]
    pub(crate) fn take(&mut self, count: u32, turn: Turn) -> bool {
        if turn == Turn::Chosen {
            return true;
        }
        let free = self.waiters.is_empty() && self.available >= count as usize;
        if free {
            self.available -= count as usize;
        }
        free
    }

    #[inline]
    pub(crate) fn release(&mut self, count: usize, wakes: &mut Wakes) {
        self.available += count;
        if !self.waiters.is_empty() {
            self.grant(wakes);
        }
    }

    /// A waiter left. It may have been given its permits, or been in the way of a smaller request.
    pub(crate) fn abandon(&mut self, count: u32, turn: Turn, wakes: &mut Wakes) {
        self.release(if turn == Turn::Chosen { count as usize } else { 0 }, wakes);
    }

    fn grant(&mut self, wakes: &mut Wakes) {
        while let Some(wants) = self.waiters.first_wants()
            && wants as usize <= self.available
        {
            self.available -= wants as usize;
            self.waiters.choose_first(wakes);
        }
    }
}

/// A fixed number of permits, and what a report calls them.
pub(crate) trait Claim {
    const PERMITS: u32;
    const WAITS_FOR: &'static str;
}

/// Waits for the permits that `C` names.
pub(crate) struct Take<C>(pub(crate) PhantomData<C>);

impl<C: Claim> Operation for Take<C> {
    type State = Permits;
    type Output = ();

    const WAITS_FOR: &'static str = C::WAITS_FOR;

    #[inline]
    fn queue(permits: &mut Permits) -> &mut WaitQueue {
        &mut permits.waiters
    }

    #[inline]
    fn wants(&self) -> u32 {
        C::PERMITS
    }

    #[inline]
    fn attempt(&mut self, permits: &mut Permits, turn: Turn, _: &mut Wakes) -> Option<()> {
        permits.take(C::PERMITS, turn).then_some(())
    }

    fn abandon(&mut self, permits: &mut Permits, turn: Turn, wakes: &mut Wakes) {
        permits.abandon(C::PERMITS, turn, wakes);
    }
}
