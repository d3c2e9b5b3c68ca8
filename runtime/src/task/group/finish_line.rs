//! Where a group's members report that they have ended, so that it learns the order.

use std::collections::{HashSet, VecDeque};
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::executor::cleanup;
use crate::wait::{Lock, Operation, Shared, Turn, WaitQueue, Wakes};

#[derive(Default)]
pub(super) struct FinishLine {
    /// The keys of the members that have ended, cleanup included, in that order.
    pub(super) ended: VecDeque<usize>,
    /// The serial numbers of former members that have yet to end. Their keys are reused.
    detached: HashSet<u64>,
    waiters: WaitQueue,
}

impl FinishLine {
    /// Stops tracking a member, whether or not it has ended.
    #[inline]
    pub(super) fn forget(&mut self, key: usize, serial: u64) {
        match self.ended.iter().position(|&ended| ended == key) {
            Some(place) => _ = self.ended.remove(place),
            None => _ = self.detached.insert(serial),
        }
    }
}

pin_project_lite::pin_project! {
    /// A member's future. However it ends, it is dropped, and then so is its finish.
    pub(super) struct Tracked<F> {
        #[pin]
        pub(super) future: F,
        pub(super) finish: Finish,
    }
}

impl<F: Future> Future for Tracked<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        self.project().future.poll(cx)
    }
}

/// Has its entrant cross the line once the cleanup that the member left behind has run.
pub(super) struct Finish(pub(super) Option<Entrant>);

impl Drop for Finish {
    #[inline]
    fn drop(&mut self) {
        cleanup::drop_when_complete(self.0.take());
    }
}

/// Crosses the line when it is dropped, which is just before the task's handle gets the result.
pub(super) struct Entrant {
    pub(super) line: Shared<Lock<FinishLine>>,
    pub(super) key: usize,
    pub(super) serial: u64,
}

impl Drop for Entrant {
    #[inline]
    fn drop(&mut self) {
        self.line.update(|line, wakes| {
            if line.detached.is_empty() || !line.detached.remove(&self.serial) {
                line.ended.push_back(self.key);
                line.waiters.release_all(wakes);
            }
        });
    }
}

/// Waits until this many members have ended, and takes none of them.
pub(super) struct Ended(pub(super) usize);

impl Operation for Ended {
    type State = FinishLine;
    type Output = ();

    const WAITS_FOR: &'static str = "a member of a task group";

    #[inline]
    fn queue(line: &mut FinishLine) -> &mut WaitQueue {
        &mut line.waiters
    }

    #[inline]
    fn attempt(&mut self, line: &mut FinishLine, _: Turn, _: &mut Wakes) -> Option<()> {
        (line.ended.len() >= self.0).then_some(())
    }
}
