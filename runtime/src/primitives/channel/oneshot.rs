//! A channel for a single value.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::RecvError;
use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Waiter, Wakes};

/// Makes a channel for one value, such as the answer to a request.
///
/// ```
/// chaski::block_on(async {
///     let (reply, answer) = chaski::channel::oneshot();
///     std::thread::spawn(move || reply.send(42));
///     assert_eq!(answer.await, Ok(42));
/// });
/// ```
#[inline(always)]
#[track_caller]
pub fn oneshot<T>() -> (OneshotSender<T>, OneshotReceiver<T>) {
    let state = || State {
        value: None,
        waiters: WaitQueue::default(),
        senders: 1,
        receivers: 1,
        closed: false,
    };
    let shared = Shared::new_with(|| Lock::new(state()));
    (OneshotSender { shared: Some(Shared::clone(&shared)) }, OneshotReceiver::new(shared))
}

struct State<T> {
    value: Option<T>,
    waiters: WaitQueue,
    senders: usize,
    receivers: usize,
    /// A value has been sent, or one side is gone.
    closed: bool,
}

impl<T> State<T> {
    #[inline]
    fn close(&mut self, wakes: &mut Wakes) {
        self.closed = true;
        self.waiters.release_all(wakes);
    }
}

/// Sends the one value. Among clones, the first to send wins.
pub struct OneshotSender<T> {
    /// Taken by `send`, which leaves nothing for the destructor to do.
    shared: Option<Shared<Lock<State<T>>>>,
}

impl<T> OneshotSender<T> {
    /// Sends `value`, or gives it back if no receiver is left or a clone has already sent one.
    #[inline]
    pub fn send(self, value: T) -> Result<(), T> {
        let Some(shared) = std::mem::ManuallyDrop::new(self).shared.take() else {
            return Err(value);
        };
        shared.update(|state, wakes| {
            if state.closed {
                return Err(value);
            }
            state.value = Some(value);
            state.close(wakes);
            Ok(())
        })
    }

    /// Whether [`send`](Self::send) would fail.
    pub fn is_closed(&self) -> bool {
        self.shared.as_ref().is_none_or(|shared| shared.lock().closed)
    }
}

impl<T> Clone for OneshotSender<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone().inspect(|shared| shared.lock().senders += 1) }
    }
}

impl<T> Drop for OneshotSender<T> {
    #[inline]
    fn drop(&mut self) {
        let Some(shared) = &self.shared else { return };
        shared.update(|state, wakes| {
            state.senders -= 1;
            if state.senders == 0 {
                state.close(wakes);
            }
        });
    }
}

impl<T> fmt::Debug for OneshotSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OneshotSender").finish_non_exhaustive()
    }
}

/// Receives the one value. It can be awaited itself, like its [`recv`](Self::recv).
pub struct OneshotReceiver<T> {
    shared: Shared<Lock<State<T>>>,
    waiter: Waiter,
}

impl<T> OneshotReceiver<T> {
    #[inline]
    #[track_caller]
    fn new(shared: Shared<Lock<State<T>>>) -> Self {
        Self { shared, waiter: Waiter::new() }
    }

    /// Waits for the value. Fails if every sender was dropped first, or the value is already taken.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future leaves the value in the channel.
    #[track_caller]
    pub fn recv(&self) -> OneshotRecv<'_, T> {
        OneshotRecv { value: Wait::new(&self.shared, Take(PhantomData)) }
    }

    /// The value, if it has been sent and not yet taken.
    pub fn try_recv(&self) -> Option<T> {
        self.shared.lock().value.take()
    }
}

impl<T> Future for OneshotReceiver<T> {
    type Output = Result<T, RecvError>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { shared, waiter } = self.get_mut();
        waiter.poll(shared, &mut Take(PhantomData), cx)
    }
}

impl<T> Clone for OneshotReceiver<T> {
    #[inline]
    #[track_caller]
    fn clone(&self) -> Self {
        self.shared.lock().receivers += 1;
        Self::new(Shared::clone(&self.shared))
    }
}

impl<T> Drop for OneshotReceiver<T> {
    #[inline]
    fn drop(&mut self) {
        self.waiter.cancel(&self.shared, &mut Take(PhantomData));
        let _unread = self.shared.update(|state, wakes| {
            state.receivers -= 1;
            (state.receivers == 0).then(|| {
                state.close(wakes);
                state.value.take()
            })
        });
    }
}

impl<T> fmt::Debug for OneshotReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OneshotReceiver").finish_non_exhaustive()
    }
}

/// The future of [`OneshotReceiver::recv`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct OneshotRecv<'a, T: 'a> {
    value: Wait<'a, Take<T>>,
}

impl<T> Future for OneshotRecv<'_, T> {
    type Output = Result<T, RecvError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.value.poll(cx)
    }
}

struct Take<T>(PhantomData<fn() -> T>);

impl<T> Operation for Take<T> {
    type State = State<T>;
    type Output = Result<T, RecvError>;

    const WAITS_FOR: &'static str = "a value from a oneshot channel";

    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        &mut state.waiters
    }

    #[inline]
    fn attempt(&mut self, state: &mut State<T>, _: Turn, _: &mut Wakes) -> Option<Self::Output> {
        state.closed.then(|| state.value.take().ok_or(RecvError))
    }
}
