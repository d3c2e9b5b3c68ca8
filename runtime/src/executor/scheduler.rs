//! The state of one runtime, and the loop that runs its tasks.

use std::cell::{Cell, OnceCell, RefCell};
use std::convert::Infallible;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use super::children::ChildTable;
use super::cleanup::Owners;
use super::inbox::Letter;
use super::pacer::Pacer;
use super::pool::Pool;
use super::registry::{self, Address};
use super::slots::Slots;
use super::task::{self, JoinHandle, Task};
use super::vigil::Vigil;
use super::{Hooks, TaskId, budget, context, events, policy};
use crate::blocking::Turnstile;
use crate::clock::{self, Clock, Tick, Timers};
use crate::reactor::Reactor;

/// No cell here is ever borrowed across the user's code.
pub(crate) struct Scheduler {
    pub(super) slots: RefCell<Slots>,
    /// The task that is being polled, or was last.
    pub(super) running: Cell<TaskId>,
    pub(super) owners: Owners,
    pub(crate) pool: Pool,
    pub(super) address: Address,
    pub(super) children: OnceCell<Rc<ChildTable>>,
    pub(crate) pacer: Pacer,
    vigil: Vigil,
    pub(crate) clock: Clock,
    pub(crate) timers: Timers,
    pub(crate) turnstile: OnceCell<Turnstile>,
    reactor: OnceCell<Rc<Reactor>>,
    pub(crate) hooks: Hooks,
}

/// What became of one turn of the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ran {
    /// A task was polled, or found to have finished.
    Task,
    /// It is the turn of the future that `block_on` was given.
    Root,
}

impl Scheduler {
    pub(crate) fn new(clock: Clock) -> Self {
        let (address, stamps) = registry::register();
        Self {
            slots: RefCell::new(Slots::new(stamps)),
            running: Cell::new(TaskId::from_word(0)),
            owners: Owners::default(),
            pool: Pool::new(),
            timers: Timers::new(address.serial),
            address,
            children: OnceCell::new(),
            pacer: Pacer::new(),
            vigil: Vigil::new(),
            clock,
            turnstile: OnceCell::new(),
            reactor: OnceCell::new(),
            hooks: Hooks::default(),
        }
    }

    /// Completes `future`. While it waits, `run_others` runs the tasks until [`Ran::Root`], or
    /// gives up.
    #[track_caller]
    pub(crate) fn block_on<F: Future, E>(
        &self,
        future: F,
        mut run_others: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<F::Output, E> {
        struct Root<'a>(&'a Scheduler, TaskId);

        impl Drop for Root<'_> {
            fn drop(&mut self) {
                self.0.owners.abandon(self.1);
                self.0.slots.borrow_mut().remove(self.1);
            }
        }

