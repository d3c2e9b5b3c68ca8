//! Work that runs elsewhere, and is stopped and waited for if its future is dropped.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use crate::executor::cleanup::orphan;
use crate::executor::unwind::{self, Payload};
use crate::task::JoinHandle;

/// Yields the work's output, or `None` if the system dropped the work. Its panic goes on here.
pub(super) struct Started<T: 'static, L: FnOnce(T) + 'static> {
    /// The work, and what takes its output if that comes after this future is dropped.
    running: Option<(JoinHandle<Result<T, Payload>>, L)>,
}

impl<T, L: FnOnce(T)> Started<T, L> {
    pub(super) fn new(handle: JoinHandle<Result<T, Payload>>, late: L) -> Self {
        Self { running: Some((handle, late)) }
    }
}

fn output<T>(joined: Result<Result<T, Payload>, crate::task::TaskJoinError>) -> Option<T> {
    match joined {
        Ok(outcome) => Some(unwind::resume(outcome)),
        Err(error) if error.is_panic() => std::panic::resume_unwind(Box::new(error.to_string())),
        Err(_) => None,
    }
}

impl<T, L: FnOnce(T)> Unpin for Started<T, L> {}

impl<T, L: FnOnce(T)> Future for Started<T, L> {
    type Output = Option<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let (handle, _) = self.running.as_mut().expect("polled after completion");
        let joined = ready!(Pin::new(handle).poll(cx));
        self.running = None;
        Poll::Ready(output(joined))
    }
}

impl<T, L: FnOnce(T)> Drop for Started<T, L> {
    fn drop(&mut self) {
        if let Some((handle, late)) = self.running.take() {
            handle.abort();
            orphan(async move { output(handle.await).map_or((), late) });
        }
    }
}
