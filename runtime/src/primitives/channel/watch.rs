//! A channel that keeps only its latest value.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use super::{RecvError, SendError};
use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Wakes};

/// Makes a channel that holds one current value, such as a status or a configuration.
///
/// A receiver that sleeps through several changes sees only the newest. It starts out having seen
/// `initial`.
///
/// ```
/// chaski::block_on(async {
///     let (status, panel) = chaski::channel::watch("starting");
///     status.send("loading").unwrap();
///     status.send("ready").unwrap();
///     drop(status);
///     assert!(panel.changed().await.is_ok());
///     assert_eq!(panel.latest(), "ready");
///     assert!(panel.changed().await.is_err());
/// });
/// ```
pub fn watch<T: Clone>(initial: T) -> (WatchSender<T>, WatchReceiver<T>) {
    let state = State {
        value: Arc::new(initial),
        version: 0,
        waiters: WaitQueue::default(),
        senders: 1,
        receivers: 0,
    };
    let sender = WatchSender { shared: Shared::new(Lock::new(state)) };
    let receiver = sender.subscribe();
    (sender, receiver)
}

struct State<T> {
    /// Shared, so that a reader can copy it after releasing the lock.
    value: Arc<T>,
    version: u64,
    waiters: WaitQueue,
    senders: usize,
    receivers: usize,
}

impl<T> State<T> {
    /// Returns the old value for the caller to drop, in its allocation if a reader is copying it.
    #[inline]
    fn replace(&mut self, value: T, wakes: &mut Wakes) -> Result<T, Arc<T>> {
        self.version += 1;
        self.waiters.release_all(wakes);
        match Arc::get_mut(&mut self.value) {
            Some(current) => Ok(std::mem::replace(current, value)),
            None => Err(std::mem::replace(&mut self.value, Arc::new(value))),
        }
    }
}

#[inline]
fn latest<T: Clone>(shared: &Lock<State<T>>) -> T {
    let value = Arc::clone(&shared.lock().value);
    T::clone(&value)
}

/// Replaces a watch's value. The watch closes when the last clone is dropped.
pub struct WatchSender<T> {
    shared: Shared<Lock<State<T>>>,
}

impl<T: Clone> WatchSender<T> {
    /// Replaces the value, and wakes the receivers.
    ///
    /// With no receiver left it fails with a copy of `value`. The value is replaced even so, and a
    /// later subscriber starts from it.
    #[inline]
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        let (_old, unheard) = self.shared.update(|state, wakes| {
            (state.replace(value, wakes), (state.receivers == 0).then(|| Arc::clone(&state.value)))
        });
        unheard.map_or(Ok(()), |value| Err(SendError { value: T::clone(&value) }))
    }

    /// A copy of the current value.
    pub fn latest(&self) -> T {
        latest(&self.shared)
    }
}

impl<T> WatchSender<T> {
    /// Makes a receiver that has seen the current value.
    pub fn subscribe(&self) -> WatchReceiver<T> {
        let mut state = self.shared.lock();
        state.receivers += 1;
        WatchReceiver { shared: Shared::clone(&self.shared), seen: AtomicU64::new(state.version) }
    }

    /// How many receivers there are.
    pub fn receiver_count(&self) -> usize {
        self.shared.lock().receivers
    }
}

impl<T> Clone for WatchSender<T> {
    fn clone(&self) -> Self {
        self.shared.lock().senders += 1;
        Self { shared: Shared::clone(&self.shared) }
    }
}

impl<T> Drop for WatchSender<T> {
    fn drop(&mut self) {
        self.shared.update(|state, wakes| {
            state.senders -= 1;
            if state.senders == 0 {
                state.waiters.release_all(wakes);
            }
        });
    }
}

impl<T> fmt::Debug for WatchSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WatchSender").finish_non_exhaustive()
    }
}

/// Follows a watch's value. A clone has seen what this one has, and goes on by itself.
pub struct WatchReceiver<T> {
    shared: Shared<Lock<State<T>>>,
    /// The last version that `changed` reported. Written only under the lock.
    seen: AtomicU64,
}

impl<T> WatchReceiver<T> {
    /// A copy of the current value, also once the senders are gone. It does not mark the value seen.
    #[inline]
    pub fn latest(&self) -> T
    where
        T: Clone,
    {
        latest(&self.shared)
    }

    /// Waits for a value newer than the last one seen, and marks it seen.
    ///
    /// Fails once every sender is gone, but reports a last unseen value first.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future leaves the change unseen, for the next call.
    #[inline]
    #[track_caller]
    pub fn changed(&self) -> Changed<'_, T> {
        Changed(Wait::new(&self.shared, See { seen: &self.seen, value: PhantomData }))
    }
}

impl<T> Clone for WatchReceiver<T> {
    fn clone(&self) -> Self {
        self.shared.lock().receivers += 1;
        Self { shared: Shared::clone(&self.shared), seen: AtomicU64::new(self.seen.load(Relaxed)) }
    }
}

impl<T> Drop for WatchReceiver<T> {
    fn drop(&mut self) {
        self.shared.lock().receivers -= 1;
    }
}

impl<T> fmt::Debug for WatchReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WatchReceiver").finish_non_exhaustive()
    }
}

/// The future of [`WatchReceiver::changed`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Changed<'a, T: 'a>(Wait<'a, See<'a, T>>);

impl<T> Future for Changed<'_, T> {
    type Output = Result<(), RecvError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll(cx)
    }
}

struct See<'a, T> {
    seen: &'a AtomicU64,
    value: PhantomData<fn() -> T>,
}

impl<T> Operation for See<'_, T> {
    type State = State<T>;
    type Output = Result<(), RecvError>;

    const WAITS_FOR: &'static str = "a change of a watch";

    #[inline]
    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        &mut state.waiters
    }

    #[inline]
    fn attempt(&mut self, state: &mut State<T>, _: Turn, _: &mut Wakes) -> Option<Self::Output> {
        if self.seen.load(Relaxed) == state.version {
            return (state.senders == 0).then_some(Err(RecvError));
        }
        self.seen.store(state.version, Relaxed);
        Some(Ok(()))
    }
}
