//! Why a task has no output.

use std::fmt;
use std::num::NonZeroU64;
use std::sync::Arc;

use crate::executor::unwind::{self, Payload};

/// A task was cancelled, or panicked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskJoinError {
    task: Number,
    panic: Option<Arc<Panic>>,
}

/// One more than a task's number. A whole word that is never zero keeps a small output's `Result`,
/// and so its task, a word shorter.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Number(NonZeroU64);

impl Number {
    fn new(task: u32) -> Self {
        Self(NonZeroU64::MIN.saturating_add(task.into()))
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.get() - 1).fmt(f)
    }
}

struct Panic {
    message: Option<String>,
    /// Whether a handle has returned it. A test fails on one that none has.
    #[cfg(feature = "testing")]
    observed: std::sync::OnceLock<()>,
}

impl PartialEq for Panic {
    fn eq(&self, other: &Self) -> bool {
        self.message == other.message
    }
}

impl Eq for Panic {}

impl fmt::Debug for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panic").field("message", &self.message).finish()
    }
}

impl TaskJoinError {
    pub(crate) fn cancelled(task: u32) -> Self {
        Self { task: Number::new(task), panic: None }
    }

    pub(crate) fn panicked(task: u32, payload: Payload) -> Self {
        let message = unwind::message(&payload).map(str::to_owned);
        unwind::discard(payload);
        let panic = Panic {
            message,
            #[cfg(feature = "testing")]
            observed: std::sync::OnceLock::new(),
        };
        Self { task: Number::new(task), panic: Some(Arc::new(panic)) }
    }

    #[cfg(feature = "testing")]
    pub(crate) fn observe(&self) {
        if let Some(panic) = &self.panic {
            panic.observed.get_or_init(|| ());
        }
    }

    #[cfg(feature = "testing")]
    pub(crate) fn was_observed(&self) -> bool {
        self.panic.as_ref().is_some_and(|panic| panic.observed.get().is_some())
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
            Some(message) => write!(f, "task {:?} panicked with message {message:?}", self.task),
            None if self.is_panic() => write!(f, "task {:?} panicked", self.task),
            None => write!(f, "task {:?} was cancelled", self.task),
        }
    }
}

impl std::error::Error for TaskJoinError {}
