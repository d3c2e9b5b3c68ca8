//! What a report calls a task, a place and a wait.

use crate::executor::Site;
use crate::executor::observer::{Name, TaskRecord, Wait};

/// "the test", "task 3", or "task 3 `writer`".
pub(in crate::testing) fn label(task: &TaskRecord) -> String {
    match (task.id, name(task)) {
        (None, _) => "the test".to_owned(),
        (_, None) => format!("task {}", task.number),
        (_, Some(name)) => format!("task {} `{name}`", task.number),
    }
}

/// The label, and where the task was spawned.
pub(super) fn introduction(task: &TaskRecord) -> String {
    match task.spawned_at.and_then(Site::place) {
        Some(place) => format!("{}, spawned at {place}", label(task)),
        None => label(task),
    }
}

/// `text`, and the place if it is in the user's code.
pub(in crate::testing) fn located(text: &str, site: Site) -> String {
    site.place().map_or_else(|| text.to_owned(), |place| format!("{text} at {place}"))
}

/// Completes "the task waits for ...". `tasks` is indexed by slot.
pub(in crate::testing) fn awaited(wait: &Wait, tasks: &[TaskRecord]) -> String {
    joined(wait, tasks).map_or_else(|| wait.what.to_owned(), label)
}

/// The task of this test whose end `wait` is for.
pub(super) fn joined<'a>(wait: &Wait, tasks: &'a [TaskRecord]) -> Option<&'a TaskRecord> {
    tasks.get(wait.task?.index() as usize).filter(|task| task.id == wait.task)
}

pub(super) fn name(task: &TaskRecord) -> Option<String> {
    match &task.name {
        Name::Given(name) => Some(name.to_string()),
        Name::OfFuture(type_name) => function_name(type_name()).map(str::to_owned),
    }
}

/// The user's `async fn` in the name of a future's type, which may be inside wrappers of ours.
///
/// The compiler calls the future of `worker` `app::worker::{{closure}}`. An async block inside
/// that has the suffix twice, and no name of its own.
fn function_name(type_name: &str) -> Option<&str> {
    let is_library = |path: &str| {
        ["chaski::", "core::", "alloc::", "std::", "::"].iter().any(|root| path.starts_with(root))
    };
    let mut paths = type_name.split(['<', '>', ',', ' ', '(', ')', '&']);
    let path = paths.find(|path| path.contains("::") && !is_library(path))?;
    let function = path.strip_suffix("::{{closure}}")?.rsplit("::").next()?;
    (!function.starts_with('{')).then_some(function)
}
