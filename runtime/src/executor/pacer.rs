//! Decides when a runtime looks up from its tasks, or wakes, to check timers and I/O.
//!
//! Reading the clock costs as much as several polls, so the pacer counts polls, and adjusts the
//! count to how long they take.

use std::cell::Cell;

use crate::clock::Tick;

/// The time to aim for between two checks, in nanoseconds.
const PERIOD: Tick = 50_000;
/// Bounds the delay when quick polls suddenly turn slow.
const LONGEST_STRIDE: u32 = 64;

pub(crate) struct Pacer {
    countdown: Cell<u32>,
    stride: Cell<u32>,
    checked_at: Cell<Tick>,
    polled_io_at: Cell<Tick>,
    fired_at: Cell<Tick>,
    /// At least this many polls must come before every task that I/O last woke has had its turn.
    /// Until then, any other that it woke would only queue behind them.
    backlog: Cell<usize>,
}

impl Pacer {
    pub(super) fn new() -> Self {
        Self {
            countdown: Cell::new(u32::MAX),
            stride: Cell::new(1),
            checked_at: Cell::new(0),
            polled_io_at: Cell::new(0),
            fired_at: Cell::new(0),
            backlog: Cell::new(0),
        }
    }

    /// There is now a timer or a socket to check.
    #[inline]
    pub(crate) fn watch(&self) {
        self.countdown.set(self.countdown.get().min(self.stride.get()));
    }

    /// Counts a poll, and says whether a check is due. Until the next `watch`, no other is.
    #[inline(always)]
    pub(super) fn count_poll(&self) -> bool {
        let left = self.countdown.get().wrapping_sub(1);
        self.countdown.set(if left == 0 { u32::MAX } else { left });
        left == 0
    }

    /// Notes a check at `now`, and says whether it should include I/O, which costs a system call.
    pub(super) fn check(&self, now: Tick) -> bool {
        let took = now.saturating_sub(self.checked_at.replace(now)).max(1);
        let stride = u64::from(self.stride.get());
        let fitting = (stride * PERIOD / took).clamp(1, stride * 2);
        self.stride.set(LONGEST_STRIDE.min(fitting as u32));
        self.watch();
        self.backlog.update(|backlog| backlog.saturating_sub(stride as usize));
        let io_is_due =
            self.backlog.get() == 0 && now.saturating_sub(self.polled_io_at.get()) >= PERIOD;
        if io_is_due {
            self.polled_io_at.set(now);
        }
        io_is_due
    }

    /// Timers have fired at `now`.
    pub(super) fn fired(&self, now: Tick) {
        self.fired_at.set(now);
    }

    /// When an idle runtime should wake for `deadline`. Setting an alarm costs microseconds, so
    /// timers that follow each other closely share one, as they share a busy runtime's check.
    pub(super) fn alarm(&self, deadline: Tick) -> Tick {
        deadline.max(self.fired_at.get() + PERIOD)
    }

    pub(super) fn woken_by_io(&self, tasks: usize) {
        self.backlog.set(tasks);
    }

    /// The runtime has just waited for timers and I/O.
    pub(super) fn resume(&self, now: Tick) {
        self.checked_at.set(now);
        self.polled_io_at.set(now);
        self.countdown.set(self.stride.get());
    }
}

#[cfg(all(test, not(chaski_loom)))]
mod tests {
    use super::*;

    /// The polls, each a period long, until I/O is next due.
    fn polls_until_io(woken: usize) -> usize {
        let pacer = Pacer::new();
        pacer.resume(0);
        pacer.woken_by_io(woken);
        (1..).find(|&poll| pacer.count_poll() && pacer.check(poll as Tick * PERIOD)).unwrap()
    }

    #[test]
    fn only_a_timer_that_closely_follows_another_is_put_off() {
        let pacer = Pacer::new();
        pacer.fired(10 * PERIOD);
        assert_eq!(pacer.alarm(10 * PERIOD + 1), 11 * PERIOD);
        assert_eq!(pacer.alarm(11 * PERIOD + 1), 11 * PERIOD + 1);
    }

    #[test]
    fn io_waits_only_for_the_tasks_that_it_last_woke() {
        assert_eq!([0, 1, 40].map(polls_until_io), [1, 1, 40]);
    }
}
