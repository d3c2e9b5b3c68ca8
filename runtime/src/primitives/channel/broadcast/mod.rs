//! A channel that gives every value to every subscriber.

mod backlog;

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use backlog::{Backlog, Held};

use super::{BroadcastRecvError, SendError};
use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Wakes};

/// Makes a channel that gives each subscriber a copy of each value, in the order sent.
///
/// Senders never wait. The channel holds exactly `capacity` values, and a subscriber that falls
/// further behind is told how many it missed. A value is dropped as soon as nobody can read it.
///
/// ```
/// use chaski::channel::{BroadcastRecvError, broadcast};
///
/// chaski::block_on(async {
///     let (events, audit) = broadcast(2);
///     for event in ["opened", "edited", "saved"] {
///         assert_eq!(events.send(event), Ok(1));
///     }
///     assert_eq!(audit.recv().await, Err(BroadcastRecvError::Lagged(1)));
///     assert_eq!(audit.recv().await, Ok("edited"));
/// });
/// ```
///
/// # Panics
///
/// If `capacity` is zero.
#[track_caller]
pub fn broadcast<T: Clone>(capacity: usize) -> (BroadcastSender<T>, BroadcastReceiver<T>) {
    assert!(capacity > 0, "a broadcast's `capacity` must be positive");
    let state = State {
        backlog: Backlog::new(capacity),
        waiters: WaitQueue::default(),
        senders: 1,
        receivers: 0,
    };
    let sender = BroadcastSender { shared: Shared::new(Lock::new(state)) };
    let receiver = sender.subscribe();
    (sender, receiver)
}

struct State<T> {
    backlog: Backlog<T>,
    waiters: WaitQueue,
    senders: usize,
    receivers: usize,
}

/// Sends to every subscriber. The channel closes when the last clone is dropped.
pub struct BroadcastSender<T> {
    shared: Shared<Lock<State<T>>>,
}

impl<T> BroadcastSender<T> {
    /// Sends `value` to the current subscribers and says how many they are. Fails if there is none.
    #[inline]
    pub fn send(&self, value: T) -> Result<usize, SendError<T>> {
        let (reached, _evicted) = self.shared.update(|state, wakes| {
            if state.receivers == 0 {
                return Err(SendError { value });
            }
            state.waiters.release_all(wakes);
            Ok((state.receivers, state.backlog.push(value, state.receivers)))
        })?;
        Ok(reached)
    }

    /// Makes a subscriber to the values that are sent from now on.
    pub fn subscribe(&self) -> BroadcastReceiver<T> {
        let mut state = self.shared.lock();
        state.receivers += 1;
        let next = AtomicU64::new(state.backlog.end());
        BroadcastReceiver { shared: Shared::clone(&self.shared), next }
    }

    /// How many subscribers there are.
    pub fn receiver_count(&self) -> usize {
        self.shared.lock().receivers
    }
}

impl<T> Clone for BroadcastSender<T> {
    fn clone(&self) -> Self {
        self.shared.lock().senders += 1;
        Self { shared: Shared::clone(&self.shared) }
    }
}

impl<T> Drop for BroadcastSender<T> {
    fn drop(&mut self) {
        self.shared.update(|state, wakes| {
            state.senders -= 1;
            if state.senders == 0 {
                state.waiters.release_all(wakes);
            }
        });
    }
}

impl<T> fmt::Debug for BroadcastSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadcastSender").finish_non_exhaustive()
    }
}

/// One subscriber. A clone is another, which starts where this one is.
pub struct BroadcastReceiver<T> {
    shared: Shared<Lock<State<T>>>,
    /// The number of the next value to read. Used only under the lock.
    next: AtomicU64,
}

impl<T: Clone> BroadcastReceiver<T> {
    /// Waits for the next value.
    ///
    /// After [`Lagged`](BroadcastRecvError::Lagged) it goes on from the oldest value still held.
    /// [`Closed`](BroadcastRecvError::Closed) comes only after the last value.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses no value and no report of lag.
    #[inline]
    #[track_caller]
    pub fn recv(&self) -> BroadcastRecv<'_, T> {
        BroadcastRecv { held: Wait::new(&self.shared, self.read()), receiver: self }
    }

    /// What [`recv`](Self::recv) would return, or `None` if it would wait.
    pub fn try_recv(&self) -> Option<Result<T, BroadcastRecvError>> {
        let held =
            self.shared.update(|state, wakes| self.read().attempt(state, Turn::Arriving, wakes))?;
        Some(held.map(|held| self.unpack(held)))
    }

    /// Moves or copies the value, with the lock released.
    #[inline(always)]
    fn unpack(&self, held: Held<T>) -> T {
        let value = match held {
            Held::Moved(value) => value,
            Held::Lent(number, cell) => {
                let copy = Option::clone(&cell);
                let _unwanted = self.shared.lock().backlog.give_back(number, cell);
                copy
            }
        };
        value.expect("only a spare cell is empty")
    }

    #[inline]
    fn read(&self) -> Read<'_, T> {
        Read { next: &self.next, value: PhantomData }
    }
}

impl<T> Clone for BroadcastReceiver<T> {
    fn clone(&self) -> Self {
        let mut state = self.shared.lock();
        let next = self.next.load(Relaxed);
        state.receivers += 1;
        state.backlog.add_reader(next);
        Self { shared: Shared::clone(&self.shared), next: AtomicU64::new(next) }
    }
}

impl<T> Drop for BroadcastReceiver<T> {
    fn drop(&mut self) {
        let _unread = self.shared.update(|state, _| {
            state.receivers -= 1;
            state.backlog.remove_reader(self.next.load(Relaxed))
        });
    }
}

impl<T> fmt::Debug for BroadcastReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadcastReceiver").finish_non_exhaustive()
    }
}

/// The future of [`BroadcastReceiver::recv`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct BroadcastRecv<'a, T> {
    held: Wait<'a, Read<'a, T>>,
    receiver: &'a BroadcastReceiver<T>,
}

impl<T: Clone> Future for BroadcastRecv<'_, T> {
    type Output = Result<T, BroadcastRecvError>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.held.poll(cx).map_ok(|held| self.receiver.unpack(held))
    }
}

struct Read<'a, T> {
    next: &'a AtomicU64,
    value: PhantomData<fn() -> T>,
}

impl<T> Operation for Read<'_, T> {
    type State = State<T>;
    type Output = Result<Held<T>, BroadcastRecvError>;

    const WAITS_FOR: &'static str = "a value from a broadcast";

    #[inline(always)]
    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        &mut state.waiters
    }

    #[inline(always)]
    fn attempt(&mut self, state: &mut State<T>, _: Turn, _: &mut Wakes) -> Option<Self::Output> {
        let (next, oldest) = (self.next.load(Relaxed), state.backlog.start());
        if next < oldest {
            // A count too large for one report takes several.
            let missed = usize::try_from(oldest - next).unwrap_or(usize::MAX);
            self.next.store(next + missed as u64, Relaxed);
            return Some(Err(BroadcastRecvError::Lagged(missed)));
        }
        let Some(held) = state.backlog.read(next) else {
            return (state.senders == 0).then_some(Err(BroadcastRecvError::Closed));
        };
        self.next.store(next + 1, Relaxed);
        Some(Ok(held))
    }
}
