//! A runtime's armed timers: a wheel of wakers.

use std::cell::{Cell, RefCell};
use std::task::Waker;

use chaski_timer_wheel::{Key, TimerWheel};

use super::{NEVER, Tick};
use crate::executor::Wakeup;

/// An entry in some runtime's wheel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    key: Key,
    runtime: u32,
}

pub(crate) struct Timers {
    wheel: RefCell<TimerWheel<Wakeup>>,
    /// Tells this runtime's timers from those that were armed in another.
    runtime: u32,
    /// The latest time given to `fire`.
    reached: Cell<Tick>,
}

impl Timers {
    pub(crate) fn new(serial: u64) -> Self {
        Self {
            wheel: RefCell::new(TimerWheel::new()),
            runtime: serial as u32,
            reached: Cell::new(0),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.wheel.borrow().is_empty()
    }

    /// Whether every timer up to `deadline` has fired. It does not read the clock.
    #[inline]
    pub(crate) fn has_reached(&self, deadline: Tick) -> bool {
        deadline <= self.reached.get()
    }

    #[inline]
    pub(crate) fn arm(&self, deadline: Tick, waker: &Waker) -> Timer {
        let wakeup = Wakeup::new(waker);
        Timer { key: self.wheel.borrow_mut().insert(deadline, wakeup), runtime: self.runtime }
    }

    /// Has `timer` wake `waker`. False if it has fired, or belongs to another runtime.
    #[inline]
    pub(crate) fn set_waker(&self, timer: Timer, waker: &Waker) -> bool {
        let mut wakeup = Wakeup::new(waker);
        timer.runtime == self.runtime
            && self
                .wheel
                .borrow_mut()
                .get_mut(timer.key)
                .map(|stored| std::mem::swap(stored, &mut wakeup))
                .is_some()
    }

    /// Moves `timer`. False if it has fired, or belongs to another runtime.
    pub(crate) fn reset(&self, timer: Timer, deadline: Tick) -> bool {
        timer.runtime == self.runtime && self.wheel.borrow_mut().reset(timer.key, deadline)
    }

    #[inline]
    pub(crate) fn cancel(&self, timer: Timer) {
        if timer.runtime == self.runtime {
            let _wakeup = self.wheel.borrow_mut().cancel(timer.key);
        }
    }

    /// The earliest deadline that will ever come.
    pub(crate) fn next_deadline(&self) -> Option<Tick> {
        self.wheel.borrow_mut().next_deadline().filter(|&deadline| deadline != NEVER)
    }

    /// Wakes the timers that are due at `now`, by deadline and then in the order they were armed.
    pub(crate) fn fire(&self, now: Tick) {
        self.reached.set(now);
        loop {
            let Some((_, wakeup)) = self.wheel.borrow_mut().pop_due(now) else { return };
            wakeup.wake();
        }
    }

    /// Drops every waker without waking it.
    pub(crate) fn clear(&self) {
        if !self.is_empty() {
            let wakeups: Vec<_> = self.wheel.borrow_mut().drain().collect();
            drop(wakeups);
        }
    }
}
