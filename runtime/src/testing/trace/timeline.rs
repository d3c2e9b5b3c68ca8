//! Every poll of a run: when it was, what led to it, and how it ended.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::executor::Site;
use crate::executor::observer::{Culprit, Observer, TaskPanic, TaskRecord};
use crate::testing::FailureKind;
use crate::testing::report::{self, awaited, label, located};

/// A longer run is cut short, so that a spinning test cannot fill the memory.
const MOST_STEPS: usize = 100_000;

#[derive(Default)]
pub(in crate::testing) struct Timeline {
    /// By task number.
    pub(super) lanes: BTreeMap<u32, Lane>,
    pub(super) steps: Vec<Step>,
    /// The steps that came after those.
    pub(super) omitted: usize,
    /// Nanoseconds from the start to the last step or, with none omitted, to the end.
    pub(super) end: u64,
    pub(super) failure: Option<FailureKind>,
}

pub(super) struct Lane {
    pub(super) label: String,
    pub(super) spawned_at: Option<Site>,
}

/// One poll.
#[derive(PartialEq)]
pub(super) struct Step {
    pub(super) task: u32,
    /// Nanoseconds from the start.
    pub(super) time: u64,
    pub(super) cause: Cause,
    /// The task that had been ready longest, if this one overtook it.
    pub(super) ahead_of: Option<u32>,
    /// How many times it polled a woken callback out of turn.
    reordered: usize,
    pub(super) ending: Ending,
}

/// What made a task ready.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::testing) enum Cause {
    Start,
    /// The step at this index spawned or woke it.
    Step(usize),
    Timer,
    /// Another thread, or a socket.
    Outside,
}

#[derive(PartialEq)]
pub(super) enum Ending {
    /// Each thing that it waits for. A future that is not ours names none.
    Waits(Vec<(String, Site)>),
    Yields,
    Finishes,
    Panics,
}

impl Timeline {
    /// A task has become ready.
    pub(in crate::testing) fn meet(&mut self, task: &TaskRecord) {
        if self.omitted == 0 {
            self.lanes
                .insert(task.number, Lane { label: label(task), spawned_at: task.spawned_at });
        }
    }

    pub(in crate::testing) fn begin_step(
        &mut self,
        task: u32,
        time: u64,
        cause: Cause,
        ahead_of: Option<u32>,
    ) {
        if self.steps.len() == MOST_STEPS {
            self.omitted += 1;
        } else {
            self.end = time;
            self.steps.push(Step {
                task,
                time,
                cause,
                ahead_of,
                reordered: 0,
                ending: Ending::Finishes,
            });
        }
    }

    pub(in crate::testing) fn end_step(
        &mut self,
        observer: &Observer,
        yielded: bool,
        reordered: usize,
    ) {
        let Some(step) = self.current_step() else { return };
        let tasks = observer.tasks.borrow();
        let task = &tasks[observer.running.get().slot as usize];
        let is_its_own = |panic: &TaskPanic| matches!(&panic.culprit, Culprit::Task(task) if task.number == step.task);
        step.reordered = reordered;
        step.ending = if task.is_alive && task.number == step.task {
            let waits = task.waits.iter().map(|wait| (awaited(wait, &tasks), wait.site));
            if yielded { Ending::Yields } else { Ending::Waits(waits.collect()) }
        } else if observer.panics.borrow().last().is_some_and(is_its_own) {
            Ending::Panics
        } else {
            Ending::Finishes
        };
    }

    /// `reordered` is present if the run ended in a poll of the test's own future.
    pub(in crate::testing) fn finish(&mut self, time: u64, reordered: Option<usize>) {
        if self.omitted == 0 {
            self.end = time;
        }
        if let Some((step, reordered)) = self.current_step().zip(reordered) {
            step.reordered = reordered;
        }
    }

    pub(in crate::testing) fn fail(&mut self, kind: FailureKind) {
        self.failure = Some(kind);
        if let Some(step) = self.current_step().filter(|_| kind == FailureKind::Panic) {
            step.ending = Ending::Panics;
        }
    }

    fn current_step(&mut self) -> Option<&mut Step> {
        self.steps.last_mut().filter(|_| self.omitted == 0)
    }

    /// A line for each step that departed from first in, first out.
    pub(in crate::testing) fn departures(&self) -> String {
        let steps = self.steps.iter().enumerate();
        let departed = steps.filter(|(_, step)| step.ahead_of.is_some() || step.reordered > 0);
        report::list(departed, "\n  ", |(index, step)| {
            let overtook = step.ahead_of.map(|other| format!("ran ahead of {}", self.label(other)));
            let reordered =
                (step.reordered > 0).then(|| "polled its callbacks out of turn".to_owned());
            let deeds = overtook.into_iter().chain(reordered).collect::<Vec<_>>().join(" and ");
            let (task, time) = (self.label(step.task), Duration::from_nanos(step.time));
            format!(
                "step {}, at {time:?}: {task} {deeds}; it then {}",
                index + 1,
                step.ending.describe()
            )
        })
    }

    /// Where two runs part, if they do.
    pub(in crate::testing) fn first_difference(&self, other: &Self) -> Option<String> {
        let length = self.steps.len().max(other.steps.len());
        let index = (0..length).find(|&index| self.steps.get(index) != other.steps.get(index))?;
        let [one, another] = [self, other].map(|run| match run.steps.get(index) {
            Some(step) => run.describe(step),
            None => "the run is over".to_owned(),
        });
        Some(format!("They part at step {}:\n  in one, {one}\n  in another, {another}", index + 1))
    }

    pub(super) fn describe(&self, step: &Step) -> String {
        let (task, time) = (self.label(step.task), Duration::from_nanos(step.time));
        let cause = match step.cause {
            Cause::Start => String::new(),
            Cause::Step(index) => format!(", readied by {},", self.label(self.steps[index].task)),
            Cause::Timer => ", woken by the clock,".to_owned(),
            Cause::Outside => ", woken from outside,".to_owned(),
        };
        format!("{task}{cause} runs at {time:?} and {}", step.ending.describe())
    }

    fn label(&self, task: u32) -> &str {
        &self.lanes[&task].label
    }

    /// For each step, the index of its task's next.
    pub(super) fn successors(&self) -> Vec<Option<usize>> {
        let mut later = BTreeMap::new();
        let steps = self.steps.iter().enumerate().rev();
        let mut successors: Vec<_> =
            steps.map(|(index, step)| later.insert(step.task, index)).collect();
        successors.reverse();
        successors
    }

    /// The steps of each moment.
    pub(super) fn moments(&self) -> impl Iterator<Item = &[Step]> {
        self.steps.chunk_by(|step, next| step.time == next.time)
    }
}

impl Ending {
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Waits(waits) if waits.is_empty() => "waits".to_owned(),
            Self::Waits(waits) => {
                let waits: Vec<_> = waits.iter().map(|(what, site)| located(what, *site)).collect();
                format!("waits for {}", waits.join(" and "))
            }
            Self::Yields => "yields".to_owned(),
            Self::Finishes => "finishes".to_owned(),
            Self::Panics => "panics".to_owned(),
        }
    }

    /// What the task then waits for, in few words and without places.
    pub(super) fn wait(&self) -> Option<String> {
        let Self::Waits(waits) = self else { return None };
        let mut things: Vec<_> = waits.iter().map(|(what, _)| what.as_str()).collect();
        things.dedup();
        Some(if things.is_empty() { "a wake".to_owned() } else { things.join(", ") })
    }
}
