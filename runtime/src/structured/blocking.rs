//! Blocking work whose cancellation waits for it.

use super::started::Started;
use crate::executor::unwind;
use crate::task::spawn_blocking;

/// Runs `job` on the [blocking pool](spawn_blocking), from the first poll. Its panic goes on here.
///
/// ```
/// let digits = chaski::block_on(chaski::structured::blocking(|| 2_u128.pow(100).to_string().len()));
/// assert_eq!(digits, 31);
/// ```
///
/// # Cancel safety
///
/// Dropping the future withdraws a job that has not started. One that has cannot be interrupted:
/// the nearest owner waits for it to return, and drops its output.
///
/// # Panics
///
/// If it is polled outside a runtime, or the system refuses the pool even one thread.
pub async fn blocking<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    let started = Started::new(spawn_blocking(|| unwind::catch(job)), drop);
    started.await.expect("the system gave the blocking pool no thread")
}
