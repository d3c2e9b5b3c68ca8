//! Who waits for the cleanup that a dropped future leaves behind.
//!
//! A destructor cannot wait, so it calls [`orphan`]. The cleanup runs as a task of its own, which
//! nobody can abort, and is counted by the nearest [`Owner`]: the one that is polling or dropping
//! the future, or else the running task's. The orphans of an owner that is dropped count as one
//! orphan of the next.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::resume_unwind;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};

use super::policy::{self, WithPolicy};
use super::task::Finished;
use super::unwind::{self, Payload};
use super::{Epitaph, Scheduler, TaskId, Wakeup, context};

/// Waits for the cleanup that was orphaned under it. It allocates nothing until there is some.
#[derive(Default)]
pub(crate) struct Owner(Cell<Option<Rc<Orphans>>>);

/// Held by its owner and by each orphan, so it is dropped when all of them are done.
#[derive(Default)]
struct Orphans {
    running: Cell<usize>,
    owner: Cell<Option<Wakeup>>,
    first_panic: Cell<Option<Payload>>,
    /// Dropped just before the heir is told.
    kept: RefCell<Vec<Box<dyn Any>>>,
    heir: Cell<Option<Heir>>,
}

/// What waits for the orphans of an owner that is gone.
enum Heir {
    /// A task is not complete until the cleanup that it orphaned has run.
    Task(Finished, Epitaph),
    Owner(Orphan),
}

impl Orphans {
    /// Tells the heir that all have ended, and returns it if it is another owner.
    fn conclude(&mut self) -> Option<Rc<Self>> {
        self.kept.get_mut().clear();
        let panic = self.first_panic.take();
        match self.heir.take()? {
            Heir::Task(finished, epitaph) => {
                if let Some(payload) = panic {
                    epitaph.blame(|| finished.publish_panic(payload));
                }
                None
            }
            Heir::Owner(orphan) => {
                panic.into_iter().for_each(|payload| orphan.panicked(payload));
                Some(Rc::clone(&orphan.0))
            }
        }
    }
}

impl Drop for Orphans {
    // In a loop, since a chain of heirs can be longer than the stack is deep.
    fn drop(&mut self) {
        let mut heir = self.conclude();
        while let Some(mut last) = heir.and_then(Rc::into_inner) {
            heir = last.conclude();
        }
    }
}

/// Counts one orphan until it ends, or is dropped with its runtime.
struct Orphan(Rc<Orphans>);

impl Orphan {
    #[inline]
    fn of_nearest_owner(scheduler: &Scheduler) -> Self {
        let owners = &scheduler.owners;
        let orphans = match owners.nearest.take() {
            Some(orphans) => {
                let orphans = orphans.unwrap_or_default();
                owners.nearest.set(Some(Some(Rc::clone(&orphans))));
                orphans
            }
            None => owners.of_task(running_slot(scheduler)),
        };
        orphans.running.update(|running| running + 1);
        Self(orphans)
    }

    fn panicked(&self, payload: Payload) {
        let earlier = self.0.first_panic.take().map_or(Ok(()), Err);
        self.0.first_panic.set(unwind::unless_panicked(earlier, Some(payload)).err());
    }
}

impl Drop for Orphan {
    fn drop(&mut self) {
        self.0.running.update(|running| running - 1);
        self.0.owner.take().into_iter().for_each(Wakeup::wake);
    }
}

#[inline]
fn running_slot(scheduler: &Scheduler) -> usize {
    scheduler.running.get().index() as usize
}

/// The orphans of the owner that is polling or dropping something now, if one is.
type Nearest = Option<Option<Rc<Orphans>>>;

/// With no runtime nothing can be orphaned, and `nearest` comes straight back.
#[inline(always)]
fn exchange_nearest(nearest: Nearest) -> Nearest {
    context::with(|scheduler| match scheduler {
        Some(scheduler) => scheduler.owners.nearest.replace(nearest),
        None => nearest,
    })
}

/// A runtime's record of who owns what.
#[derive(Default)]
pub(super) struct Owners {
    nearest: Cell<Nearest>,
    /// The orphans of tasks, by slot.
    tasks: RefCell<Vec<Option<Rc<Orphans>>>>,
}

impl Owners {
    #[inline]
    fn of_task(&self, slot: usize) -> Rc<Orphans> {
        let mut tasks = self.tasks.borrow_mut();
        while tasks.len() <= slot {
            tasks.push(None);
        }
        Rc::clone(tasks[slot].get_or_insert_default())
    }

    /// What a task that has finished must still wait for.
    #[inline(always)]
    pub(super) fn take(&self, task: TaskId) -> Option<Owner> {
        if self.tasks.borrow().is_empty() { None } else { self.remove(task) }
    }

    #[inline(never)]
    fn remove(&self, task: TaskId) -> Option<Owner> {
        let orphans = self.tasks.borrow_mut().get_mut(task.index() as usize)?.take()?;
        Some(Owner(Cell::new(Some(orphans))))
    }

    /// Nobody will wait for this task's orphans. They go on running.
    pub(super) fn abandon(&self, task: TaskId) {
        self.take(task).into_iter().for_each(|owner| drop(owner.0.take()));
    }

