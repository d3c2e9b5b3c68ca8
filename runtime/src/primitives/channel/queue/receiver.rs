//! The receiving end of a channel.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::State;
use crate::wait::{Lock, Operation, Turn, Wait, WaitQueue, Wakes};

/// Takes values from a channel. Clones share one queue, so each value goes to one of them.
///
/// Dropping the last clone closes the channel and drops the values in it.
pub struct Receiver<T> {
    pub(super) shared: Arc<Lock<State<T>>>,
}

impl<T> Receiver<T> {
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

impl<T> Clone for Receiver<T> {
    fn clone(&self) -> Self {
        self.shared.lock().receivers += 1;
        Self { shared: Arc::clone(&self.shared) }
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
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

struct Take<T>(PhantomData<fn() -> T>);

impl<T> Operation for Take<T> {
    type State = State<T>;
    type Output = Option<T>;

    const WAITS_FOR: &'static str = "a value from a channel";

    #[inline(always)]
    fn queue(state: &mut State<T>) -> &mut WaitQueue {
        &mut state.waiting_receivers
    }

    #[inline(always)]
    fn attempt(&mut self, state: &mut State<T>, _: Turn, wakes: &mut Wakes) -> Option<Option<T>> {
        let value = state.pop(wakes);
        (value.is_some() || state.closed).then_some(value)
    }

    fn abandon(&mut self, state: &mut State<T>, turn: Turn, wakes: &mut Wakes) {
        if turn == Turn::Chosen && !state.buffer.is_empty() {
            state.waiting_receivers.choose_first(wakes);
        }
    }
}
