//! A wake-up that carries no data.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::wait::{Lock, Operation, Shared, Turn, Wait, WaitQueue, Wakes};

/// Wakes one waiter or all of them, without a message. Clones are the same signal.
///
/// ```
/// use chaski::{sync::Notify, task::spawn};
///
/// chaski::block_on(async {
///     let work = Notify::new();
///     let signal = work.clone();
///     spawn(async move { signal.notify_one() });
///     work.notified().await;
/// });
/// ```
#[derive(Clone)]
pub struct Notify {
    shared: Shared<Lock<State>>,
}

#[derive(Default)]
struct State {
    permit: bool,
    /// How often `notify_waiters` has been called.
    round: u64,
    waiters: WaitQueue,
}

impl State {
    #[inline]
    fn notify_one(&mut self, wakes: &mut Wakes) {
        if !self.waiters.choose_first(wakes) {
            self.permit = true;
        }
    }
}

impl Notify {
    /// Makes a signal with no stored permit.
    #[inline]
    pub fn new() -> Self {
        Self { shared: Shared::new(Lock::new(State::default())) }
    }

    /// Waits to be notified, or takes the stored permit.
    ///
    /// The future sees every [`notify_waiters`](Self::notify_waiters) from this call on, even
    /// before its first poll. So one can make it, test a condition, and then await it without a gap.
    ///
    /// # Cancel safety
    ///
    /// If the future is dropped after [`notify_one`](Self::notify_one) chose it, the notification
    /// goes to the next waiter or becomes the stored permit.
    #[inline]
    #[track_caller]
    pub fn notified(&self) -> Notified<'_> {
        let round = self.shared.lock().round;
        Notified(Wait::new(&self.shared, Listen { round }))
    }

    /// Wakes the longest waiter. With none it stores one permit, however often it is called.
    #[inline]
    pub fn notify_one(&self) {
        self.shared.update(State::notify_one);
    }

    /// Wakes every current waiter, and stores no permit.
    #[inline]
    pub fn notify_waiters(&self) {
        self.shared.update(|state, wakes| {
            state.round += 1;
            state.waiters.release_all(wakes);
        });
    }
}

impl Default for Notify {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Notify {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Notify").finish_non_exhaustive()
    }
}

/// The future of [`Notify::notified`].
#[derive(Debug)]
#[must_use = "futures do nothing unless awaited"]
pub struct Notified<'a>(Wait<'a, Listen>);

impl Future for Notified<'_> {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.poll(cx)
    }
}

struct Listen {
    round: u64,
}

impl Operation for Listen {
    type State = State;
    type Output = ();

    const WAITS_FOR: &'static str = "a notification";

    #[inline]
    fn queue(state: &mut State) -> &mut WaitQueue {
        &mut state.waiters
    }

    #[inline]
    fn attempt(&mut self, state: &mut State, turn: Turn, _: &mut Wakes) -> Option<()> {
        let notified = turn == Turn::Chosen || state.round != self.round;
        (notified || std::mem::take(&mut state.permit)).then_some(())
    }

    #[inline]
    fn abandon(&mut self, state: &mut State, turn: Turn, wakes: &mut Wakes) {
        if turn == Turn::Chosen {
            state.notify_one(wakes);
        }
    }
}
