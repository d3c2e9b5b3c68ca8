//! The public face of the executor.

use std::fmt;
use std::rc::Rc;

use super::inbox::Letter;
use super::policy::{self, WithPolicy};
use super::registry::Address;
use super::task::SendTask;
use super::{JoinHandle, Scheduler};
use crate::clock::Clock;

/// Runs `future` to completion on this thread's own runtime.
///
/// That runtime lasts as long as the thread, so tasks survive from one call to the next. They make
/// progress only during a call.
///
/// ```
/// assert_eq!(chaski::block_on(async { 6 * 7 }), 42);
/// ```
///
/// # Panics
///
/// If called inside a task. A panic of `future` passes through.
#[track_caller]
pub fn block_on<F: Future>(future: F) -> F::Output {
    Runtime::of_this_thread().block_on(future)
}

/// An executor with its timers and reactor, bound to the thread that made it.
///
/// Ready tasks run first in, first out. Dropping the runtime drops every task exactly once, also
/// those that destructors spawn meanwhile, and their handles report cancellation.
///
/// At most 8,192 runtimes can exist at once, each with up to 2³² − 1 tasks. On a 32-bit target the
/// limits are 64 and 262,143. Going past one panics.
///
/// ```
/// let runtime = chaski::Runtime::new();
/// let spawner = runtime.spawner();
/// let handle = std::thread::spawn(move || spawner.spawn(async { "from afar" })).join().unwrap();
/// assert_eq!(runtime.block_on(handle).unwrap(), "from afar");
/// ```
pub struct Runtime {
    scheduler: Scheduler,
}

impl Runtime {
    /// Makes a runtime. It asks the operating system for nothing until it first has to wait.
    pub fn new() -> Self {
        Self { scheduler: Scheduler::new(Clock::Real) }
    }

    /// The runtime that [`block_on`] uses.
    pub(crate) fn of_this_thread() -> Rc<Self> {
        thread_local!(static RUNTIME: Rc<Runtime> = Rc::default());
        // A destructor at thread exit may find the thread's runtime gone, and gets a new one.
        RUNTIME.try_with(Clone::clone).unwrap_or_default()
    }

    /// Runs `future` to completion, and this runtime's tasks while it waits.
    ///
    /// # Panics
    ///
    /// If called inside a task. A panic of `future` passes through.
    #[track_caller]
    pub fn block_on<F: Future>(&self, future: F) -> F::Output {
        let Ok(output) = self.scheduler.block_on(future, Scheduler::run_until_root);
        output
    }

    /// A handle with which any thread can spawn tasks here.
    pub fn spawner(&self) -> Spawner {
        Spawner { address: self.scheduler.address.clone() }
    }
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").finish_non_exhaustive()
    }
}

/// Spawns tasks on a [`Runtime`] from any thread.
///
/// A task captures the caller's validation policy. If the runtime is gone, the task is dropped at
/// once and its handle reports cancellation.
#[derive(Clone)]
pub struct Spawner {
    address: Address,
}

impl Spawner {
    /// Sends `future` to the runtime's thread, and runs it there.
    pub fn spawn<F>(&self, future: F) -> JoinHandle<F::Output>
    where
        F: Future + Send + 'static,
        F::Output: Send,
    {
        self.spawn_with(|| future)
    }

    /// Calls `make` on the runtime's thread, and runs its future, which need not be `Send`.
    pub fn spawn_with<F>(&self, make: impl FnOnce() -> F + Send + 'static) -> JoinHandle<F::Output>
    where
        F: Future + 'static,
        F::Output: Send,
    {
        let policy = policy::current();
        let (task, handle) =
            SendTask::new(move || WithPolicy::new(policy, policy::scoped(policy, make)));
        drop(self.address.inbox.send(self.address.serial, Letter::Spawn(task)));
        handle
    }
}

impl fmt::Debug for Spawner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").finish_non_exhaustive()
    }
}
