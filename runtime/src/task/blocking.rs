//! Running blocking work off the runtime's thread.

use std::panic::Location;

use super::JoinHandle;
use crate::executor::{Site, context};

/// Runs `work` on the blocking pool, under the validation policy that is active now.
///
/// The pool belongs to the process. It starts threads as it needs them, up to 512, and ends each
/// after ten idle seconds. Its queue holds 1,024 jobs; a job beyond that waits in this runtime
/// for a place. If the system refuses the pool even one thread, the handle reports cancellation.
///
/// [`abort`](JoinHandle::abort) withdraws a job that has not started, and does nothing to one that
/// has. Dropping the handle or the runtime neither stops a started job nor waits for it.
///
/// ```
/// let sum = chaski::block_on(async { chaski::task::spawn_blocking(|| (1..=100).sum::<u32>()).await });
/// assert_eq!(sum, Ok(5050));
/// ```
///
/// # Panics
///
/// If no runtime is running on this thread.
#[track_caller]
pub fn spawn_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let place = Location::caller();
    Site::caller().spawns();
    context::with(|scheduler| {
        crate::blocking::spawn(
            scheduler.unwrap_or_else(|| context::missing("`spawn_blocking`", place)),
            work,
        )
    })
}
