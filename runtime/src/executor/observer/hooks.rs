//! The calls with which the runtime tells a test's [`Observer`] what happens.
//!
//! In a runtime that no test observes, each does nothing. `site.rs` has their production twins.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::Location;
use std::rc::Rc;

use super::{Culprit, Entry, Name, Observer, Role, TaskPanic, TaskRecord, Wait};
use crate::executor::{TaskId, TaskJoinError, context};

thread_local! {
    static JOB_PANIC: Cell<Option<TaskJoinError>> = const { Cell::new(None) };
}

/// Where in the source an operation was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site(&'static Location<'static>);

/// An entry in the observer's ledger, which lasts until this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Note {
    key: u32,
    /// The low bits of the runtime's serial number, or zero for no entry.
    runtime: u32,
}

/// How many waits the running task had begun in this poll.
pub(crate) struct WaitMark(usize);

/// The record of a task that has given up its slot, but whose cleanup may yet panic.
pub(crate) struct Epitaph(Option<Box<TaskRecord>>);

/// A runtime's observer, if it has one.
#[derive(Default)]
pub(crate) struct Hooks(pub(crate) Option<Rc<Observer>>);

impl Site {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn caller() -> Self {
        Self(Location::caller())
    }

    /// The place, unless it is inside chaski, where it would tell a user nothing.
    pub(crate) fn place(self) -> Option<&'static Location<'static>> {
        let sources = &file!()[..file!().len() - "executor/observer/hooks.rs".len()];
        (!self.0.file().starts_with(sources)).then_some(self.0)
    }

    /// The next task or blocking job is spawned here.
    #[inline]
    pub(crate) fn spawns(self) {
        Observer::with(|observer| observer.spawn_site.set(Some(self)));
    }

    /// The running task is about to wait here.
    #[inline]
    pub(crate) fn waits_for(self, what: &'static str) {
        Observer::with(|observer| observer.waits(Wait { what, site: self, task: None }));
    }

    /// A wait that began here has been given up.
    #[inline]
    pub(crate) fn stops_waiting(self) {
        Observer::with(|observer| observer.running_waits().retain(|wait| wait.site != self));
    }

    /// The running task is about to wait here for another.
    #[inline]
    pub(in crate::executor) fn joins(self, task: impl FnOnce() -> Option<TaskId>) {
        Observer::with(|observer| {
            observer.waits(Wait { what: "a task or blocking job", site: self, task: task() });
        });
    }

    /// The running task has a place in a queue of the primitive whose state is at that address.
    #[inline]
    pub(crate) fn queues<T>(self, state: *const T, what: &'static str) -> Note {
        self.note(state.addr(), Role::Queued(what))
    }

    /// The running task has taken the lock, or some of the permits, at that address.
    #[inline]
    pub(crate) fn holds<T>(self, state: *const T) -> Note {
        self.note(state.addr(), Role::Holds)
    }

    fn note(self, primitive: usize, role: Role) -> Note {
        context::with(|scheduler| {
            let scheduler = scheduler?;
            let observer = scheduler.hooks.0.as_ref()?;
            let entry = Entry { task: observer.running.get().number, primitive, role, site: self };
            let key = observer.ledger.borrow_mut().insert(entry) as u32;
            Some(Note { key, runtime: scheduler.address.serial as u32 })
        })
        .unwrap_or_default()
    }
}

impl Note {
    /// The waiter has been chosen, and holds a grant until it is polled or dropped.
    #[inline]
    pub(crate) fn granted(&self) {
        self.at_home(|observer| {
            let entry = &mut observer.ledger.borrow_mut()[self.key as usize];
            if let Role::Queued(what) = entry.role {
                entry.role = Role::Granted(what);
            }
        });
    }

    /// Away from its runtime a note cannot reach its entry, which then only clutters a report.
    #[inline]
    fn at_home(&self, visit: impl FnOnce(&Observer)) {
        if self.runtime != 0 {
            context::with(|scheduler| {
                let home = scheduler.filter(|home| home.address.serial as u32 == self.runtime);
                home.and_then(|home| home.hooks.0.as_deref()).map(visit)
            });
        }
    }
}

