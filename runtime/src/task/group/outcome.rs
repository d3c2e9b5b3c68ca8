//! What a task group says about its members.

use std::fmt::{self, Debug, Display};

use crate::executor::TaskJoinError;

/// How one member of a [`TaskGroup`](super::TaskGroup) ended, with its id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskOutcome<Id, T, E> {
    /// It returned `Ok`.
    Succeeded(Id, T),
    /// It returned `Err`.
    Failed(Id, E),
    /// It panicked, while it was polled or dropped.
    Panicked(Id, TaskJoinError),
    /// It was stopped by a shutdown, or dropped with its runtime.
    Cancelled(Id),
}

impl<Id, T, E> TaskOutcome<Id, T, E> {
    #[inline]
    pub(super) fn new(id: Id, joined: Result<Result<T, E>, TaskJoinError>) -> Self {
        match joined {
            Ok(Ok(value)) => Self::Succeeded(id, value),
            Ok(Err(error)) => Self::Failed(id, error),
            Err(error) if error.is_panic() => Self::Panicked(id, error),
            Err(_) => Self::Cancelled(id),
        }
    }

    /// The id that the member was spawned with.
    pub fn id(&self) -> &Id {
        let (Self::Succeeded(id, _)
        | Self::Failed(id, _)
        | Self::Panicked(id, _)
        | Self::Cancelled(id)) = self;
        id
    }

    /// Whether the member failed or panicked.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(..) | Self::Panicked(..))
    }
}

/// The proof that no member of a group is running any more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShutdownReport<Id, T, E> {
    /// Every outcome that `next` had not delivered, in completion order, cancellations included.
    pub undelivered: Vec<TaskOutcome<Id, T, E>>,
}

/// The failures that nobody had read when a group's scope ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskGroupFailure<Id, T, E> {
    /// The `Failed` and `Panicked` outcomes, in completion order. There is at least one.
    pub failures: Vec<TaskOutcome<Id, T, E>>,
}

impl<Id: Debug, T, E: Debug> Display for TaskGroupFailure<Id, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a task group failed")?;
        for failure in &self.failures {
            match failure {
                TaskOutcome::Failed(id, error) => write!(f, "; {id:?}: {error:?}")?,
                TaskOutcome::Panicked(id, error) => write!(f, "; {id:?}: {error}")?,
                TaskOutcome::Succeeded(..) | TaskOutcome::Cancelled(_) => {}
            }
        }
        Ok(())
    }
}

impl<Id: Debug, T: Debug, E: Debug> std::error::Error for TaskGroupFailure<Id, T, E> {}
