//! Why a task has no output.

use std::fmt;
use std::sync::Arc;

use crate::executor::unwind::{self, Payload};

/// A task was cancelled, or panicked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskJoinError {
    task: u32,
    panic: Option<Arc<Panic>>,
}

#[derive(Debug, PartialEq, Eq)]
struct Panic {
    message: Option<String>,
}

impl TaskJoinError {
    pub(crate) fn cancelled(task: u32) -> Self {
        Self { task, panic: None }
    }

    pub(crate) fn panicked(task: u32, payload: Payload) -> Self {
        let message = unwind::message(&payload).map(str::to_owned);
        unwind::discard(payload);
        Self { task, panic: Some(Arc::new(Panic { message })) }
    }

    /// Whether the task was aborted, or dropped with its runtime.
    pub fn is_cancelled(&self) -> bool {
        self.panic.is_none()
    }

    /// Whether the task panicked, while it was polled or dropped.
    pub fn is_panic(&self) -> bool {
        self.panic.is_some()
    }

    /// The text that the task panicked with, if there was any.
    pub fn panic_message(&self) -> Option<&str> {
        self.panic.as_ref()?.message.as_deref()
    }
}

impl fmt::Display for TaskJoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.panic_message() {
            Some(message) => write!(f, "task {} panicked with message {message:?}", self.task),
            None if self.is_panic() => write!(f, "task {} panicked", self.task),
            None => write!(f, "task {} was cancelled", self.task),
        }
    }
}

impl std::error::Error for TaskJoinError {}
