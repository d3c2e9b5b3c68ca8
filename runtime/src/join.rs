//! Awaiting a fixed set of differently typed operations together, on the caller's own task.

pub(crate) mod branches;

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use crate::executor::budget;
use crate::primitives::ErrorPolicy;
pub use branches::{Branches, FallibleBranches};
use branches::{FallibleList, List, Scan};

/// Awaits a tuple of up to 12 futures, and returns their outputs in the same order.
///
/// Every branch is awaited, also those that return `Err`; [`Join::errors`] changes that. Branches
/// are polled left to right, each with a cooperative budget of its own. Nothing is spawned or
/// allocated. A panic in a branch is a panic of the join.
///
/// ```
/// use chaski::join::join;
///
/// let pair = chaski::block_on(join((async { 3 }, async { "three" })));
/// assert_eq!(pair, (3, "three"));
/// ```
///
/// # Cancel safety
///
/// Dropping the join drops its unfinished branches and the outputs of the finished ones. A branch
/// that is a `JoinHandle` detaches its task, as any dropped handle does.
pub fn join<B: Branches>(branches: B) -> Join<B> {
    Join { list: branches.into_list() }
}

pin_project! {
    /// The future of [`join`].
    #[must_use = "futures do nothing unless they are awaited"]
    pub struct Join<B: Branches> {
        #[pin]
        list: B::List,
    }
}

impl<B: Branches> Join<B> {
    /// Applies `policy` to branches that all return `Result`, giving a [`JoinSlot`] for each.
    ///
    /// `FailFast` returns at the first failure that it sees, without polling another branch. It
    /// keeps the successes so far and drops the unfinished branches. `CollectAll` awaits every
    /// branch and keeps every error. `Ignore` awaits every branch and drops the errors.
    ///
    /// ```
    /// use chaski::primitives::ErrorPolicy;
    /// use chaski::join::{JoinSlot, join};
    ///
    /// let done = async { Ok::<_, ()>(1) };
    /// let stuck = std::future::pending::<Result<char, ()>>();
    /// let broken = async { Err::<bool, _>("no route") };
    ///
    /// let slots = chaski::block_on(join((done, stuck, broken)).errors(ErrorPolicy::FailFast));
    /// assert_eq!(slots, (JoinSlot::Succeeded(1), JoinSlot::Unfinished, JoinSlot::Failed("no route")));
    /// ```
    ///
    /// # Cancel safety
    ///
    /// The same as [`join`].
    pub fn errors(self, policy: ErrorPolicy) -> JoinWithPolicy<B>
    where
        B: FallibleBranches,
    {
        JoinWithPolicy { list: self.list, policy }
    }
}

impl<B: Branches> fmt::Debug for Join<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Join").finish_non_exhaustive()
    }
}

impl<B: Branches> Future for Join<B> {
    type Output = B::Outputs;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<B::Outputs> {
        // The branches spend from budgets of their own, so a loop of joins has to pay here.
        ready!(budget::poll_available(cx));
        let mut list = self.project().list;
        ready!(list.as_mut().poll_all(cx));
        budget::spend();
        Poll::Ready(B::outputs(list))
    }
}

pin_project! {
    /// The future of [`Join::errors`].
    #[must_use = "futures do nothing unless they are awaited"]
    pub struct JoinWithPolicy<B: Branches> {
        #[pin]
        list: B::List,
        policy: ErrorPolicy,
    }
}

impl<B: Branches> fmt::Debug for JoinWithPolicy<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinWithPolicy").field("policy", &self.policy).finish_non_exhaustive()
    }
}

impl<B: FallibleBranches> Future for JoinWithPolicy<B> {
    type Output = B::Slots;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<B::Slots> {
        ready!(budget::poll_available(cx));
        let mut this = self.project();
        match this.list.as_mut().poll_under(*this.policy, cx) {
            Scan::Waiting => Poll::Pending,
            Scan::Finished | Scan::Failed => {
                budget::spend();
                Poll::Ready(B::slots(this.list))
            }
        }
    }
}

/// What became of one branch of a join with an error policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JoinSlot<T, E> {
    /// It returned `Ok`.
    Succeeded(T),
    /// It returned `Err`, under `FailFast` or `CollectAll`.
    Failed(E),
    /// It returned `Err` under `Ignore`.
    Ignored,
    /// Another branch failed first, and this one was dropped. It may have had effects, and a task
    /// that it was waiting for runs on.
    Unfinished,
}
