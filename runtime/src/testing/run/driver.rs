//! The loop that runs a test's tasks, moves its clock, and notices when it cannot finish.

use std::time::Duration;

use super::{Fault, History, Settings, Tracker};
use crate::clock::{self, ORIGIN, Tick, VirtualTime};
use crate::executor::observer::Observer;
use crate::executor::{Ran, Scheduler};
use crate::testing::report::{self, Stuck};
use crate::testing::trace::Cause;

/// How many polls a busy test makes between two looks at its sockets.
const IO_STRIDE: u64 = 64;
/// Dropping a hold rings no bell, so a held test looks this often.
const HOLD_CHECK: Duration = Duration::from_millis(2);
/// Under a seed, a blocking job that ends within this time is one step of the schedule.
const JOB_STEP: Duration = Duration::from_millis(250);

pub(super) struct Driver<'a> {
    settings: &'a Settings,
    scheduler: &'a Scheduler,
    observer: &'a Observer,
    time: &'a VirtualTime,
    /// Without one, tasks run straight from the runtime's own queue.
    tracker: Option<Box<Tracker>>,
    /// The polls since every task last waited.
    busy_polls: u64,
    jumps: u64,
}

impl<'a> Driver<'a> {
    #[inline]
    pub(super) fn new(
        settings: &'a Settings,
        scheduler: &'a Scheduler,
        observer: &'a Observer,
        time: &'a VirtualTime,
        tracker: Option<Box<Tracker>>,
    ) -> Self {
        Self { settings, scheduler, observer, time, tracker, busy_polls: 0, jumps: 0 }
    }

    /// Runs tasks until it is the turn of the test's own future.
    pub(super) fn run_until_root(&mut self) -> Result<(), Box<Fault>> {
        loop {
            if let Some(tracker) = &mut self.tracker {
                tracker.end_poll(self.scheduler, self.observer);
                if self.observer.job_submitted.take()
                    && self.scheduler.hooks.schedules_jobs()
                    && !tracker.history.felt_the_outside
                {
                    self.let_job_finish();
                }
            }
            self.look_outside(self.busy_polls % IO_STRIDE == IO_STRIDE - 1);
            if self.busy_polls >= self.settings.spin_limit.max(1) && !self.settings.is_real_time {
                return Err(self.stuck(Stuck::Spin { polls: self.busy_polls }));
            }
            let slot = loop {
                match self.next_slot() {
                    Some(slot) => break slot,
                    None => self.idle().map_err(|stuck| self.stuck(stuck))?,
                }
            };
            self.busy_polls += 1;
            self.observer.begin_poll(slot);
            if self.scheduler.run_slot(slot) == Ran::Root {
                return Ok(());
            }
        }
    }

    #[inline]
    pub(super) fn finish(self) -> Option<Box<History>> {
        self.tracker.map(|tracker| Box::new(tracker.finish(self.scheduler)))
    }

    #[inline]
    fn next_slot(&mut self) -> Option<u32> {
        match &mut self.tracker {
            Some(tracker) => tracker.begin_poll(self.scheduler),
            None => self.scheduler.pop_ready(|slot| self.observer.prefetch(slot)),
        }
    }

    /// Says whether any task has become ready, and gives `cause` as the reason.
    #[inline]
    fn collect(&mut self, cause: Cause) -> bool {
        let found = self.scheduler.has_ready();
        if let (true, Some(tracker)) = (found, &mut self.tracker) {
            tracker.collect(self.scheduler, self.observer, cause);
        }
        found
    }

    /// Takes in what other threads have sent and, if asked, what sockets and real timers have.
    #[inline]
    fn look_outside(&mut self, thoroughly: bool) -> bool {
        self.scheduler.read_mail();
        if !thoroughly {
            return self.collect(Cause::Outside);
        }
        self.scheduler.poll_io();
        let found = self.collect(Cause::Outside);
        if self.settings.is_real_time {
            self.scheduler.timers.fire(clock::real_now());
            return self.collect(Cause::Timer) || found;
        }
        found
    }

