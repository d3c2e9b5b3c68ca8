//! Starting tasks, and waiting for them.

mod blocking;
mod group;
mod spawn;
mod yield_now;

pub use blocking::spawn_blocking;
pub use group::{NextOutcome, Shutdown, ShutdownReport, TaskGroup, TaskGroupFailure, TaskOutcome};
pub use spawn::spawn;
pub use yield_now::{YieldNow, yield_now};

pub use crate::executor::{JoinHandle, TaskJoinError};
