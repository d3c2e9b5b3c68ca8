//! The threads that run blocking work, shared by every runtime of the process.
//!
//! A job is a task that a worker polls once. It needs one of a bounded number of places in the
//! pool's queue. Until it has one it waits in its own runtime, so one runtime's flood of jobs
//! takes turns with the others' and never blocks the thread that spawned it.

mod admission;
mod job;
mod pool;

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

pub(crate) use admission::Turnstile;
use job::Job;
pub(crate) use pool::withdraw_aborted;

use crate::executor::{JoinHandle, Scheduler, TaskId};

#[track_caller]
pub(crate) fn spawn<T: Send + 'static>(
    scheduler: &Scheduler,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let (job, handle) = Job::new(scheduler, work);
    match admission::try_admit().filter(|_| !scheduler.hooks.schedules_jobs()) {
        Some(place) => pool::submit(job, place),
        None => {
            let turnstile = scheduler.turnstile.get_or_init(Turnstile::new).clone();
            drop(scheduler.spawn(wait_for_a_place(job, turnstile)).named("blocking job"));
        }
    }
    handle
}

async fn wait_for_a_place(job: Job, turnstile: Turnstile) {
    let mut admission = pin!(turnstile.admit());
    let place = poll_fn(|cx| {
        job.task.wake_on_abort(TaskId::of(cx.waker()));
        if job.task.is_aborted() {
            Poll::Ready(None)
        } else {
            admission.as_mut().poll(cx).map(Some)
        }
    });
    if let Some(place) = place.await {
        job.task.wake_on_abort(None);
        pool::submit(job, place);
    }
}
