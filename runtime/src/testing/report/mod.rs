//! Puts what the observer knows into words.

mod census;
mod names;
mod stuck;

use std::fmt;

pub(super) use census::Census;
pub(super) use names::{awaited, label, located};
pub(super) use stuck::{Stuck, stuck};

use crate::executor::observer::{Culprit, Observer};

/// The most tasks, panics or departures that a report lists.
pub(super) const LISTED: usize = 40;

/// The tasks of the running test that have not finished, oldest first, without the test itself.
///
/// ```
/// use chaski::{task::spawn, testing::live_tasks};
///
/// chaski::testing::run(async |clock| {
///     spawn(async {}).named("brief");
///     spawn(std::future::pending::<()>()).named("janitor");
///     clock.settle().await;
///     let tasks = live_tasks();
///     assert_eq!(tasks.iter().map(|task| task.name()).collect::<Vec<_>>(), [Some("janitor")]);
/// });
/// ```
///
/// # Panics
///
/// If no test is running on this thread.
#[track_caller]
pub fn live_tasks() -> Vec<LiveTask> {
    super::in_test("`live_tasks`", |observer| {
        let census = Census::new(observer);
        (census.tasks().filter(|task| task.id.is_some()))
            .map(|task| LiveTask { name: names::name(task), description: census.describe(task) })
            .collect()
    })
}

/// A task that has not finished. It displays as in a report: where it was spawned, and what it
/// waits for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveTask {
    name: Option<String>,
    description: String,
}

impl LiveTask {
    /// The name that it was [given](crate::task::JoinHandle::named), or else its `async fn`'s.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

impl fmt::Display for LiveTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// What the running task has most recently begun to wait for, and where.
pub(super) fn latest_wait(observer: &Observer) -> Option<String> {
    let tasks = observer.tasks.borrow();
    let wait = tasks[observer.running.get().slot as usize].waits.last()?;
    Some(located(&awaited(wait, &tasks), wait.site))
}

/// Completes "the test ..." or "task 1 ...".
pub(super) fn panic(place: Option<&str>, message: Option<&str>) -> String {
    let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let message = message.map(|message| format!(":\n{message}")).unwrap_or_default();
    format!("panicked{place}{message}")
}

pub(super) fn unobserved_panics(observer: &Observer) -> String {
    let panics = observer.panics.borrow();
    let unobserved = panics.iter().filter(|panic| !panic.error.was_observed());
    list(unobserved, "\n\n", |record| {
        let task = match &record.culprit {
            Culprit::Task(task) => names::introduction(task),
            Culprit::Job(site) => located("a blocking job, spawned", *site),
        };
        let panic = panic(record.place.as_deref(), record.error.panic_message());
        format!("nothing observed that {task}, {panic}")
    })
}

/// Describes the first [`LISTED`] items, and counts the rest.
pub(super) fn list<T>(
    mut items: impl Iterator<Item = T>,
    separator: &str,
    describe: impl FnMut(T) -> String,
) -> String {
    let mut lines: Vec<_> = items.by_ref().take(LISTED).map(describe).collect();
    lines.extend(
        Some(items.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")),
    );
    lines.join(separator)
}