impl Drop for Note {
    #[inline]
    fn drop(&mut self) {
        self.at_home(|observer| _ = observer.ledger.borrow_mut().remove(self.key as usize));
    }
}

impl WaitMark {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Observer::with(|observer| observer.running_waits().len()).unwrap_or(0))
    }

    /// Gives up the waits begun since, as a timeout or a race does with those of what lost.
    #[inline]
    pub(crate) fn retract(self) {
        Observer::with(|observer| observer.running_waits().truncate(self.0));
    }
}

impl Epitaph {
    /// Reports the panic that `fail` records as this task's, whoever has its slot by now.
    pub(in crate::executor) fn blame(self, fail: impl FnOnce()) {
        Observer::with(|observer| observer.next_culprit.set(self.0));
        fail();
        Observer::with(|observer| observer.next_culprit.set(None));
    }
}

impl Hooks {
    pub(in crate::executor) fn epitaph(&self, task: TaskId) -> Epitaph {
        let record = |observer: &Observer| observer.tasks.borrow()[task.index() as usize].clone();
        Epitaph(self.0.as_deref().map(record).map(Box::new))
    }

    #[inline]
    pub(in crate::executor) fn spawned<F>(&self, task: TaskId) {
        if let Some(observer) = &self.0 {
            observer.add(task, std::any::type_name::<F>);
        }
    }

    #[inline]
    pub(in crate::executor) fn finished(&self, task: TaskId) {
        if let Some(observer) = &self.0 {
            observer.tasks.borrow_mut()[task.index() as usize].is_alive = false;
        }
    }

    pub(in crate::executor) fn named(task: impl FnOnce() -> Option<TaskId>, name: impl Display) {
        Observer::with(|observer| {
            let (task, name) = (task(), Name::Given(name.to_string().into()));
            let mut tasks = observer.tasks.borrow_mut();
            let record = task.and_then(|task| tasks.get_mut(task.index() as usize));
            if let Some(record) = record.filter(|record| record.id == task) {
                record.name = name;
            }
        });
    }

    #[cfg(feature = "incan-lang")]
    pub(crate) fn names_next(name: &'static str) {
        Observer::with(|observer| observer.spawn_name.set(Some(name)));
    }

    pub(in crate::executor) fn panicked(slot: u32, error: &TaskJoinError) {
        if Observer::with(|observer| observer.panicked(slot, error)).is_none() {
            _ = JOB_PANIC.try_with(|panic| panic.set(Some(error.clone())));
        }
    }

    /// Which of `count` woken futures to poll next, where the first was woken first.
    #[inline]
    pub(in crate::executor) fn choose(count: usize) -> usize {
        Observer::with(|observer| Some(observer.chooser.as_ref()?.borrow_mut().choose(count)))
            .flatten()
            .unwrap_or(0)
    }

    /// Returns the job's key.
    pub(in crate::executor) fn job_spawned(&self) -> Option<usize> {
        let observer = self.0.as_ref()?;
        Some(observer.jobs.borrow_mut().insert(observer.spawn_site.get().unwrap_or(Site::caller())))
    }

    pub(in crate::executor) fn job_ended(&self, job: usize, panic: Option<TaskJoinError>) {
        if let Some(observer) = &self.0 {
            let culprit = Culprit::Job(observer.jobs.borrow_mut().remove(job));
            let panic = panic.map(|error| TaskPanic { culprit, error, place: None });
            observer.panics.borrow_mut().extend(panic);
        }
    }

    /// The panic that `run_job` gave to its handle, on a thread that has no observer.
    pub(crate) fn panic_of(run_job: impl FnOnce()) -> Option<TaskJoinError> {
        JOB_PANIC.set(None);
        run_job();
        JOB_PANIC.take()
    }

    /// Whether a blocking job should start as a step of the schedule, so that a seed decides when.
    #[inline]
    pub(crate) fn schedules_jobs(&self) -> bool {
        self.0.as_ref().is_some_and(|observer| observer.chooser.is_some())
    }

    /// A job has gone to the pool.
    pub(crate) fn job_submitted() {
        Observer::with(|observer| {
            observer.spawn_site.set(None);
            observer.job_submitted.set(true);
        });
    }
}
