//! The allocation that a task and its join handle share, and who may touch it when.
//!
//! The task's side is a [`Task`] while the stage holds the future, and a [`Finished`] once it holds
//! the result. The handle's side is a [`Claim`]. They meet in one atomic word, `joiner`:
//!
//! ```text
//! null or a waker --Claim::poll--------> a waker
//!                 --Finished::publish--> PUBLISHED   the claim now owns the cell
//!                 --Claim::drop--------> DETACHED    the task now owns the cell
//! ```
//!
//! Whichever side finds the other's mark frees the cell. Until `PUBLISHED`, only the task's side
//! touches the stage. While the running runtime holds the task, a claim cannot race with it, and
//! uses plain stores.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::task::{Context, Poll, Waker};

use super::{JoinHandle, TaskJoinError};
use crate::executor::pool::{self, Pool, Shape};
use crate::executor::unwind::{self, Payload};
use crate::executor::{Hooks, TaskId, Wakeup, context, events, id};
use crate::sys::sync::{AtomicPtr, AtomicUsize};

// Even, and too low to be a box, so no `Wakeup` looks like them.
const PUBLISHED: *mut Waker = ptr::without_provenance_mut(2);
const DETACHED: *mut Waker = ptr::without_provenance_mut(4);

/// Takes the place of a bit that no task's id has, so that an id in `control` is never zero.
const ABORTED: usize = id::CHILD as usize;

type Outcome<T> = Result<T, TaskJoinError>;

#[repr(C)]
struct Cell<F: Future, const POOLED: bool> {
    header: Header,
    stage: Stage<F>,
}

struct Header {
    vtable: &'static Vtable,
    joiner: AtomicPtr<Waker>,
    /// The task's id once it has one, and `ABORTED`.
    control: AtomicUsize,
}

#[repr(C)]
union Stage<F: Future> {
    future: ManuallyDrop<F>,
    outcome: ManuallyDrop<Outcome<F::Output>>,
}

struct Vtable {
    /// Polls the future, or with no context cancels it. True once the stage holds the outcome.
    advance: unsafe fn(NonNull<Header>, Option<&mut Context<'_>>) -> bool,
    /// Drops the outcome, and frees the cell.
    discard: unsafe fn(NonNull<Header>),
    /// Has a later panic displace the outcome.
    spoil: unsafe fn(&Header, NonNull<u8>, Payload),
    shape: Shape,
    stage_offset: usize,
}

impl<F: Future, const POOLED: bool> Cell<F, POOLED> {
    const SHAPE: Shape = if POOLED { Shape::of::<Self>() } else { Shape::unpooled::<Self>() };
    const VTABLE: &'static Vtable = &Vtable {
        advance: Self::advance,
        discard: Self::discard,
        spoil: Header::spoil::<F::Output>,
        shape: Self::SHAPE,
        stage_offset: std::mem::offset_of!(Self, stage),
    };

    /// # Safety
    ///
    /// `header` starts a `Cell<F>` that holds the future, and the caller is its `Task`.
    unsafe fn advance(header: NonNull<Header>, cx: Option<&mut Context<'_>>) -> bool {
        // SAFETY: the cell is alive. The handle shares only the header.
        let (header, stage) =
            unsafe { (header.as_ref(), &mut (*header.cast::<Self>().as_ptr()).stage) };
        // SAFETY: the stage holds the future, which stays in place until it is dropped below.
        let future = unsafe { Pin::new_unchecked(&mut *stage.future) };
        let outcome = match cx.map(|cx| unwind::catch(|| future.poll(cx))) {
            Some(Ok(Poll::Pending)) => return false,
            Some(Ok(Poll::Ready(output))) => Ok(output),
            Some(Err(payload)) => Err(header.panicked(payload)),
            None => Err(TaskJoinError::cancelled(header.number())),
        };
        // SAFETY: the future is not used again, even if its destructor panics.
        let outcome = match unwind::catch(|| unsafe { ManuallyDrop::drop(&mut stage.future) }) {
            Ok(()) => outcome,
            Err(payload) => header.panicked_later(outcome, payload),
        };
        stage.outcome = ManuallyDrop::new(outcome.inspect_err(events::failed));
        true
    }

