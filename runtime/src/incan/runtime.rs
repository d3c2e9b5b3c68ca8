//! The entry point of a generated program.

use std::convert::Infallible;
use std::fmt;

use crate::Runtime;

/// Runs `future` on this thread's runtime, the one of [`crate::block_on`]. It never fails.
///
/// Tasks and handles survive from one call to the next. When the program exits, the main thread's
/// tasks are neither awaited nor dropped. Those of another thread are dropped when it ends.
///
/// # Panics
///
/// If called inside a task. A panic of `future` passes through.
#[track_caller]
pub fn block_on<F: Future>(future: F) -> Result<F::Output, RuntimeInitError> {
    thread_local!(static OUTLIVES_MAIN: () = outlive_main());
    OUTLIVES_MAIN.with(|()| ());
    Ok(crate::block_on(future))
}

/// Some C libraries run the main thread's thread-local destructors at exit, which would drop the
/// runtime. It is shared, so one reference that is never given back prevents that.
fn outlive_main() {
    if std::thread::current().name() == Some("main") {
        std::mem::forget(Runtime::of_this_thread());
    }
}

/// The error in [`block_on`]'s signature. No value of it exists: starting a runtime cannot fail.
#[derive(Clone, Debug)]
pub struct RuntimeInitError(Infallible);

impl fmt::Display for RuntimeInitError {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {}
    }
}

impl std::error::Error for RuntimeInitError {}

incan_errors!(RuntimeInitError);
