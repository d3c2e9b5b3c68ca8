//! The sending end of a channel.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::State;
use crate::primitives::channel::SendError;
use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Wakes};

/// Sends values into a channel. The channel closes when the last clone is dropped.
pub struct Sender<T> {
    pub(super) shared: Shared<Lock<State<T>>>,
}

impl<T> Sender<T> {
    /// Waits for room, and sends `value`. Fails if the channel is closed.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future drops the value unsent, and passes its turn on. To keep the value, use
    /// [`reserve`](Self::reserve).
    #[inline]
    #[track_caller]
    pub fn send(&self, value: T) -> Sending<'_, T> {
        Sending { room: Wait::new(&self.shared, Put(Some(value))) }
    }

    /// Sends `value` if there is room now. Fails if the channel is full or closed, which
    /// [`is_closed`](Self::is_closed) tells apart.
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), SendError<T>> {
        self.shared.update(|state, wakes| {
            if state.closed || !state.room.take(1, Turn::Arriving) {
                return Err(SendError { value });
            }
            state.push(value, wakes);
            Ok(())
        })
    }

    /// Waits for room, and keeps it for a value that can then be sent without waiting.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses only its place in the queue.
    #[track_caller]
    pub fn reserve(&self) -> Reserve<'_, T> {
        Reserve { room: Wait::new(&self.shared, TakeRoom(PhantomData)), sender: self }
    }

    /// Whether the channel was closed, or has no receiver left.
    pub fn is_closed(&self) -> bool {
        self.shared.lock().closed
    }
}

impl<T> Clone for Sender<T> {
    #[inline]
    fn clone(&self) -> Self {
        self.shared.lock().senders += 1;
        Self { shared: Shared::clone(&self.shared) }
    }
}

impl<T> Drop for Sender<T> {
    #[inline]
    fn drop(&mut self) {
        self.shared.update(|state, wakes| {
            state.senders -= 1;
            if state.senders == 0 {
                state.close(wakes);
            }
        });
    }
}

impl<T> fmt::Debug for Sender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").finish_non_exhaustive()
    }
}

/// The future of [`Sender::send`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Sending<'a, T: 'a> {
    room: Wait<'a, Put<T>>,
}

impl<T> Future for Sending<'_, T> {
    type Output = Result<(), SendError<T>>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.room.poll(cx)
    }
}

/// The future of [`Sender::reserve`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Reserve<'a, T> {
    room: Wait<'a, TakeRoom<T>>,
    sender: &'a Sender<T>,
}

impl<T> Future for Reserve<'_, T> {
    type Output = Result<SenderPermit<T>, SendError<()>>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.room.poll(cx).map_ok(|()| SenderPermit { sender: self.sender.clone(), used: false })
    }
}

/// Room for one value. Dropping it gives the room back. It keeps the channel open like a sender.
#[must_use = "dropping a permit gives its room back"]
pub struct SenderPermit<T> {
    sender: Sender<T>,
    used: bool,
}

impl<T> SenderPermit<T> {
    /// Sends `value` without waiting. Fails if the channel has been closed meanwhile.
    pub fn send(mut self, value: T) -> Result<(), SendError<T>> {
        self.used = true;
        self.sender.shared.update(|state, wakes| {
            if state.closed {
                return Err(SendError { value });
            }
            state.push(value, wakes);
            Ok(())
        })
    }
}

impl<T> Drop for SenderPermit<T> {
    #[inline]
    fn drop(&mut self) {
        if !self.used {
            self.sender.shared.update(|state, wakes| state.room.release(1, wakes));
        }
    }
}

impl<T> fmt::Debug for SenderPermit<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SenderPermit").finish_non_exhaustive()
    }
}

struct TakeRoom<T>(PhantomData<fn(T)>);

impl<T> Operation for TakeRoom<T> {
    type State = State<T>;
    type Output = Result<(), SendError<()>>;

    const WAITS_FOR: &'static str = "room in a channel";

    #[inline(always)]
    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        &mut state.room.waiters
    }

    #[inline(always)]
    fn attempt(&mut self, state: &mut State<T>, turn: Turn, _: &mut Wakes) -> Option<Self::Output> {
        if state.closed {
            Some(Err(SendError { value: () }))
        } else {
            state.room.take(1, turn).then_some(Ok(()))
        }
    }

    fn abandon(&mut self, state: &mut State<T>, turn: Turn, wakes: &mut Wakes) {
        state.room.abandon(1, turn, wakes);
    }
}

/// Takes room and fills it, under one lock.
struct Put<T>(Option<T>);

impl<T> Operation for Put<T> {
    type State = State<T>;
    type Output = Result<(), SendError<T>>;

    const WAITS_FOR: &'static str = TakeRoom::<T>::WAITS_FOR;

    #[inline(always)]
    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        TakeRoom::queue(state)
    }

    #[inline(always)]
    fn attempt(
        &mut self,
        state: &mut State<T>,
        turn: Turn,
        wakes: &mut Wakes,
    ) -> Option<Self::Output> {
        assert!(self.0.is_some(), "`send` was polled after it had completed");
        let room = TakeRoom(PhantomData).attempt(state, turn, wakes)?;
        if room.is_err() {
            return self.0.take().map(|value| Err(SendError { value }));
        }
        state.push(self.0.take()?, wakes);
        Some(Ok(()))
    }

    fn abandon(&mut self, state: &mut State<T>, turn: Turn, wakes: &mut Wakes) {
        TakeRoom(PhantomData).abandon(state, turn, wakes);
    }
}
