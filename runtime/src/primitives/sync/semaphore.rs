//! A fair count of permits.

use std::fmt;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::executor::{Note, Site};
use crate::wait::{Lock, Operation, Permits, Shared, Turn, Wait, WaitQueue, Wakes};

/// Limits how many things happen at once. Clones share the permits.
///
/// Waiters are served first in, first out: a request for many permits holds back smaller ones.
///
/// ```
/// use chaski::sync::Semaphore;
///
/// chaski::block_on(async {
///     let connections = Semaphore::new(1);
///     let permit = connections.acquire().await.unwrap();
///     assert!(connections.try_acquire().is_none());
///     drop(permit);
///     assert_eq!(connections.available_permits(), 1);
/// });
/// ```
#[derive(Clone)]
pub struct Semaphore {
    shared: Shared<Lock<State>>,
}

struct State {
    permits: Permits,
    /// Those that are held too, so that giving one back cannot overflow.
    total: usize,
    closed: bool,
}

impl Semaphore {
    /// Makes a semaphore with `permits` permits, which may be none.
    #[inline]
    pub fn new(permits: usize) -> Self {
        let state = State { permits: Permits::new(permits), total: permits, closed: false };
        Self { shared: Shared::new(Lock::new(state)) }
    }

    /// Waits for a permit. Fails if the semaphore is closed first.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses its place in the queue. If its turn had come, it is passed on.
    #[inline]
    #[track_caller]
    pub fn acquire(&self) -> Acquiring<'_> {
        self.acquire_many(1)
    }

    /// Waits for `count` permits, and takes them together.
    ///
    /// # Cancel safety
    ///
    /// As for [`acquire`](Self::acquire).
    #[inline]
    #[track_caller]
    pub fn acquire_many(&self, count: u32) -> Acquiring<'_> {
        Acquiring { permits: Wait::new(&self.shared, Take(count)), semaphore: self }
    }

    /// Like [`acquire`](Self::acquire), with a permit that does not borrow this handle.
    ///
    /// # Cancel safety
    ///
    /// As for [`acquire`](Self::acquire).
    #[inline]
    #[track_caller]
    pub fn acquire_owned(&self) -> AcquiringOwned<'_> {
        AcquiringOwned(self.acquire())
    }

    /// Takes a permit if one is free, nobody is waiting and the semaphore is open.
    #[inline]
    #[track_caller]
    pub fn try_acquire(&self) -> Option<SemaphorePermit<'_>> {
        let taken =
            self.shared.update(|state, wakes| Take(1).attempt(state, Turn::Arriving, wakes));
        let count = taken?.ok()?;
        Some(SemaphorePermit { semaphore: self, count, note: Site::caller().holds(&*self.shared) })
    }

    /// How many permits are neither held nor promised to a waiter.
    #[inline]
    pub fn available_permits(&self) -> usize {
        self.shared.lock().permits.available()
    }

    /// Adds `count` new permits.
    ///
    /// # Panics
    ///
    /// If there would be more than `usize::MAX` in all. Nothing is added then.
    #[inline]
    #[track_caller]
    pub fn add_permits(&self, count: usize) {
        let added = self.shared.update(|state, wakes| {
            state.total = state.total.checked_add(count)?;
            state.permits.release(count, wakes);
            Some(())
        });
        assert!(added.is_some(), "a semaphore cannot have more than `usize::MAX` permits");
    }

    /// Fails every wait whose turn has not come, now and later. Permits that are held stay valid.
    #[inline]
    pub fn close(&self) {
        self.shared.update(|state, wakes| {
            state.closed = true;
            state.permits.waiters.release_all(wakes);
        });
    }

    /// Whether [`close`](Self::close) has been called.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.shared.lock().closed
    }

    #[inline]
    fn release(&self, count: u32) {
        self.shared.update(|state, wakes| state.permits.release(count as usize, wakes));
    }
}

impl fmt::Debug for Semaphore {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Semaphore").field("available_permits", &self.available_permits()).finish()
    }
}

/// Permits of a [`Semaphore`], given back on drop.
#[derive(Debug)]
#[must_use = "dropping a permit gives it back"]
pub struct SemaphorePermit<'a> {
    semaphore: &'a Semaphore,
    count: u32,
    note: Note,
}

impl SemaphorePermit<'_> {
    /// The same permits, without a borrow of the handle.
    #[inline]
    pub fn into_owned(self) -> OwnedSemaphorePermit {
        let mut this = ManuallyDrop::new(self);
        let _note = std::mem::take(&mut this.note);
        OwnedSemaphorePermit { semaphore: this.semaphore.clone(), count: this.count, _note }
    }

    /// Takes the permits out of the semaphore for good.
    #[inline]
    pub fn forget(self) {
        let mut this = ManuallyDrop::new(self);
        this.note = Note::default();
        this.semaphore.shared.lock().total -= this.count as usize;
    }
}

impl Drop for SemaphorePermit<'_> {
    #[inline]
    fn drop(&mut self) {
        self.semaphore.release(self.count);
    }
}

/// A [`SemaphorePermit`] that keeps its semaphore alive.
#[derive(Debug)]
#[must_use = "dropping a permit gives it back"]
pub struct OwnedSemaphorePermit {
    semaphore: Semaphore,
    count: u32,
    _note: Note,
}

impl Drop for OwnedSemaphorePermit {
    #[inline]
    fn drop(&mut self) {
        self.semaphore.release(self.count);
    }
}

/// The semaphore was closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SemaphoreAcquireError;

impl fmt::Display for SemaphoreAcquireError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("failed to acquire semaphore permit: semaphore closed")
    }
}

impl std::error::Error for SemaphoreAcquireError {}

/// The future of [`Semaphore::acquire`] and [`Semaphore::acquire_many`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Acquiring<'a> {
    permits: Wait<'a, Take>,
    semaphore: &'a Semaphore,
}

impl<'a> Future for Acquiring<'a> {
    type Output = Result<SemaphorePermit<'a>, SemaphoreAcquireError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.permits.poll(cx).map_ok(|count| SemaphorePermit {
            semaphore: self.semaphore,
            count,
            note: self.permits.held(),
        })
    }
}

/// The future of [`Semaphore::acquire_owned`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct AcquiringOwned<'a>(Acquiring<'a>);

impl Future for AcquiringOwned<'_> {
    type Output = Result<OwnedSemaphorePermit, SemaphoreAcquireError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(cx).map_ok(SemaphorePermit::into_owned)
    }
}

struct Take(u32);

impl Operation for Take {
    type State = State;
    type Output = Result<u32, SemaphoreAcquireError>;

    const WAITS_FOR: &'static str = "a semaphore permit";

    #[inline]
    fn queue(state: &mut State) -> &mut WaitQueue {
        &mut state.permits.waiters
    }

    #[inline]
    fn wants(&self) -> u32 {
        self.0
    }

    #[inline]
    fn attempt(&mut self, state: &mut State, turn: Turn, _: &mut Wakes) -> Option<Self::Output> {
        if state.closed && turn != Turn::Chosen {
            return Some(Err(SemaphoreAcquireError));
        }
        state.permits.take(self.0, turn).then_some(Ok(self.0))
    }

    #[inline]
    fn abandon(&mut self, state: &mut State, turn: Turn, wakes: &mut Wakes) {
        state.permits.abandon(self.0, turn, wakes);
    }
}
