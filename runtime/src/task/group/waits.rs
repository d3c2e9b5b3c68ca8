//! The futures of a task group.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::finish_line::Ended;
use super::{ShutdownReport, TaskGroup, TaskOutcome};
use crate::wait::Waiter;

/// A wait at a group's finish line. A [`Wait`](crate::wait::Wait) could not also borrow the group.
#[derive(Debug)]
struct GroupWait<'a, Id, T, E> {
    group: &'a mut TaskGroup<Id, T, E>,
    waiter: Waiter,
}

impl<Id, T, E> GroupWait<'_, Id, T, E> {
    #[inline]
    fn poll_ended(&mut self, members: usize, cx: &mut Context<'_>) -> Poll<()> {
        self.waiter.poll(&self.group.line, &mut Ended(members), cx)
    }
}

impl<Id, T, E> Drop for GroupWait<'_, Id, T, E> {
    #[inline]
    fn drop(&mut self) {
        self.waiter.cancel(&self.group.line, &mut Ended(0));
    }
}

/// Another thread can see a member cross the line a moment before its handle has the result.
#[cold]
fn look_again<T>(cx: &mut Context<'_>) -> Poll<T> {
    cx.waker().wake_by_ref();
    Poll::Pending
}

/// The future of [`TaskGroup::next`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct NextOutcome<'a, Id, T, E>(GroupWait<'a, Id, T, E>);

impl<'a, Id, T, E> NextOutcome<'a, Id, T, E> {
    #[inline]
    #[track_caller]
    pub(super) fn new(group: &'a mut TaskGroup<Id, T, E>) -> Self {
        Self(GroupWait { group, waiter: Waiter::new() })
    }
}

impl<Id, T, E> Future for NextOutcome<'_, Id, T, E> {
    type Output = Option<TaskOutcome<Id, T, E>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self(wait) = self.get_mut();
        ready!(wait.poll_ended(wait.group.len().min(1), cx));
        match wait.group.take_ended() {
            None if !wait.group.is_empty() => look_again(cx),
            outcome => Poll::Ready(outcome),
        }
    }
}

/// The future of [`TaskGroup::shutdown`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Shutdown<'a, Id, T, E> {
    wait: GroupWait<'a, Id, T, E>,
    has_aborted: bool,
}

impl<'a, Id, T, E> Shutdown<'a, Id, T, E> {
    #[track_caller]
    pub(super) fn new(group: &'a mut TaskGroup<Id, T, E>) -> Self {
        Self { wait: GroupWait { group, waiter: Waiter::new() }, has_aborted: false }
    }
}

impl<Id, T, E> Future for Shutdown<'_, Id, T, E> {
    type Output = ShutdownReport<Id, T, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { wait, has_aborted } = self.get_mut();
        if !std::mem::replace(has_aborted, true) {
            wait.group.abort_all();
        }
        // Outcomes stay in the group until all are in, so that an interruption loses none.
        ready!(wait.poll_ended(wait.group.len(), cx));
        if !wait.group.members.iter().all(|(_, member)| member.handle.is_finished()) {
            return look_again(cx);
        }
        let undelivered = std::iter::from_fn(|| wait.group.take_ended()).collect();
        Poll::Ready(ShutdownReport { undelivered })
    }
}
