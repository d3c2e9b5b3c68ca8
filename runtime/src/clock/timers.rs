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

impl Timer {
    pub(crate) fn belongs_to(self, serial: u64) -> bool {
        self.runtime == serial as u32
    }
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

    /// Has a timer that was armed here wake `waker`. False if it has fired.
    #[inline]
    pub(crate) fn set_waker(&self, timer: Timer, waker: &Waker) -> bool {
        let mut wakeup = Wakeup::new(waker);
        let mut wheel = self.wheel.borrow_mut();
        wheel.get_mut(timer.key).map(|stored| std::mem::swap(stored, &mut wakeup)).is_some()
    }

    /// Moves `timer`. False if it has fired, or belongs to another runtime.
    #[inline]
    pub(crate) fn reset(&self, timer: Timer, deadline: Tick) -> bool {
        self.has_armed(timer) && self.wheel.borrow_mut().reset(timer.key, deadline)
    }

    #[inline]
    pub(crate) fn has_armed(&self, timer: Timer) -> bool {
        timer.runtime == self.runtime
    }

    /// Removes a timer that was armed here, and returns its waker unless it has fired.
    #[inline]
    pub(crate) fn cancel(&self, timer: Timer) -> Option<Wakeup> {
        self.wheel.borrow_mut().cancel(timer.key)
    }

    /// Wakes a timer that was armed here before its time. Its sleep does not complete early.
    pub(crate) fn fire_now(&self, timer: Timer) {
        self.cancel(timer).into_iter().for_each(Wakeup::wake);
    }

    /// The earliest deadline that will ever come.
    pub(crate) fn next_deadline(&self) -> Option<Tick> {
        self.wheel.borrow_mut().next_deadline().filter(|&deadline| deadline != NEVER)
    }

    /// Wakes the timers that are due at `now`, by deadline and then in the order they were armed.
    /// Says whether there were any.
    pub(crate) fn fire(&self, now: Tick) -> bool {
        self.reached.set(now);
        // In batches, so that the tasks' slots come from memory side by side.
        let (mut batch, mut any) = ([const { None }; 16], false);
        loop {
            let mut count = 0;
            while count < batch.len()
                && let Some((_, wakeup)) = self.wheel.borrow_mut().pop_due(now)
            {
                wakeup.prefetch();
                batch[count] = Some(wakeup);
                count += 1;
            }
            batch[..count].iter_mut().filter_map(Option::take).for_each(Wakeup::wake);
            any |= count > 0;
            if count < batch.len() {
                return any;
            }
        }
    }

    /// Wakes every timer, so that a sleep that outlives the runtime is armed again in another.
    pub(crate) fn fire_all(&self) {
        if !self.is_empty() {
            let wakeups = self.wheel.borrow_mut().drain();
            wakeups.for_each(Wakeup::wake);
        }
    }
}