    /// # Safety
    ///
    /// `header` starts a `Cell<F>` that holds the outcome, and the caller owns the cell.
    unsafe fn discard(header: NonNull<Header>) {
        let cell = header.cast::<Self>().as_ptr();
        // SAFETY: the stage holds the outcome, and nothing uses the cell afterwards.
        unsafe {
            unwind::contain(|| ManuallyDrop::drop(&mut (*cell).stage.outcome));
            pool::free(header.cast(), Self::SHAPE);
        }
    }
}

impl Header {
    #[inline]
    fn number(&self) -> u32 {
        TaskId::from_word(self.control.load(Relaxed)).index()
    }

    #[cold]
    fn panicked(&self, payload: Payload) -> TaskJoinError {
        let error = TaskJoinError::panicked(self.number(), payload);
        Hooks::panicked(self.number(), &error);
        error
    }

    /// # Safety
    ///
    /// `stage` holds an `Outcome<T>`, and the caller is its `Finished`.
    unsafe fn spoil<T>(&self, stage: NonNull<u8>, payload: Payload) {
        let stage = stage.cast::<Outcome<T>>();
        // SAFETY: the outcome is put back before anything else can see the stage.
        unsafe { stage.write(self.panicked_later(stage.read(), payload)) };
    }

    /// A panic of the future's destructor or cleanup displaces anything but an earlier panic.
    #[cold]
    fn panicked_later<T>(&self, outcome: Outcome<T>, payload: Payload) -> Outcome<T> {
        if outcome.as_ref().is_err_and(TaskJoinError::is_panic) {
            unwind::discard(payload);
            return outcome;
        }
        unwind::contain(|| drop(outcome));
        Err(self.panicked(payload))
    }
}

#[inline(always)]
pub(in crate::executor) fn new<F: Future + 'static>(
    future: F,
    pool: &Pool,
) -> (Task, JoinHandle<F::Output>) {
    allocate::<F, true>(future, Some(pool))
}

#[inline(always)]
fn allocate<F: Future + 'static, const POOLED: bool>(
    future: F,
    pool: Option<&Pool>,
) -> (Task, JoinHandle<F::Output>) {
    let cell = pool::allocate(pool, Cell::<F, POOLED>::SHAPE).cast::<Cell<F, POOLED>>();
    let header = Header {
        vtable: Cell::<F, POOLED>::VTABLE,
        joiner: AtomicPtr::new(ptr::null_mut()),
        control: AtomicUsize::new(0),
    };
    // SAFETY: the block has the cell's layout.
    unsafe { cell.write(Cell { header, stage: Stage { future: ManuallyDrop::new(future) } }) };
    (Task(cell.cast()), JoinHandle::new(Claim { header: Some(cell.cast()), output: PhantomData }))
}

/// A future that has not finished. Dropping it cancels it.
pub(in crate::executor) struct Task(NonNull<Header>);

impl Task {
    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the cell lives until it is published.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(in crate::executor) fn prefetch(&self) {
        crate::sys::prefetch::<3>(self.0.as_ptr());
    }

    /// Gives the task its id before anyone else has seen its handle.
    #[inline(always)]
    pub(in crate::executor) fn named(self, id: TaskId) -> Self {
        self.header().control.store(id.word().get(), Relaxed);
        self
    }

    /// Polls the future, or cancels it if the handle asked. Gives the task back if it must wait.
    #[inline(always)]
    pub(in crate::executor) fn poll(self, cx: &mut Context<'_>) -> Result<Finished, Self> {
        let this = ManuallyDrop::new(self);
        let aborted = this.header().control.load(Relaxed) & ABORTED != 0;
        // SAFETY: a `Task` exists only while the stage holds the future.
        let finished = unsafe { (this.header().vtable.advance)(this.0, (!aborted).then_some(cx)) };
        if finished { Ok(Finished(this.0)) } else { Err(ManuallyDrop::into_inner(this)) }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        // SAFETY: a `Task` exists only while the stage holds the future.
        unsafe { (self.header().vtable.advance)(self.0, None) };
        Finished(self.0).publish();
    }
}

