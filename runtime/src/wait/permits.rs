//! A fair count: the logic of locks, semaphores and a channel's capacity.

use super::{Turn, WaitQueue, Wakes};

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