    /// Every task waits. Moves the clock, or waits in real time, until something may have changed.
    fn idle(&mut self) -> Result<(), Stuck> {
        self.busy_polls = 0;
        let mut give_up_at = None;
        loop {
            // Read before the mail, which a thread may have sent just before it let the clock go.
            let (is_held, is_advancing, ignores_jobs) = {
                let requests = self.time.requests.lock();
                let is_advancing = !requests.advances.is_empty();
                (!requests.holds.is_empty(), is_advancing, requests.ignores_blocking_jobs)
            };
            if self.look_outside(true) {
                return Ok(());
            }
            let (timers, has_jobs) = (&self.scheduler.timers, self.jobs() > 0);
            let may_move = !has_jobs || ignores_jobs;
            if may_move && is_advancing && self.time.advance(timers) {
                self.collect(Cause::Timer);
                return Ok(());
            }
            let stuck = if self.settings.is_real_time {
                let deadline = timers.next_deadline();
                if deadline.is_some() || has_jobs || self.scheduler.io().is_some() {
                    self.scheduler.park(deadline);
                    continue;
                }
                Stuck::Silence
            } else if may_move && !is_held && self.jump()? {
                return Ok(());
            } else if has_jobs {
                Stuck::BlockingJobs(self.settings.stall_limit)
            } else if is_held {
                Stuck::Held(self.settings.stall_limit)
            } else {
                return Err(Stuck::Deadlock);
            };
            let give_up_at = *give_up_at.get_or_insert_with(|| after(self.settings.stall_limit));
            if clock::real_now() >= give_up_at {
                return Err(stuck);
            }
            self.scheduler.park(Some(give_up_at.min(after(if is_held {
                HOLD_CHECK
            } else {
                JOB_STEP
            }))));
        }
    }

    #[inline]
    fn jump(&mut self) -> Result<bool, Stuck> {
        let timers = &self.scheduler.timers;
        if self.jumps >= self.settings.jump_limit && timers.next_deadline().is_some() {
            return Err(Stuck::EndlessTime { jumps: self.jumps });
        }
        self.jumps += 1;
        let jumped = self.time.jump(timers);
        self.scheduler.prefetch_ready(|slot| self.observer.prefetch(slot));
        self.collect(Cause::Timer);
        Ok(jumped)
    }

    /// Runs no task until the job that has just started has ended, so that no race between threads
    /// decides the order. A job that takes longer may be waiting for a task, and goes on beside them.
    #[cold]
    fn let_job_finish(&mut self) {
        let (jobs, give_up_at) = (self.jobs(), after(JOB_STEP));
        while self.jobs() >= jobs && clock::real_now() < give_up_at {
            self.scheduler.park(Some(give_up_at));
            self.scheduler.read_mail();
        }
        let goes_on = self.jobs() >= jobs;
        if let Some(tracker) = &mut self.tracker {
            tracker.history.felt_the_outside |= goes_on;
        }
        self.collect(Cause::Step(self.observer.polls.get() as usize - 1));
    }

    #[inline]
    fn jobs(&self) -> usize {
        self.observer.jobs.borrow().len()
    }

    #[cold]
    fn stuck(&self, stuck: Stuck) -> Box<Fault> {
        let elapsed = Duration::from_nanos(self.time.now() - ORIGIN);
        let holds: Vec<_> = self.time.requests.lock().holds.iter().map(|(_, site)| *site).collect();
        let (text, advice) = report::stuck(stuck, elapsed, self.observer, &holds);
        Fault::stuck(stuck.kind(), text, advice, self.observer)
    }
}

/// The moment `wait` from now on the real clock.
fn after(wait: Duration) -> Tick {
    clock::real_now().saturating_add(clock::nanos(wait))
}
