//! Tasks with an owner.

mod finish_line;
mod outcome;
mod waits;

use std::collections::VecDeque;
use std::fmt;
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use finish_line::{Entrant, Finish, FinishLine, Tracked};
pub use outcome::{ShutdownReport, TaskGroupFailure, TaskOutcome};
use slab::Slab;
pub use waits::{NextOutcome, Shutdown};

use super::{JoinHandle, spawn};
use crate::executor::{budget, context};
use crate::primitives::iter::AsyncIterator;
use crate::scope::{AsyncContextManager, ScopeExit};
use crate::wait::{Lock, Shared};

/// An empty group with room for more members than this gives the room back.
const KEPT_MEMBERS: usize = 1 << 14;

/// Owns spawned tasks, and delivers their outcomes in the order in which they end.
///
/// A member's failure or panic is its outcome, and stops nothing else. Dropping the group aborts
/// its members without waiting for them; [`shutdown`](Self::shutdown) also waits. A member has
/// ended once any [deferred cleanup](crate::structured) that it left behind has run.
///
/// ```
/// use chaski::task::{TaskGroup, TaskOutcome};
///
/// chaski::block_on(async {
///     let mut mirrors = TaskGroup::new();
///     mirrors.spawn("far", std::future::pending());
///     mirrors.spawn("near", async { Ok::<_, String>(200) });
///     assert_eq!(mirrors.next().await, Some(TaskOutcome::Succeeded("near", 200)));
///     assert_eq!(mirrors.shutdown().await.undelivered, [TaskOutcome::Cancelled("far")]);
/// });
/// ```
///
/// As a [context manager](crate::scope) it waits for its members when the body ends, or shuts them
/// down if the body fails or panics. Failures that nobody has read become the scope's:
///
/// ```
/// use chaski::{scope::{self, ScopeFailure}, task::{TaskGroup, TaskOutcome}};
///
/// let ended = chaski::block_on(scope::with(TaskGroup::new(), async |checks| {
///     checks.spawn("disk", async { Ok(()) });
///     checks.spawn("network", async { Err("unreachable") });
///     Ok::<_, ()>(())
/// }));
/// let Err(ScopeFailure::Exit(group)) = ended else { panic!() };
/// assert_eq!(group.failures, [TaskOutcome::Failed("network", "unreachable")]);
/// ```
pub struct TaskGroup<Id, T, E> {
    members: Slab<Member<Id, T, E>>,
    line: Shared<Lock<FinishLine>>,
    spawned: u64,
}

struct Member<Id, T, E> {
    id: Id,
    /// How many were spawned before it.
    serial: u64,
    handle: JoinHandle<Result<T, E>>,
}

impl<Id, T, E> TaskGroup<Id, T, E> {
    /// Makes a group with no members.
    pub fn new() -> Self {
        Self {
            members: Slab::new(),
            line: Shared::new(Lock::new(FinishLine::default())),
            spawned: 0,
        }
    }

