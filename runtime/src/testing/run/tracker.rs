//! The ready queue of a run that has a seed or keeps a timeline, and the history that it leaves.
//!
//! It empties the runtime's own queue after each event, so it knows what woke each task without a
//! hook on the path of a wake.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::schedule::Schedule;
use crate::clock::{Clock, Tick};
use crate::executor::Scheduler;
use crate::executor::observer::Observer;
use crate::testing::seed::Departure;
use crate::testing::trace::{Cause, Timeline};

#[derive(Default)]
pub(in crate::testing) struct History {
    /// A hash of every poll's task and virtual time, and of the number of its rivals.
    pub(in crate::testing) fingerprint: u64,
    /// Another thread, a socket or the real clock woke a task, at a moment that no seed decides.
    pub(in crate::testing) felt_the_outside: bool,
    pub(in crate::testing) widths: Vec<u32>,
    pub(in crate::testing) departures: Vec<Departure>,
    pub(in crate::testing) timeline: Option<Timeline>,
}

pub(super) struct Tracker {
    ready: VecDeque<Ready>,
    schedule: Option<Rc<RefCell<Schedule>>>,
    start: Tick,
    /// While a poll is under way, the count of departures before it began.
    polling: Option<usize>,
    pub(super) history: History,
}

struct Ready {
    slot: u32,
    number: u32,
    cause: Cause,
}

impl Tracker {
    pub(super) fn new(
        scheduler: &Scheduler,
        schedule: Option<Rc<RefCell<Schedule>>>,
        keeps_timeline: bool,
    ) -> Self {
        let history =
            History { timeline: keeps_timeline.then(Timeline::default), ..History::default() };
        let (ready, start) = (VecDeque::with_capacity(16), scheduler.clock.now());
        Self { ready, schedule, start, polling: None, history }
    }

    /// Takes over the tasks that have become ready, all for one `cause`.
    #[inline]
    pub(super) fn collect(&mut self, scheduler: &Scheduler, observer: &Observer, cause: Cause) {
        while let Some(slot) = scheduler.pop_ready(|_| ()) {
            let task = &observer.tasks.borrow()[slot as usize];
            if !task.is_alive {
                // It woke itself and then finished. Its turn only frees the slot.
                scheduler.run_slot(slot);
                continue;
            }
            self.ready.push_back(Ready { slot, number: task.number, cause });
            self.history.felt_the_outside |= cause == Cause::Outside
                || cause == Cause::Timer && matches!(scheduler.clock, Clock::Real);
            if let Some(timeline) = &mut self.history.timeline {
                timeline.meet(task);
            }
        }
    }

    /// The slot of the task to poll next.
    #[inline]
    pub(super) fn begin_poll(&mut self, scheduler: &Scheduler) -> Option<u32> {
        let first = self.ready.front()?.number;
        let place = self.schedule.as_ref().map_or(0, |schedule| {
            schedule.borrow_mut().choose_task(self.ready.iter().map(|ready| ready.number))
        });
        let Ready { slot, number, cause } = self.ready.remove(place)?;
        let time = scheduler.clock.now() - self.start;
        self.mix(u64::from(number) << 32 | self.ready.len() as u64);
        if !matches!(scheduler.clock, Clock::Real) {
            self.mix(time);
        }
        self.polling = Some(self.departures());
        if let Some(timeline) = &mut self.history.timeline {
            timeline.begin_step(number, time, cause, (place > 0).then_some(first));
        }
        Some(slot)
    }

    #[inline]
    pub(super) fn end_poll(&mut self, scheduler: &Scheduler, observer: &Observer) {
        let Some(departures) = self.polling.take() else {
            return self.collect(scheduler, observer, Cause::Start);
        };
        let earlier = self.ready.len();
        self.collect(scheduler, observer, Cause::Step(observer.polls.get() as usize - 1));
        let reordered = self.departures() - departures;
        if let Some(timeline) = &mut self.history.timeline {
            let slot = observer.running.get().slot;
            let yielded = self.ready.range(earlier..).any(|ready| ready.slot == slot);
            timeline.end_step(observer, yielded, reordered);
        }
    }

    pub(super) fn finish(mut self, scheduler: &Scheduler) -> History {
        let reordered = self.polling.map(|departures| self.departures() - departures);
        if let Some(timeline) = &mut self.history.timeline {
            timeline.finish(scheduler.clock.now() - self.start, reordered);
        }
        if let Some(schedule) = &self.schedule {
            let schedule = &mut *schedule.borrow_mut();
            self.history.widths = std::mem::take(&mut schedule.widths);
            self.history.departures = std::mem::take(&mut schedule.departures);
        }
        self.mix(self.history.widths.len() as u64);
        self.history
    }

    #[inline]
    fn departures(&self) -> usize {
        self.schedule.as_ref().map_or(0, |schedule| schedule.borrow().departures.len())
    }

    #[inline]
    fn mix(&mut self, word: u64) {
        let hash = &mut self.history.fingerprint;
        *hash = (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
    }
}