        assert!(
            !context::is_running(),
            "`block_on` at {} was called inside a task, where it would stop every other: use `.await`",
            std::panic::Location::caller(),
        );
        context::enter(self, || {
            let root = Root(self, self.slots.borrow_mut().insert(|_| None));
            let output = self.drive(root.1, future, &mut run_others)?;
            if let Some(owner) = self.owners.take(root.1) {
                root.1.wake();
                self.drive(root.1, owner.settle(), &mut run_others)?;
            }
            Ok(output)
        })
    }

    fn drive<F: Future, E>(
        &self,
        root: TaskId,
        future: F,
        run_others: &mut impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<F::Output, E> {
        let mut future = pin!(future);
        loop {
            policy::scoped(policy::DEFAULT, || run_others(self))?;
            self.running.set(root);
            budget::refill();
            if let Poll::Ready(output) =
                future.as_mut().poll(&mut Context::from_waker(&root.waker()))
            {
                return Ok(output);
            }
        }
    }

    #[inline]
    pub(crate) fn spawn<F: Future + 'static>(&self, future: F) -> JoinHandle<F::Output> {
        let (task, handle) = task::new(future, &self.pool);
        let id = self.slots.borrow_mut().insert(|id| Some(task.named(id)));
        self.hooks.spawned::<F>(id);
        events::spawned::<F>(id);
        handle
    }

    /// Wakes `id` if it belongs to this runtime, and says whether it does.
    #[inline(always)]
    pub(super) fn wake(&self, id: TaskId) -> bool {
        let queued = self.slots.borrow_mut().wake(id);
        queued || self.wake_other(id)
    }

    fn wake_other(&self, id: TaskId) -> bool {
        let ours = id.runtime() == self.address.number;
        if ours
            && id.is_child()
            && let Some(children) = self.children.get()
        {
            children.wake(id);
        }
        ours
    }

    /// Runs tasks first in, first out and in real time, until it is the root's turn.
    pub(super) fn run_until_root(&self) -> Result<(), Infallible> {
        loop {
            self.read_mail();
            if self.pacer.count_poll() {
                self.check_timers_and_io();
            }
            match self.run_next() {
                Some(Ran::Root) => return Ok(()),
                Some(Ran::Task) => {}
                None => self.idle(),
            }
        }
    }

    /// Gives a turn to the task that has been ready longest, if there is one.
    #[inline(always)]
    fn run_next(&self) -> Option<Ran> {
        let slot = self.pop_ready(|_| ())?;
        Some(self.run_slot(slot))
    }

    /// The slot that has been ready longest. It must be given to [`run_slot`](Self::run_slot).
    /// `prefetch` may be given one whose turn comes soon.
    #[inline(always)]
    pub(crate) fn pop_ready(&self, prefetch: impl FnOnce(u32)) -> Option<u32> {
        let mut slots = self.slots.borrow_mut();
        slots.advance_scout().map(prefetch);
        slots.pop()
    }

    #[inline(always)]
    pub(crate) fn run_slot(&self, slot: u32) -> Ran {
        let claimed = self.slots.borrow_mut().claim(slot);
        match claimed {
            Some((id, Some(task))) => self.run(id, task),
            Some((_, None)) => Ran::Root,
            None => Ran::Task,
        }
    }

    #[inline(always)]
    fn run(&self, id: TaskId, task: Task) -> Ran {
        self.running.set(id);
        budget::refill();
        match events::polling(id, || task.poll(&mut Context::from_waker(&id.waker()))) {
            Err(task) => self.slots.borrow_mut().put_back(id, task),
            Ok(finished) => {
                self.slots.borrow_mut().remove(id);
                self.hooks.finished(id);
                events::finished(id);
                match self.owners.take(id) {
                    None => finished.publish(),
                    Some(owner) => owner.publish_when_quiescent(finished, self.hooks.epitaph(id)),
                }
            }
        }
        Ran::Task
    }

    /// Counts a test's blocking job as queued or running, until its end is read from the mail.
    #[cfg(feature = "testing")]
    pub(crate) fn count_job(&self) -> Option<super::CountedJob> {
        let key = self.hooks.job_spawned()?;
        Some(super::CountedJob { test: self.address.clone(), key, panic: None })
    }

    #[cfg(feature = "testing")]
    pub(crate) fn has_ready(&self) -> bool {
        self.slots.borrow().has_ready()
    }

    /// Takes in the wakes and tasks that other threads have sent.
    #[inline(always)]
    pub(crate) fn read_mail(&self) {
        if self.address.inbox.has_mail() {
            self.open_letters();
        }
    }

    #[cold]
    fn open_letters(&self) {
        for letter in self.address.inbox.take() {
            match letter {
                Letter::Wake(id) => id.wake(),
                Letter::Fire(timer) => self.timers.fire_now(timer),
                #[cfg(feature = "testing")]
                Letter::JobEnded(job, panic) => self.hooks.job_ended(job, panic),
                Letter::Spawn(task) => {
                    let id = self.slots.borrow_mut().insert(|id| Some(task.admit(id)));
                    self.hooks.spawned::<()>(id);
                    events::spawned::<super::SendTask>(id);
                }
            }
        }
    }

    #[inline(never)]
    fn check_timers_and_io(&self) {
        if self.timers.is_empty() && self.io().is_none() {
            return;
        }
        let now = clock::real_now();
        if self.pacer.check(now) {
            self.count_woken(|| self.poll_io());
        }
        self.fire_timers(now);
    }

    fn fire_timers(&self, now: Tick) {
        if self.timers.fire(now) {
            self.pacer.fired(now);
        }
    }

    /// Tells the pacer how many tasks a turn of the reactor wakes.
    fn count_woken(&self, turn: impl FnOnce()) {
        let mark = self.slots.borrow().mark();
        turn();
        self.pacer.woken_by_io(self.slots.borrow().ready_since(mark).count());
    }

    /// The reactor, if anything is registered with it.
    pub(crate) fn io(&self) -> Option<&Rc<Reactor>> {
        self.reactor.get().filter(|reactor| reactor.has_sources())
    }

    /// Wakes the tasks whose I/O is ready, without waiting.
    pub(crate) fn poll_io(&self) {
        if let Some(reactor) = self.io() {
            reactor.poll();
        }
    }

    #[inline(never)]
    fn idle(&self) {
        let park = || {
            let deadline = self.timers.next_deadline().map(|deadline| self.pacer.alarm(deadline));
            self.count_woken(|| self.park(deadline));
        };
        let has_mail = || self.address.inbox.has_mail();
        let Some(now) = self.vigil.wait(clock::real_now, has_mail, park) else {
            return self.check_timers_and_io();
        };
        self.pacer.resume(now);
        self.fire_timers(now);
        self.prefetch_ready(|_| ());
    }

    /// Warms the cache for the tasks that timers or I/O have just woken.
    #[inline]
    pub(crate) fn prefetch_ready(&self, also: impl FnMut(u32)) {
        self.slots.borrow_mut().start_scout(also);
    }

    /// Blocks the thread until there is mail or I/O, or the real clock reaches `deadline`.
    /// It may return sooner.
    pub(crate) fn park(&self, deadline: Option<Tick>) {
        let reactor = self
            .reactor()
            .unwrap_or_else(|error| panic!("chaski cannot start its reactor: {error}"));
        self.address.inbox.park(reactor.bell(), || reactor.wait(deadline));
    }

    /// The reactor, which starts on first use.
    #[inline]
    pub(crate) fn reactor(&self) -> std::io::Result<&Rc<Reactor>> {
        self.reactor.get().map_or_else(|| self.start_reactor(), Ok)
    }

    #[cold]
    fn start_reactor(&self) -> std::io::Result<&Rc<Reactor>> {
        let reactor = Rc::new(Reactor::new()?);
        Ok(self.reactor.get_or_init(|| reactor))
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        // Destructors run inside the runtime, where they may spawn, wake and cancel timers.
        context::enter(self, || {
            drop(self.address.inbox.close());
            loop {
                self.timers.fire_all();
                let Some(tasks) = self.slots.borrow_mut().take_all() else { break };
                tasks.for_each(drop);
            }
            self.owners.abandon_all();
        });
        self.io().into_iter().for_each(|reactor| reactor.retire());
        registry::release(self.address.clone(), self.slots.get_mut().stamps);
    }
}
