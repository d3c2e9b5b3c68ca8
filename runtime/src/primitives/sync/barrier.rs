//! A meeting point for a fixed number of tasks.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Wakes};

/// Holds its waiters until `size` of them are there, round after round. Clones are one barrier.
///
/// ```
/// use chaski::{join::join, sync::Barrier};
///
/// chaski::block_on(async {
///     let start_line = Barrier::new(2);
///     assert_eq!(join((start_line.wait(), start_line.wait())).await, (0, 1));
/// });
/// ```
#[derive(Clone)]
pub struct Barrier {
    shared: Shared<Lock<Round>>,
}

struct Round {
    size: usize,
    waiting: usize,
    /// The slots of waiters that withdrew. With those in use, they are all from zero upwards.
    vacated: Vec<usize>,
    waiters: WaitQueue,
}

impl Round {
    #[inline]
    fn take_slot(&mut self) -> usize {
        self.vacated.pop().unwrap_or(self.waiting)
    }
}

impl Barrier {
    /// Makes a barrier for `size` waiters.
    ///
    /// # Panics
    ///
    /// If `size` is zero.
    #[inline]
    #[track_caller]
    pub fn new(size: usize) -> Self {
        assert!(size > 0, "a barrier's `size` must be positive");
        let round = Round { size, waiting: 0, vacated: Vec::new(), waiters: WaitQueue::default() };
        Self { shared: Shared::new(Lock::new(round)) }
    }

    /// Arrives, at the first poll, and waits for the rest of the round.
    ///
    /// Each waiter of a round gets a different slot below the size, so one can pick a leader.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future withdraws it: it no longer counts as arrived. A round that was already
    /// full stays released.
    #[inline]
    #[track_caller]
    pub fn wait(&self) -> BarrierWait<'_> {
        BarrierWait(Wait::new(&self.shared, Arrive { slot: 0 }))
    }
}

impl fmt::Debug for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Barrier").finish_non_exhaustive()
    }
}

/// The future of [`Barrier::wait`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct BarrierWait<'a>(Wait<'a, Arrive>);

impl Future for BarrierWait<'_> {
    type Output = usize;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<usize> {
        self.0.poll(cx)
    }
}

struct Arrive {
    /// Set when it joins the queue.
    slot: usize,
}

impl Operation for Arrive {
    type State = Round;
    type Output = usize;

    const WAITS_FOR: &'static str = "the others at a barrier";

    #[inline]
    fn queue(round: &mut Round) -> &mut WaitQueue {
        &mut round.waiters
    }

    #[inline]
    fn attempt(&mut self, round: &mut Round, turn: Turn, wakes: &mut Wakes) -> Option<usize> {
        if turn == Turn::Released {
            return Some(self.slot);
        }
        (round.waiting + 1 == round.size).then(|| {
            let slot = round.take_slot();
            round.waiting = 0;
            round.waiters.release_all(wakes);
            slot
        })
    }

    #[inline]
    fn enqueue(&mut self, round: &mut Round) {
        self.slot = round.take_slot();
        round.waiting += 1;
    }

    #[inline]
    fn abandon(&mut self, round: &mut Round, turn: Turn, _: &mut Wakes) {
        if turn != Turn::Released {
            round.waiting -= 1;
            round.vacated.push(self.slot);
        }
    }
}
