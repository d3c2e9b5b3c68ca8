//! One run of a test, on a runtime of its own.

mod driver;
mod fault;
mod schedule;
mod tracker;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use driver::Driver;
pub(super) use fault::{Fault, watch_panics};
use schedule::Schedule;
pub(super) use tracker::History;
use tracker::Tracker;

use super::{Seed, VirtualClock};
use crate::clock::{Clock, VirtualTime};
use crate::executor::observer::{Hooks, Observer};
use crate::executor::{Scheduler, context, unwind};

/// What is the same for every run of a test.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) is_real_time: bool,
    pub(super) forbids_leftovers: bool,
    pub(super) spin_limit: u64,
    pub(super) jump_limit: u64,
    pub(super) stall_limit: Duration,
}

impl Settings {
    pub(super) const DEFAULT: Self = Self {
        is_real_time: false,
        forbids_leftovers: false,
        spin_limit: 10_000_000,
        jump_limit: 5_000_000,
        stall_limit: Duration::from_secs(10),
    };
}

/// What is particular to one run.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan<'a> {
    pub(super) seed: Option<&'a Seed>,
    pub(super) keeps_timeline: bool,
    pub(super) mutes_panics: bool,
}

pub(super) struct Run<T> {
    pub(super) result: Result<T, Box<Fault>>,
    /// Absent with no seed and no timeline.
    pub(super) history: Option<Box<History>>,
}

#[track_caller]
pub(super) fn execute<T>(
    settings: &Settings,
    plan: Plan<'_>,
    test: impl AsyncFnOnce(VirtualClock) -> T,
) -> Run<T> {
    assert!(
        !context::is_running(),
        "a test cannot start inside a task, where it would stop every other"
    );
    let clock = VirtualClock { time: Arc::new(VirtualTime::new()) };
    let schedule = plan.seed.map(|seed| Rc::new(RefCell::new(Schedule::new(seed))));
    let observer = Rc::new(Observer::new(schedule.clone().map(|rc| rc as _), plan.mutes_panics));
    observer.entropy.set(plan.seed.map_or(0, |seed| seed.number));
    let mut scheduler = Scheduler::new(match settings.is_real_time {
        true => Clock::Real,
        false => Clock::Virtual(Arc::clone(&clock.time)),
    });
    scheduler.hooks = Hooks(Some(Rc::clone(&observer)));
    let tracker = (schedule.is_some() || plan.keeps_timeline)
        .then(|| Box::new(Tracker::new(&scheduler, schedule, plan.keeps_timeline)));
    let mut driver = Driver::new(settings, &scheduler, &observer, &clock.time, tracker);

    let whole_test = async {
        let output = test(clock.clone()).await;
        if settings.forbids_leftovers {
            clock.settle().await;
            Fault::check_leftovers(&observer)?;
        }
        Ok(output)
    };
    let result = unwind::catch(|| scheduler.block_on(whole_test, |_| driver.run_until_root())?)
        .unwrap_or_else(|payload| Err(Fault::panicked(&observer, payload)));

    let history = driver.finish();
    // The destructors of leftover tasks may panic too.
    drop(scheduler);
    let result = result.and_then(|output| Fault::check_panics(&observer).map(|()| output));
    Run { result, history }
}