    /// Starts `operation` as a member, as [`spawn`] would. Several members may have equal ids.
    ///
    /// # Panics
    ///
    /// If no runtime is running on this thread.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, id: Id, operation: impl Future<Output = Result<T, E>> + 'static) {
        if !context::is_running() {
            context::missing("`TaskGroup::spawn`", Location::caller());
        }
        let (key, serial) = (self.members.vacant_key(), self.spawned);
        self.spawned += 1;
        let entrant = Entrant { line: Shared::clone(&self.line), key, serial };
        let handle = spawn(Tracked { future: operation, finish: Finish(Some(entrant)) });
        self.members.insert(Member { id, serial, handle });
    }

    /// Waits for the next outcome, and delivers it once. `None` means that no member is left.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses no outcome.
    #[inline]
    #[track_caller]
    #[expect(clippy::should_implement_trait, reason = "it is the async counterpart")]
    pub fn next(&mut self) -> NextOutcome<'_, Id, T, E> {
        NextOutcome::new(self)
    }

    /// Gives up the oldest member with this id, and returns its handle.
    ///
    /// The task goes on by itself. If it has ended undelivered, the handle has its result. Ids need
    /// only be comparable, so each call takes time in proportion to the number of members.
    pub fn detach(&mut self, id: &Id) -> Option<JoinHandle<Result<T, E>>>
    where
        Id: PartialEq,
    {
        let namesakes = self.members.iter().filter(|(_, member)| member.id == *id);
        let (key, _) = namesakes.min_by_key(|(_, member)| member.serial)?;
        let member = self.members.remove(key);
        self.line.lock().forget(key, member.serial);
        Some(member.handle)
    }

    /// Aborts every member, waits until all have ended, and returns the undelivered outcomes.
    ///
    /// The group is then empty, and can be used again.
    ///
    /// # Cancel safety
    ///
    /// If the future is dropped after its first poll, the members stay aborted and stay members.
    /// No outcome is lost: [`next`](Self::next) or another shutdown delivers them.
    #[track_caller]
    pub fn shutdown(&mut self) -> Shutdown<'_, Id, T, E> {
        Shutdown::new(self)
    }

    /// How many members are running, or have ended and are undelivered.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether [`next`](Self::next) would return `None`.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn abort_all(&self) {
        self.members.iter().for_each(|(_, member)| member.handle.abort());
    }

    /// The outcome of the member that ended first, if one has and its handle has the result.
    #[inline]
    fn take_ended(&mut self) -> Option<TaskOutcome<Id, T, E>> {
        let has_result = |key: &mut usize| self.members[*key].handle.is_finished();
        let key = self.line.lock().ended.pop_front_if(has_result)?;
        let Member { id, mut handle, .. } = self.members.remove(key);
        if self.members.is_empty() && self.members.capacity() > KEPT_MEMBERS {
            self.members = Slab::new();
            self.line.lock().ended = VecDeque::new();
        }
        // The caller has paid for the wait.
        match budget::fresh(|| Pin::new(&mut handle).poll(&mut Context::from_waker(Waker::noop())))
        {
            Poll::Ready(joined) => Some(TaskOutcome::new(id, joined)),
            Poll::Pending => unreachable!("the task has finished"),
        }
    }
}

impl<Id, T, E> Drop for TaskGroup<Id, T, E> {
    fn drop(&mut self) {
        self.abort_all();
    }
}

impl<Id, T, E> Default for TaskGroup<Id, T, E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id, T, E> fmt::Debug for TaskGroup<Id, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskGroup").field("members", &self.len()).finish()
    }
}

impl<Id, T, E> AsyncIterator for TaskGroup<Id, T, E> {
    type Item = TaskOutcome<Id, T, E>;

    #[inline]
    fn next(&mut self) -> impl Future<Output = Option<Self::Item>> {
        NextOutcome::new(self)
    }
}

impl<Id, T, E> AsyncContextManager for TaskGroup<Id, T, E> {
    type Entry<'a>
        = &'a mut Self
    where
        Self: 'a;
    type Exit = Result<(), TaskGroupFailure<Id, T, E>>;

    async fn enter(&mut self) -> &mut Self {
        self
    }

    /// # Cancel safety
    ///
    /// Dropping the future drops the outcomes that it has taken. The other members stay.
    async fn exit(&mut self, exit: ScopeExit) -> Self::Exit {
        if matches!(exit, ScopeExit::Error | ScopeExit::Panic | ScopeExit::Cancelled) {
            self.abort_all();
        }
        let mut failures = Vec::new();
        // Each success is dropped as it comes, since another member may wait for what it holds.
        while let Some(outcome) = self.next().await {
            if outcome.is_failure() {
                failures.push(outcome);
            }
        }
        if failures.is_empty() { Ok(()) } else { Err(TaskGroupFailure { failures }) }
    }
}