    pub(super) fn abandon_all(&self) {
        drop(self.tasks.take());
    }
}

/// Runs `cleanup` to its end, and has the nearest owner wait for it. With no runtime it is dropped.
pub(crate) fn orphan(cleanup: impl Future<Output = ()> + 'static) {
    #[inline]
    fn adopt(cleanup: Pin<Box<dyn Future<Output = ()>>>) {
        context::with(|scheduler| {
            let Some(scheduler) = scheduler else { return };
            let orphan = Orphan::of_nearest_owner(scheduler);
            scheduler.spawn(WithPolicy::new(policy::current(), async move {
                if let Err(payload) = Owned::new(Owner::default(), cleanup).await {
                    orphan.panicked(payload);
                }
            }));
        });
    }
    adopt(Box::pin(cleanup));
}

/// For a task that is ending: drops `value` just before its handle gets the result. That is now,
/// unless the task has cleanup to wait for.
#[inline]
pub(crate) fn drop_when_complete(value: impl Any) {
    let orphans = context::with(|scheduler| {
        let scheduler = scheduler?;
        scheduler.owners.tasks.borrow().get(running_slot(scheduler))?.clone()
    });
    if let Some(orphans) = orphans {
        orphans.kept.borrow_mut().push(Box::new(value));
    }
}

impl Owner {
    /// Gives a task's result to its handle once the task's orphans have ended.
    #[cold]
    pub(super) fn publish_when_quiescent(self, finished: Finished, epitaph: Epitaph) {
        if let Some(orphans) = self.0.take() {
            orphans.heir.set(Some(Heir::Task(finished, epitaph)));
        }
    }

    /// Is the nearest owner during `run`, and catches its panic.
    #[inline(always)]
    fn supervise<R>(&self, run: impl FnOnce() -> R) -> Result<R, Payload> {
        let outer = exchange_nearest(Some(self.0.take()));
        let result = unwind::catch(run);
        self.0.set(exchange_nearest(outer).flatten());
        result
    }

    /// Waits until every orphan has ended, and returns the first panic among them.
    #[inline]
    fn poll_quiescent(&self, cx: &mut Context<'_>) -> Poll<Option<Payload>> {
        let Some(orphans) = self.0.take() else { return Poll::Ready(None) };
        if orphans.running.get() == 0 {
            return Poll::Ready(orphans.first_panic.take());
        }
        orphans.owner.set(Some(Wakeup::new(cx.waker())));
        self.0.set(Some(orphans));
        Poll::Pending
    }

    /// Waits until every orphan has ended, and resumes the first panic among them.
    pub(crate) async fn settle(self) {
        if let Some(payload) = poll_fn(|cx| self.poll_quiescent(cx)).await {
            resume_unwind(payload);
        }
    }

    /// Moves the orphans to a new owner.
    pub(crate) fn take(&self) -> Self {
        Self(Cell::new(self.0.take()))
    }
}

impl AsRef<Self> for Owner {
    #[inline]
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Drop for Owner {
    #[inline]
    fn drop(&mut self) {
        if let Some(orphans) = self.0.take() {
            pass_up(orphans);
        }
    }
}

#[cold]
#[inline]
fn pass_up(orphans: Rc<Orphans>) {
    let heir = context::with(|scheduler| scheduler.map(Orphan::of_nearest_owner));
    orphans.heir.set(heir.map(Heir::Owner));
}

pin_project_lite::pin_project! {
    /// Runs a future under an owner, drops it, and waits for what it orphaned. It catches the first
    /// panic.
    pub(crate) struct Owned<O: AsRef<Owner>, F: Future> {
        owner: O,
        #[pin]
        future: Option<F>,
        outcome: Option<Result<F::Output, Payload>>,
    }

    impl<O: AsRef<Owner>, F: Future> PinnedDrop for Owned<O, F> {
        fn drop(this: Pin<&mut Self>) {
            let mut this = this.project();
            let owner = this.owner.as_ref();
            if this.future.is_some() && let Err(payload) = owner.supervise(|| this.future.set(None)) {
                resume_unwind(payload);
            }
        }
    }
}

impl<O: AsRef<Owner>, F: Future> Owned<O, F> {
    #[inline]
    pub(crate) fn new(owner: O, future: F) -> Self {
        Self { owner, future: Some(future), outcome: None }
    }
}

impl<O: AsRef<Owner>, F: Future> Future for Owned<O, F> {
    type Output = Result<F::Output, Payload>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let owner = this.owner.as_ref();
        if let Some(future) = this.future.as_mut().as_pin_mut() {
            let outcome = match owner.supervise(|| future.poll(cx)) {
                Ok(poll) => Ok(ready!(poll)),
                Err(payload) => Err(payload),
            };
            let dropped = owner.supervise(|| this.future.set(None));
            *this.outcome = Some(unwind::unless_panicked(outcome, dropped.err()));
        }
        let panic = ready!(owner.poll_quiescent(cx));
        Poll::Ready(unwind::unless_panicked(
            this.outcome.take().expect("polled after completion"),
            panic,
        ))
    }
}
