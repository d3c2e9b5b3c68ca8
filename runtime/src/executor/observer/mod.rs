//! What the test harness knows about a runtime: its tasks, what they wait for, and who holds what.
//!
//! Keeping it costs a few stores for each event. The harness makes words of it only on a failure.

mod hooks;

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use slab::Slab;
use smallvec::SmallVec;

pub(crate) use hooks::{Epitaph, Hooks, Note, Site, WaitMark};

use super::{TaskId, TaskJoinError, context};

/// The most waits that are kept from one poll.
const KEPT_WAITS: usize = 8;

/// Decides an order that is otherwise first in, first out.
pub(crate) trait Choose {
    /// A number below `count`, or zero.
    fn choose(&mut self, count: usize) -> usize;
}

/// No cell here is ever borrowed across the user's code.
#[derive(Default)]
pub(crate) struct Observer {
    /// Indexed by slot. The test's own future has the first.
    pub(crate) tasks: RefCell<Vec<TaskRecord>>,
    /// The waiters and holders of primitives. Unlike a task's `waits`, these outlast a poll.
    pub(crate) ledger: RefCell<Slab<Entry>>,
    pub(crate) panics: RefCell<Vec<TaskPanic>>,
    pub(crate) running: Cell<Running>,
    pub(crate) polls: Cell<u64>,
    pub(crate) chooser: Option<Rc<RefCell<dyn Choose>>>,
    /// Where each blocking job that is queued or running was spawned.
    pub(crate) jobs: RefCell<Slab<Site>>,
    pub(crate) job_submitted: Cell<bool>,
    /// Where the latest panic began, if a panic hook has said.
    pub(crate) panic_place: Cell<Option<String>>,
    pub(crate) mutes_panics: bool,
    pub(crate) allows_panics: Cell<bool>,
    /// What the test's next source of random numbers starts from.
    pub(crate) entropy: Cell<u64>,
    pub(crate) spawn_site: Cell<Option<Site>>,
    spawn_name: Cell<Option<&'static str>>,
    spawned: Cell<u32>,
    next_culprit: Cell<Option<Box<TaskRecord>>>,
}

/// The task that is being polled, or was last.
#[derive(Clone, Copy, Default)]
pub(crate) struct Running {
    pub(crate) slot: u32,
    pub(crate) number: u32,
}

/// What each poll touches comes first, so that it lies in two cache lines at most.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct TaskRecord {
    /// What its latest poll ended up waiting for.
    pub(crate) waits: SmallVec<[Wait; 1]>,
    /// The count of polls at its latest, or zero before its first.
    pub(crate) last_poll: u64,
    /// Counts the test's spawns, so it is the same in every run of one schedule.
    pub(crate) number: u32,
    pub(crate) is_alive: bool,
    /// Absent for the test's own future.
    pub(crate) id: Option<TaskId>,
    pub(crate) name: Name,
    pub(crate) spawned_at: Option<Site>,
}

#[derive(Clone)]
pub(crate) enum Name {
    OfFuture(fn() -> &'static str),
    Given(Box<str>),
}

#[derive(Clone, Copy)]
pub(crate) struct Wait {
    /// Completes "the task waits for ...".
    pub(crate) what: &'static str,
    pub(crate) site: Site,
    /// The task whose end it waits for.
    pub(crate) task: Option<TaskId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// The task's number.
    pub(crate) task: u32,
    /// An address, which only tells primitives apart.
    pub(crate) primitive: usize,
    pub(crate) role: Role,
    pub(crate) site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Queued(&'static str),
    Granted(&'static str),
    Holds,
}

pub(crate) struct TaskPanic {
    pub(crate) culprit: Culprit,
    pub(crate) error: TaskJoinError,
    pub(crate) place: Option<String>,
}

pub(crate) enum Culprit {
    Task(TaskRecord),
    /// The blocking job that was spawned here.
    Job(Site),
}

impl Observer {
    /// An observer for a new runtime, whose only task is the test's own future.
    #[inline]
    pub(crate) fn new(chooser: Option<Rc<RefCell<dyn Choose>>>, mutes_panics: bool) -> Self {
        let mut tasks = Vec::with_capacity(12);
        tasks.push(TaskRecord::new(None, 0, Name::OfFuture(|| ""), None));
        Self { tasks: RefCell::new(tasks), chooser, mutes_panics, ..Self::default() }
    }

    /// Calls `visit` if this thread is running a test.
    #[inline(always)]
    pub(crate) fn with<R>(visit: impl FnOnce(&Self) -> R) -> Option<R> {
        context::with(|scheduler| scheduler?.hooks.0.as_deref().map(visit))
    }

    /// Starts loading the record of a task whose turn comes soon.
    #[inline]
    pub(crate) fn prefetch(&self, slot: u32) {
        crate::sys::prefetch::<2>(self.tasks.borrow().as_ptr().wrapping_add(slot as usize));
    }

    /// The task in `slot` is about to be polled.
    #[inline]
    pub(crate) fn begin_poll(&self, slot: u32) {
        self.polls.update(|polls| polls + 1);
        let task = &mut self.tasks.borrow_mut()[slot as usize];
        task.last_poll = self.polls.get();
        task.waits.clear();
        self.running.set(Running { slot, number: task.number });
    }

    fn add(&self, id: TaskId, type_name: fn() -> &'static str) {
        let given = self.spawn_name.take().map(|name| Name::Given(name.into()));
        let name = given.unwrap_or(Name::OfFuture(type_name));
        self.spawned.update(|spawned| spawned.wrapping_add(1));
        let task = TaskRecord::new(Some(id), self.spawned.get(), name, self.spawn_site.take());
        let mut tasks = self.tasks.borrow_mut();
        match tasks.get_mut(id.index() as usize) {
            Some(earlier) => *earlier = task,
            None => tasks.push(task),
        }
    }

    #[inline]
    fn waits(&self, wait: Wait) {
        let mut waits = self.running_waits();
        if waits.len() < KEPT_WAITS {
            waits.push(wait);
        }
    }

    #[inline]
    fn running_waits(&self) -> RefMut<'_, SmallVec<[Wait; 1]>> {
        let slot = self.running.get().slot as usize;
        RefMut::map(self.tasks.borrow_mut(), |tasks| &mut tasks[slot].waits)
    }

    fn panicked(&self, slot: u32, error: &TaskJoinError) {
        let named = self.next_culprit.take().map(|task| *task);
        let task = named.or_else(|| self.tasks.borrow().get(slot as usize).cloned());
        if let Some(culprit) = task.map(Culprit::Task) {
            let panic = TaskPanic { culprit, error: error.clone(), place: self.panic_place.take() };
            self.panics.borrow_mut().push(panic);
        }
    }
}

impl TaskRecord {
    #[inline]
    fn new(id: Option<TaskId>, number: u32, name: Name, spawned_at: Option<Site>) -> Self {
        Self { id, number, is_alive: true, name, spawned_at, last_poll: 0, waits: SmallVec::new() }
    }
}
