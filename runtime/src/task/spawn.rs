//! Starting a task on the running runtime.

use std::panic::Location;
use std::pin::Pin;

use super::JoinHandle;
use crate::executor::policy::{self, WithPolicy};
use crate::executor::{Scheduler, Site, context};

/// Starts `future` as a task on this thread, behind every task that is ready.
///
/// The future need not be `Send`. It keeps the validation policy that is active now. If it panics,
/// the panic goes to its handle and the other tasks go on.
///
/// ```
/// use std::{cell::Cell, rc::Rc};
///
/// chaski::block_on(async {
///     let seen = Rc::new(Cell::new(false));
///     let flag = Rc::clone(&seen);
///     chaski::task::spawn(async move { flag.set(true) }).await.unwrap();
///     assert!(seen.get());
/// });
/// ```
///
/// # Panics
///
/// If no runtime is running on this thread.
#[inline]
#[track_caller]
pub fn spawn<F: Future + 'static>(future: F) -> JoinHandle<F::Output> {
    let place = Location::caller();
    Site::caller().spawns();
    context::with(|scheduler| match scheduler {
        Some(scheduler) if policy::current() == policy::DEFAULT => scheduler.spawn(future),
        Some(scheduler) => spawn_with_policy(scheduler, Box::pin(future)),
        None => context::missing("`spawn`", place),
    })
}

/// Takes a boxed future, so that this rare path is compiled once for each output type.
#[cold]
fn spawn_with_policy<T: 'static>(
    scheduler: &Scheduler,
    future: Pin<Box<dyn Future<Output = T>>>,
) -> JoinHandle<T> {
    scheduler.spawn(WithPolicy::new(policy::current(), future))
}
