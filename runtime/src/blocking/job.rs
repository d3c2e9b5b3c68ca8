//! One piece of blocking work, with what it inherits from the task that spawned it.

use std::future::ready;

#[cfg(feature = "testing")]
use crate::clock::{self, Clock};
use crate::executor::{JoinHandle, Scheduler, SendTask, policy};

/// Dropping a job that has not run cancels it.
pub(super) struct Job {
    pub(super) task: SendTask,
    /// Dropped after the task, so that the test sees the result before its clock may move.
    #[cfg(feature = "testing")]
    counted: Option<crate::executor::CountedJob>,
}

impl Job {
    #[cfg_attr(not(feature = "testing"), expect(unused_variables))]
    #[track_caller]
    pub(super) fn new<T: Send + 'static>(
        scheduler: &Scheduler,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> (Self, JoinHandle<T>) {
        #[cfg(feature = "testing")]
        let time = match &scheduler.clock {
            Clock::Virtual(time) => Some(time.clone()),
            Clock::Real => None,
        };
        #[cfg(feature = "testing")]
        let work = move || clock::inherit(time, work);

        let policy = policy::current();
        let (task, handle) = SendTask::new(move || ready(policy::scoped(policy, work)));
        let job = Self {
            task,
            #[cfg(feature = "testing")]
            counted: scheduler.count_job(),
        };
        (job, handle)
    }

    pub(super) fn run(self) {
        #[cfg(feature = "testing")]
        if let Some(mut counted) = self.counted {
            counted.panic = crate::executor::Hooks::panic_of(|| self.task.run_here());
            return;
        }
        self.task.run_here();
    }
}