/// A task whose future is gone, and whose handle does not know yet. Dropping it publishes it.
pub(in crate::executor) struct Finished(NonNull<Header>);

impl Finished {
    #[inline(always)]
    pub(in crate::executor) fn publish(self) {}

    /// Publishes the task as having panicked.
    pub(in crate::executor) fn publish_panic(self, payload: Payload) {
        // An unwind must not publish a stage whose outcome is out.
        let this = ManuallyDrop::new(self);
        // SAFETY: until it is published the cell lives, and only this side touches the outcome.
        unsafe {
            let header = this.0.as_ref();
            let stage = this.0.byte_add(header.vtable.stage_offset).cast();
            (header.vtable.spoil)(header, stage, payload);
        }
        ManuallyDrop::into_inner(this).publish();
    }
}

impl Drop for Finished {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the cell lives until the swap, which is the last use of this reference.
        let Header { vtable, joiner, .. } = unsafe { self.0.as_ref() };
        let discard = vtable.discard;
        // `DETACHED` is final, so seeing it saves the swap.
        let joiner = if joiner.load(Acquire) == DETACHED {
            DETACHED
        } else {
            joiner.swap(PUBLISHED, AcqRel)
        };
        if joiner == DETACHED {
            // SAFETY: the handle is gone, so the cell is ours.
            unsafe { discard(self.0) };
        // SAFETY: the swap took the waker out of the cell.
        } else if let Some(joiner) = unsafe { Wakeup::from_raw(joiner) } {
            joiner.wake();
        }
    }
}

/// A task that has never been polled, and so can still go to another thread.
pub(crate) struct SendTask(Task);

// SAFETY: until its first poll the future holds only `make`, which is `Send`, and so is the output.
// Every method that leads to a poll consumes the `SendTask`.
unsafe impl Send for SendTask {}

impl SendTask {
    pub(crate) fn new<F>(make: impl FnOnce() -> F + Send + 'static) -> (Self, JoinHandle<F::Output>)
    where
        F: Future + 'static,
        F::Output: Send,
    {
        let (task, handle) = allocate::<_, false>(async move { make().await }, None);
        (Self(task), handle)
    }

    /// Gives the task its id, while its handle may be aborting it.
    pub(in crate::executor) fn admit(self, id: TaskId) -> Task {
        self.wake_on_abort(Some(id));
        self.0
    }

    /// Names the task that an abort wakes. With none, an abort looks in the blocking pool.
    pub(crate) fn wake_on_abort(&self, id: Option<TaskId>) {
        let word = id.map_or(0, |id| id.word().get());
        _ = self
            .0
            .header()
            .control
            .fetch_update(Relaxed, Relaxed, |control| Some(control & ABORTED | word));
    }

    pub(crate) fn is_aborted(&self) -> bool {
        self.0.header().control.load(Relaxed) & ABORTED != 0
    }

    /// Polls the task once on this thread, for a future that never waits.
    pub(crate) fn run_here(self) {
        drop(self.0.poll(&mut Context::from_waker(Waker::noop())));
    }
}

/// The handle's side of a cell whose output is a `T`.
pub(super) struct Claim<T> {
    /// Absent once the outcome has been taken.
    header: Option<NonNull<Header>>,
    output: PhantomData<T>,
}

// SAFETY: a claim reaches the header's atomics and the outcome, never the future.
unsafe impl<T: Send> Send for Claim<T> {}
// SAFETY: through `&self` it reaches only the atomics.
unsafe impl<T: Send> Sync for Claim<T> {}

impl<T> Claim<T> {
    #[inline(always)]
    fn header(&self) -> Option<&Header> {
        // SAFETY: the cell lives until this claim detaches from it or frees it.
        self.header.map(|header| unsafe { header.as_ref() })
    }

