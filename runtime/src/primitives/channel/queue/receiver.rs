//! The receiving end of a channel.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;

use super::State;
use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Waiter, Wakes};

/// Takes values from a channel. Clones share one queue, so each value goes to one of them.
///
/// Dropping the last clone closes the channel and drops the values in it.
pub struct Receiver<T> {
    shared: Shared<Lock<State<T>>>,
    /// Its place in the queue while it is polled as a [`Stream`].
    stream: Waiter,
}

impl<T> Receiver<T> {
    #[inline]
    #[track_caller]
    pub(super) fn new(shared: Shared<Lock<State<T>>>) -> Self {
        Self { shared, stream: Waiter::new() }
    }

    /// Waits for the next value. `None` means that the channel is closed and empty.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses nothing: the value stays, and another waiting receiver is woken.
    #[inline]
    #[track_caller]
    pub fn recv(&self) -> Recv<'_, T> {
        Recv { value: Wait::new(&self.shared, Take(PhantomData)) }
    }

    /// The next value, if there is one now.
    #[inline]
    pub fn try_recv(&self) -> Option<T> {
        self.shared.update(State::pop)
    }

    /// Refuses further values. Those already in the channel can still be received.
    pub fn close(&self) {
        self.shared.update(State::close);
    }

    /// Closes the channel unless a receiver is waiting, and says whether it did.
    #[cfg(feature = "incan")]
    pub(crate) fn close_if_idle(&self) -> bool {
        self.shared.update(|state, wakes| {
            state.waiting_receivers.is_empty().then(|| state.close(wakes)).is_some()
        })
    }

    /// Whether the channel was closed, or has no sender left. It may still hold values.
    pub fn is_closed(&self) -> bool {
        self.shared.lock().closed
    }

    /// How many values the channel holds.
    pub fn len(&self) -> usize {
        self.shared.lock().buffer.len()
    }

    /// Whether the channel holds no value.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Yields values until the channel is closed and empty. A stream that is no longer polled keeps
/// nothing from the other receivers.
impl<T> Stream for Receiver<T> {
    type Item = T;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let Self { shared, stream } = self.get_mut();
        stream.poll(shared, &mut Take::<T, AS_STREAM>(PhantomData), cx)
    }
}

impl<T> Clone for Receiver<T> {
    #[inline]
    #[track_caller]
    fn clone(&self) -> Self {
        self.shared.lock().receivers += 1;
        Self::new(Shared::clone(&self.shared))
    }
}

impl<T> Drop for Receiver<T> {
    #[inline]
    fn drop(&mut self) {
        self.stream.cancel(&self.shared, &mut Take::<T, AS_STREAM>(PhantomData));
        let _unread = self.shared.update(|state, wakes| {
            state.receivers -= 1;
            (state.receivers == 0).then(|| {
                state.close(wakes);
                std::mem::take(&mut state.buffer)
            })
        });
    }
}

impl<T> fmt::Debug for Receiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").finish_non_exhaustive()
    }
}

/// The future of [`Receiver::recv`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Recv<'a, T: 'a> {
    value: Wait<'a, Take<T>>,
}

impl<T> Future for Recv<'_, T> {
    type Output = Option<T>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        self.value.poll(cx)
    }
}

/// A stream is not told when its caller stops waiting, so it asks for no value to be set aside.
const AS_STREAM: u32 = 0;

struct Take<T, const WANTS: u32 = 1>(PhantomData<fn() -> T>);

impl<T, const WANTS: u32> Operation for Take<T, WANTS> {
    type State = State<T>;
    type Output = Option<T>;

    const WAITS_FOR: &'static str = "a value from a channel";

    #[inline(always)]
    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        &mut state.waiting_receivers
    }

    #[inline(always)]
    fn wants(&self) -> u32 {
        WANTS
    }

    #[inline(always)]
    fn attempt(&mut self, state: &mut State<T>, _: Turn, wakes: &mut Wakes) -> Option<Option<T>> {
        if state.buffer.is_empty() && !state.closed {
            return None;
        }
        Some(state.pop(wakes))
    }

    fn abandon(&mut self, state: &mut State<T>, turn: Turn, wakes: &mut Wakes) {
        if turn == Turn::Chosen && !state.buffer.is_empty() {
            state.wake_receiver(wakes);
        }
    }
}
