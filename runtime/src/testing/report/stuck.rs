//! The reports on a test that cannot finish.

use std::collections::HashSet;
use std::time::Duration;

use super::{Census, label, list, located};
use crate::executor::Site;
use crate::executor::observer::{Observer, TaskRecord};
use crate::testing::FailureKind;

/// A task counts as still running if it had one of this many latest polls.
const RECENT_POLLS: u64 = 1000;

/// Why a test was given up. Each duration is how long it was waited for, in real time.
#[derive(Clone, Copy)]
pub(in crate::testing) enum Stuck {
    Deadlock,
    /// In real time, with nothing but another thread to hope for.
    Silence,
    BlockingJobs(Duration),
    Held(Duration),
    Spin {
        polls: u64,
    },
    EndlessTime {
        jumps: u64,
    },
}

impl Stuck {
    pub(in crate::testing) fn kind(self) -> FailureKind {
        match self {
            Self::Deadlock | Self::Silence => FailureKind::Deadlock,
            Self::BlockingJobs(_) | Self::Held(_) => FailureKind::Stall,
            Self::Spin { .. } => FailureKind::Spin,
            Self::EndlessTime { .. } => FailureKind::EndlessTime,
        }
    }
}

/// The report, and what to do about it. `holds` are where the clock's live holds were taken.
pub(in crate::testing) fn stuck(
    stuck: Stuck,
    elapsed: Duration,
    observer: &Observer,
    holds: &[Site],
) -> (String, &'static str) {
    let census = Census::new(observer);
    let cycle = census.cycle().unwrap_or_default();
    let jobs: Vec<_> = observer.jobs.borrow().iter().map(|(_, site)| *site).collect();
    let sites = |what, sites: &[Site]| list(sites.iter(), "\n", |&site| located(what, site));
    let (headline, culprits, advice) = match stuck {
        Stuck::Deadlock => (
            format!("deadlock at {elapsed:?}: every task waits, and no timer is left to wake one"),
            String::new(),
            if cycle.is_empty() {
                "If another thread or process is to wake it, hold the clock."
            } else {
                ""
            },
        ),
        Stuck::Silence => (
            "deadlock: every task waits, and no timer, socket or blocking job is left to wake one"
                .to_owned(),
            String::new(),
            if cycle.is_empty() {
                "If another thread needs longer, raise `stall_limit`."
            } else {
                ""
            },
        ),
        Stuck::BlockingJobs(wait) => (
            format!(
                "stall at {elapsed:?}: every task has waited {wait:?} of real time for blocking jobs"
            ),
            sites("a blocking job was spawned", &jobs),
            "The clock stands still while a job runs. If the job waits for virtual time, or for a task \
             that does, call `clock.ignore_blocking_jobs()`. If it is just slow, raise `stall_limit`.",
        ),
        Stuck::Held(wait) => (
            format!(
                "stall at {elapsed:?}: the clock is held, and nothing has happened in {wait:?} of real time"
            ),
            sites("the hold was taken", holds),
            "Drop the hold, or `advance` the clock. If the outside needs longer, raise `stall_limit`.",
        ),
        Stuck::Spin { polls } => (
            format!(
                "spinning at {elapsed:?}: tasks ran {polls} times in a row, so the clock cannot move"
            ),
            still_running(&census, observer, polls),
            "Wait for a timer or a signal instead of yielding in a loop. If the work is real, raise \
             `spin_limit`.",
        ),
        Stuck::EndlessTime { jumps } => (
            format!(
                "endless virtual time: {jumps} jumps took the clock to {elapsed:?}, and the test has not finished"
            ),
            still_running(&census, observer, jumps),
            "A timer that repeats can hide a deadlock among the other tasks. If the test needs that \
             long, raise `jump_limit`.",
        ),
    };
    let members: HashSet<_> = cycle.iter().collect();
    let sections = [
        headline,
        culprits,
        describe_cycle(&census, &cycle),
        census.list(|task| members.contains(&task.number)),
        census.list(|task| !members.contains(&task.number)),
    ];
    let sections: Vec<_> = sections.into_iter().filter(|section| !section.is_empty()).collect();
    (sections.join("\n\n"), advice)
}

fn still_running(census: &Census<'_>, observer: &Observer, events: u64) -> String {
    let since = observer.polls.get().saturating_sub(RECENT_POLLS.min(events.div_ceil(2)));
    let running = census.tasks().filter(|task| task.last_poll > since);
    list(running, "\n", |task: &TaskRecord| {
        format!("still running: {}", super::names::introduction(task))
    })
}

fn describe_cycle(census: &Census<'_>, cycle: &[u32]) -> String {
    let Some(first) = cycle.first() else { return String::new() };
    let tasks = cycle.iter().chain([first]).filter_map(|&number| census.task(number));
    format!("cycle: {}", list(tasks, " -> ", label))
}
