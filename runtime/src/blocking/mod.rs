//! The threads that run blocking work, shared by every runtime of the process.
//!
//! A job is a task that a worker polls once. It needs one of a bounded number of places in the
//! pool's queue. Until it has one it waits in its own runtime, so one runtime's flood of jobs
//! takes turns with the others' and never blocks the thread that spawned it.

mod job;
mod pool;

use std::future::poll_fn;
use std::task::Poll;

use job::Job;
pub(crate) use pool::withdraw_aborted;

use crate::executor::{JoinHandle, Scheduler, TaskId};

#[track_caller]
pub(crate) fn spawn<T: Send + 'static>(
    scheduler: &Scheduler,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let (job, handle) = Job::new(scheduler, work);
    match pool::try_admit().filter(|_| !scheduler.hooks.schedules_jobs()) {
        Some(place) => pool::submit(job, place),
        None => drop(scheduler.spawn(wait_for_a_place(job)).named("blocking job")),
    }
    handle
}

async fn wait_for_a_place(job: Job) {
    let mut admission = pool::admit();
    let place = poll_fn(|cx| {
        job.task.wake_on_abort(TaskId::of(cx.waker()));
        if job.task.is_aborted() { Poll::Ready(None) } else { admission.poll(cx).map(Some) }
    });
    if let Some(place) = place.await {
        job.task.wake_on_abort(None);
        pool::submit(job, place);
    }
}