    #[inline]
    pub(super) fn is_finished(&self) -> bool {
        self.header().is_none_or(|header| header.joiner.load(Acquire) == PUBLISHED)
    }

    /// The task's id, unless it has none: a blocking job, or one still on its way from a thread.
    pub(super) fn id(&self) -> Option<TaskId> {
        let word = self.header()?.control.load(Relaxed) & !ABORTED;
        (word != 0).then(|| TaskId::from_word(word))
    }

    /// Marks the task as aborted, and the first time tells whoever holds it.
    pub(super) fn abort(&self) {
        match self.header().map_or(ABORTED, |header| header.control.fetch_or(ABORTED, Relaxed)) {
            0 => crate::blocking::withdraw_aborted(),
            control if control & ABORTED == 0 => TaskId::from_word(control).wake(),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn poll(&mut self, waker: &Waker) -> Poll<Outcome<T>> {
        let (Some(cell), Some(header)) = (self.header, self.header()) else {
            panic!("a `JoinHandle` was polled after it had returned its result");
        };
        let joiner = header.joiner.load(Acquire);
        if joiner != PUBLISHED && header.replace_joiner(joiner, waker) {
            return Poll::Pending;
        }
        let vtable = header.vtable;
        self.header = None;
        // SAFETY: the cell is published, so it is ours and its stage holds an `Outcome<T>`.
        unsafe {
            let outcome = cell.byte_add(vtable.stage_offset).cast::<Outcome<T>>().read();
            pool::free(cell.cast(), vtable.shape);
            Poll::Ready(outcome)
        }
    }
}

impl Header {
    /// Whether the task is in the table of the runtime that this thread is running. If so it is not
    /// published, and nothing but this thread can publish it.
    #[inline(always)]
    fn is_at_rest_here(&self) -> bool {
        context::with(|scheduler| {
            scheduler.is_some_and(|scheduler| {
                let slots = scheduler.slots.borrow();
                slots.task(self.number()).is_some_and(|task| ptr::eq(task.0.as_ptr(), self))
            })
        })
    }

    /// Stores `waker` in place of `current`. False if the task was published meanwhile.
    fn replace_joiner(&self, current: *mut Waker, waker: &Waker) -> bool {
        let new = Wakeup::new(waker).into_raw();
        if new == current {
            return true;
        }
        let stored = if self.is_at_rest_here() {
            self.joiner.store(new, Relaxed);
            true
        } else {
            self.joiner.compare_exchange(current, new, AcqRel, Acquire).is_ok()
        };
        // SAFETY: of the two wakers, this is the one that the cell does not hold.
        drop(unsafe { Wakeup::from_raw(if stored { current } else { new }) });
        stored
    }
}

impl<T> Drop for Claim<T> {
    #[inline]
    fn drop(&mut self) {
        let (Some(cell), Some(header)) = (self.header, self.header()) else { return };
        let discard = header.vtable.discard;
        let mut joiner = header.joiner.load(Acquire);
        if header.is_at_rest_here() {
            header.joiner.store(DETACHED, Relaxed);
        } else if joiner != PUBLISHED {
            joiner = header.joiner.swap(DETACHED, AcqRel);
        }
        if joiner == PUBLISHED {
            // SAFETY: the cell is published, so it is ours and its stage holds the outcome.
            unsafe { discard(cell) };
        } else {
            // SAFETY: `DETACHED` has taken the waker's place in the cell.
            drop(unsafe { Wakeup::from_raw(joiner) });
        }
    }
}

#[cfg(all(test, not(chaski_loom)))]
mod tests {
    use super::*;

    /// The first runtime gives it to its first slot whenever the generation wraps.
    #[test]
    fn the_lowest_id_is_not_mistaken_for_none() {
        let (lowest, (task, handle)) = (TaskId::new(0, id::TAG), new(async {}, &Pool::new()));
        let task = task.named(lowest);
        let claim = Claim::<()> { header: Some(task.0), output: PhantomData };
        assert_eq!(ManuallyDrop::new(claim).id(), Some(lowest));
        drop(handle);
    }
}
