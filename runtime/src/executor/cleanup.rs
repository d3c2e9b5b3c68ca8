//! Who waits for the cleanup that a dropped future leaves behind.
//!
//! A destructor cannot wait, so it calls [`orphan`]. The cleanup runs as a task of its own, which
//! nobody can abort, and is counted by the nearest [`Owner`]: the one that is polling or dropping
//! the future, or else the running task's. An owner that is dropped in turn orphans its own wait.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::poll_fn;
use std::panic::resume_unwind;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};

use super::policy::{self, WithPolicy};
use super::unwind::{self, Payload};
use super::{TaskId, Wakeup, context};

/// Waits for the cleanup that was orphaned under it. It allocates nothing until there is some.
#[derive(Default)]
pub(crate) struct Owner(Cell<Option<Rc<Orphans>>>);

#[derive(Default)]
struct Orphans {
    running: Cell<usize>,
    owner: Cell<Option<Wakeup>>,
    first_panic: Cell<Option<Payload>>,
    /// Dropped with this, when the owner has seen the last orphan end.
    kept: RefCell<Vec<Box<dyn Any>>>,
}

/// Counts one orphan until it ends, or is dropped with its runtime.
struct Running(Rc<Orphans>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.running.update(|running| running - 1);
        self.0.owner.take().into_iter().for_each(Wakeup::wake);
    }
}

/// A runtime's record of who owns what.
#[derive(Default)]
pub(super) struct Owners {
    /// The owner that is polling or dropping something now.
    nearest: RefCell<Option<Owner>>,
    /// The tasks that have orphans of their own, by slot.
    tasks: RefCell<HashMap<u32, Owner>>,
}

impl Owners {
    /// What a task that has finished must still wait for.
    #[inline(always)]
    pub(super) fn take(&self, task: TaskId) -> Option<Owner> {
        if self.tasks.borrow().is_empty() { None } else { self.remove(task) }
    }

    #[cold]
    fn remove(&self, task: TaskId) -> Option<Owner> {
        self.tasks.borrow_mut().remove(&task.index())
    }

    /// Nobody will wait for this task's orphans. They go on running.
    pub(super) fn abandon(&self, task: TaskId) {
        self.take(task).into_iter().for_each(|owner| drop(owner.0.take()));
    }

    pub(super) fn abandon_all(&self) {
        self.tasks.take().values().for_each(|owner| drop(owner.0.take()));
    }
}

/// Runs `cleanup` to its end, and has the nearest owner wait for it. With no runtime it is dropped.
pub(crate) fn orphan(cleanup: impl Future<Output = ()> + 'static) {
    fn adopt(cleanup: Pin<Box<dyn Future<Output = ()>>>) {
        context::with(|scheduler| {
            let Some(scheduler) = scheduler else { return };
            let running = match &*scheduler.owners.nearest.borrow() {
                Some(owner) => owner.count_one(),
                None => scheduler
                    .owners
                    .tasks
                    .borrow_mut()
                    .entry(scheduler.running.get().index())
                    .or_default()
                    .count_one(),
            };
            scheduler.spawn(WithPolicy::new(policy::current(), async move {
                let Running(orphans) = &running;
                if let Err(payload) = Owner::default().run(cleanup).await {
                    let earlier = orphans.first_panic.take().map_or(Ok(()), Err);
                    orphans.first_panic.set(unwind::unless_panicked(earlier, Some(payload)).err());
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
        scheduler.owners.tasks.borrow().get(&scheduler.running.get().index()).map(Owner::orphans)
    });
    if let Some(orphans) = orphans {
        orphans.kept.borrow_mut().push(Box::new(value));
    }
}

impl Owner {
    fn orphans(&self) -> Rc<Orphans> {
        let orphans = self.0.take().unwrap_or_default();
        self.0.set(Some(Rc::clone(&orphans)));
        orphans
    }

    fn count_one(&self) -> Running {
        let orphans = self.orphans();
        orphans.running.update(|running| running + 1);
        Running(orphans)
    }

    /// Runs `future` as its owner, drops it, and waits for what it orphaned. Catches the first panic.
    pub(crate) fn run<F: Future>(&self, future: F) -> Owned<'_, F> {
        Owned { owner: self, future: Some(future), outcome: None }
    }

    /// Is the nearest owner during `run`, and catches its panic.
    fn supervise<R>(&self, run: impl FnOnce() -> R) -> Result<R, Payload> {
        context::with(|scheduler| {
            let Some(scheduler) = scheduler else { return unwind::catch(run) };
            let nearest = &scheduler.owners.nearest;
            let outer = nearest.replace(Some(Self(Cell::new(self.0.take()))));
            let result = unwind::catch(run);
            self.0.set(nearest.replace(outer).and_then(|lent| lent.0.take()));
            result
        })
    }

    /// Waits until every orphan has ended, and returns the first panic among them.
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

impl Drop for Owner {
    #[inline]
    fn drop(&mut self) {
        if let Some(orphans) = self.0.take() {
            pass_up(orphans);
        }
    }
}

/// The new owner is made only on the first poll. So if this wait is dropped with its runtime, it
/// orphans nothing further.
#[cold]
fn pass_up(orphans: Rc<Orphans>) {
    orphan(async move { Owner(Cell::new(Some(orphans))).settle().await });
}

pin_project_lite::pin_project! {
    /// The future of [`Owner::run`].
    pub(crate) struct Owned<'a, F: Future> {
        owner: &'a Owner,
        #[pin]
        future: Option<F>,
        outcome: Option<Result<F::Output, Payload>>,
    }

    impl<F: Future> PinnedDrop for Owned<'_, F> {
        fn drop(this: Pin<&mut Self>) {
            let mut this = this.project();
            if this.future.is_some() && let Err(payload) = this.owner.supervise(|| this.future.set(None)) {
                resume_unwind(payload);
            }
        }
    }
}

impl<F: Future> Future for Owned<'_, F> {
    type Output = Result<F::Output, Payload>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        if let Some(future) = this.future.as_mut().as_pin_mut() {
            let outcome = match this.owner.supervise(|| future.poll(cx)) {
                Ok(poll) => Ok(ready!(poll)),
                Err(payload) => Err(payload),
            };
            let dropped = this.owner.supervise(|| this.future.set(None));
            *this.outcome = Some(unwind::unless_panicked(outcome, dropped.err()));
        }
        let panic = ready!(this.owner.poll_quiescent(cx));
        Poll::Ready(unwind::unless_panicked(
            this.outcome.take().expect("polled after completion"),
            panic,
        ))
    }
}
