//! What other threads send to a runtime: wakes, new tasks, and timers that have moved away.
//!
//! One mutex covers the mail and the decision to park, so a sender either finds the runtime parked
//! and rings it, or leaves mail that it sees before it parks.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};

use super::TaskId;
use super::task::SendTask;
use crate::clock::Timer;
use crate::sys::sync::{AtomicBool, Mutex, MutexGuard};

/// Ends a runtime's park, also one that is only about to begin.
pub(crate) trait Bell: Send + Sync {
    fn ring(&self);
}

pub(super) enum Letter {
    Wake(TaskId),
    Spawn(SendTask),
    Fire(Timer),
    #[cfg(feature = "testing")]
    JobEnded(usize, Option<super::TaskJoinError>),
}

/// A blocking job that a test's clock waits for. Dropping it tells the test that the job has ended.
#[cfg(feature = "testing")]
pub(crate) struct CountedJob {
    pub(super) test: super::registry::Address,
    pub(super) key: usize,
    pub(crate) panic: Option<super::TaskJoinError>,
}

#[cfg(feature = "testing")]
impl Drop for CountedJob {
    fn drop(&mut self) {
        drop(self.test.inbox.send(self.test.serial, Letter::JobEnded(self.key, self.panic.take())));
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    /// Lets the runtime skip the mutex. It changes only under it.
    has_mail: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The serial number of the runtime that reads this inbox.
    reader: Option<u64>,
    letters: Vec<Letter>,
    /// The wakes in `letters`, so that waking a task again and again takes no more room.
    woken: HashSet<TaskId>,
    parked: Option<Arc<dyn Bell>>,
}

impl Inbox {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn open(&self, reader: u64) {
        self.state().reader = Some(reader);
    }

    /// Refuses further mail, and returns what was never read.
    pub(super) fn close(&self) -> Vec<Letter> {
        let mut state = self.state();
        state.reader = None;
        self.empty(&mut state)
    }

    pub(super) fn wake(&self, id: TaskId) {
        let mut state = self.state();
        if state.reader.is_some() && state.woken.insert(id) {
            self.post(state, Letter::Wake(id));
        }
    }

    /// Hands `letter` to the runtime `reader`, or back if that is gone.
    pub(super) fn send(&self, reader: u64, letter: Letter) -> Result<(), Letter> {
        let state = self.state();
        if state.reader != Some(reader) {
            return Err(letter);
        }
        self.post(state, letter);
        Ok(())
    }

    fn post(&self, mut state: MutexGuard<'_, State>, letter: Letter) {
        state.letters.push(letter);
        self.has_mail.store(true, Relaxed);
        let parked = state.parked.take();
        drop(state);
        if let Some(bell) = parked {
            bell.ring();
        }
    }

    #[inline(always)]
    pub(super) fn has_mail(&self) -> bool {
        self.has_mail.load(Relaxed)
    }

    pub(super) fn take(&self) -> Vec<Letter> {
        self.empty(&mut self.state())
    }

    fn empty(&self, state: &mut State) -> Vec<Letter> {
        const KEPT_WAKES: usize = 64;
        self.has_mail.store(false, Relaxed);
        if state.woken.capacity() > KEPT_WAKES {
            state.woken = HashSet::new();
        }
        state.woken.clear();
        std::mem::take(&mut state.letters)
    }

    /// Calls `park`, which must return once `bell` has rung, unless there is mail already.
    pub(super) fn park(&self, bell: Arc<dyn Bell>, park: impl FnOnce()) {
        let mut state = self.state();
        if state.letters.is_empty() {
            state.parked = Some(bell);
            drop(state);
            park();
            self.state().parked = None;
        }
    }
}
