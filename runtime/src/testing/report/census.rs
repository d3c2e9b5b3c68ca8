//! The live tasks of a test at one moment, and who is in whose way.

use std::cell::Ref;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::names::{awaited, introduction, joined, label, located};
use crate::executor::observer::{Entry, Observer, Role, TaskRecord};

/// The most holders that are named for one primitive.
const HOLDERS: usize = 8;

pub(in crate::testing) struct Census<'a> {
    records: Ref<'a, Vec<TaskRecord>>,
    /// Each live task's slot, by number.
    slots: BTreeMap<u32, usize>,
    /// The places in queues that each task has, by number.
    queued: HashMap<u32, Vec<Entry>>,
    /// Who has each primitive's lock, permits or grants.
    holders: HashMap<usize, Vec<Entry>>,
}

impl<'a> Census<'a> {
    pub(in crate::testing) fn new(observer: &'a Observer) -> Self {
        let records = observer.tasks.borrow();
        let alive = records.iter().enumerate().filter(|(_, task)| task.is_alive);
        let slots = alive.map(|(slot, task)| (task.number, slot)).collect();
        let mut census = Self { records, slots, queued: HashMap::new(), holders: HashMap::new() };
        for (_, &entry) in observer.ledger.borrow().iter() {
            match entry.role {
                Role::Queued(_) => census.queued.entry(entry.task).or_default().push(entry),
                _ => census.holders.entry(entry.primitive).or_default().push(entry),
            }
        }
        census
    }

    /// Oldest first.
    pub(super) fn tasks(&self) -> impl Iterator<Item = &TaskRecord> {
        self.slots.values().map(|&slot| &self.records[slot])
    }

    pub(in crate::testing) fn list(&self, wanted: impl Fn(&TaskRecord) -> bool) -> String {
        super::list(self.tasks().filter(|task| wanted(task)), "\n", |task| self.describe(task))
    }

    /// The task's name and origin, and then a line for each thing that it waits for.
    pub(super) fn describe(&self, task: &TaskRecord) -> String {
        let queued = self.queued(task.number);
        let mut lines = Vec::new();
        for wait in &task.waits {
            if queued.iter().all(|entry| entry.site != wait.site) {
                lines.push(located(
                    &format!("waits for {}", awaited(wait, &self.records)),
                    wait.site,
                ));
            }
        }
        lines.extend(queued.iter().take(super::LISTED).map(|entry| self.describe_queued(entry)));
        lines.dedup();
        if task.last_poll == 0 {
            lines.push("has not run yet".to_owned());
        } else if lines.is_empty() {
            lines.push("yielded, or waits for a future that is not chaski's".to_owned());
        }
        format!("{}\n  {}", introduction(task), lines.join("\n  "))
    }

    fn describe_queued(&self, waiter: &Entry) -> String {
        let (Role::Queued(what) | Role::Granted(what)) = waiter.role else { return String::new() };
        let mut text = located(&format!("waits for {what}"), waiter.site);
        for holder in self.holders(waiter) {
            let task = match self.task(holder.task) {
                Some(_) if holder.task == waiter.task => "this same task".to_owned(),
                Some(task) => label(task),
                None => format!("task {} (which has finished)", holder.task),
            };
            text += "\n    ";
            text += &match holder.role {
                Role::Holds => located(&format!("held by {task}, which took it"), holder.site),
                _ => format!(
                    "granted to a future that nobody polls: {}",
                    located(&format!("{task} began to wait"), holder.site),
                ),
            };
        }
        text
    }

    /// The numbers of tasks of which each waits for the next, and the last for the first.
    pub(super) fn cycle(&self) -> Option<Vec<u32>> {
        let mut seen = HashSet::new();
        for &start in self.slots.keys() {
            // The path so far, each task with the ones it waits for that are still to be tried.
            let mut path = vec![(start, self.blockers(start))];
            let mut depths = HashMap::from([(start, 0)]);
            while let Some((task, untried)) = path.last_mut() {
                let Some(next) = untried.pop() else {
                    depths.remove(task);
                    path.pop();
                    continue;
                };
                if let Some(&depth) = depths.get(&next) {
                    return Some(path[depth..].iter().map(|(task, _)| *task).collect());
                }
                if seen.insert(next) {
                    depths.insert(next, path.len());
                    path.push((next, self.blockers(next)));
                }
            }
        }
        None
    }

    pub(super) fn task(&self, number: u32) -> Option<&TaskRecord> {
        self.slots.get(&number).map(|&slot| &self.records[slot])
    }

    /// The tasks that one waits for.
    fn blockers(&self, number: u32) -> Vec<u32> {
        let Some(task) = self.task(number) else { return Vec::new() };
        let joins = task.waits.iter().filter_map(|wait| joined(wait, &self.records));
        let holders = self.queued(number).iter().flat_map(|waiter| self.holders(waiter));
        joins.map(|task| task.number).chain(holders.map(|holder| holder.task)).collect()
    }

    fn queued(&self, number: u32) -> &[Entry] {
        self.queued.get(&number).map_or(&[], Vec::as_slice)
    }

    fn holders(&self, waiter: &Entry) -> impl Iterator<Item = &Entry> {
        self.holders.get(&waiter.primitive).into_iter().flatten().take(HOLDERS)
    }
}
