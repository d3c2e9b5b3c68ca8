//! A task: one allocation that holds a future and then its result, shared with a join handle.

mod cell;
mod error;
mod handle;

pub(crate) use cell::SendTask;
pub(super) use cell::{Finished, Task, new};
pub use error::TaskJoinError;
pub use handle::JoinHandle;
