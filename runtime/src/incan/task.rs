//! `std.async.task`.

pub use crate::task::{
    JoinHandle, ShutdownReport, TaskGroup, TaskGroupFailure, TaskJoinError, TaskOutcome, yield_now,
};

/// A future that can be spawned. It need not be `Send`.
pub trait RuntimeFuture<T>: Future<Output = T> + 'static {}

impl<T, F: Future<Output = T> + 'static> RuntimeFuture<T> for F {}

/// A callable that can run as blocking work. It is `Send`, since that happens on another thread.
pub trait RuntimeFnOnce<T>: FnOnce() -> T + Send + 'static {}

impl<T, F: FnOnce() -> T + Send + 'static> RuntimeFnOnce<T> for F {}

/// Starts `task`, as [`crate::task::spawn`] does.
#[inline]
#[track_caller]
pub fn spawn<T, F: RuntimeFuture<T>>(task: F) -> JoinHandle<T> {
    crate::task::spawn(task)
}

/// Runs `task` on the blocking pool, as [`crate::task::spawn_blocking`] does.
#[inline]
#[track_caller]
pub fn spawn_blocking<T: Send + 'static, F: RuntimeFnOnce<T>>(task: F) -> JoinHandle<T> {
    crate::task::spawn_blocking(task)
}

incan_errors!(TaskJoinError);
