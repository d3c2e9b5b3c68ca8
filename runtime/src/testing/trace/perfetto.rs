//! A timeline in the Trace Event Format, which Perfetto opens.
//!
//! Each task is a thread. A poll takes no virtual time, so the polls of one moment are given a
//! little of the time before the next, side by side, to be seen in order.

use serde_json::{Value, json};

use super::Places;
use super::timeline::{Cause, Timeline};
use crate::executor::Site;

pub(super) fn render(timeline: &Timeline, places: Places) -> String {
    let title = match timeline.omitted {
        0 => "chaski test".to_owned(),
        omitted => format!("chaski test, without its last {omitted} steps"),
    };
    let mut events =
        vec![json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": title}})];
    for (&task, lane) in &timeline.lanes {
        let place = lane.spawned_at.and_then(Site::place).map(|place| places(&place.to_string()));
        let args = json!({"name": lane.label, "spawned_at": place});
        events.push(
            json!({"ph": "M", "pid": 1, "tid": thread(task), "name": "thread_name", "args": args}),
        );
    }

    let spans = spans(timeline);
    let end = spans.last().map_or(0, |&(start, end)| (end + (end - start)).max(timeline.end));
    for ((index, step), next) in timeline.steps.iter().enumerate().zip(timeline.successors()) {
        let (start, stop) = spans[index];
        let details = json!({"step": index + 1, "nanoseconds": step.time, "what": places(&timeline.describe(step))});
        let poll = json!({"ph": "X", "cat": "poll", "name": "run", "dur": micros(stop - start), "args": details});
        events.push(event(step.task, start, poll));
        if let Some(wait) = step.ending.wait() {
            let length = micros(next.map_or(end, |next| spans[next].0) - stop);
            let (name, details) =
                (format!("waits for {wait}"), json!({"what": places(&step.ending.describe())}));
            let wait =
                json!({"ph": "X", "cat": "wait", "name": name, "dur": length, "args": details});
            events.push(event(step.task, stop, wait));
        }
        let instant = |name| json!({"ph": "i", "s": "t", "cat": name, "name": name});
        let flow =
            |phase| json!({"ph": phase, "bp": "e", "cat": "wake", "name": "wake", "id": index});
        match step.cause {
            Cause::Start => {}
            Cause::Timer => events.push(event(step.task, start, instant("timer"))),
            Cause::Outside => events.push(event(step.task, start, instant("outside"))),
            Cause::Step(waker) => events.extend([
                event(timeline.steps[waker].task, spans[waker].0, flow("s")),
                event(step.task, start, flow("f")),
            ]),
        }
    }
    json!({"displayTimeUnit": "ns", "traceEvents": events}).to_string()
}

/// The nanoseconds at which each step is shown to start and to stop.
fn spans(timeline: &Timeline) -> Vec<(u64, u64)> {
    let widest = (timeline.end / 200).max(1000);
    let (mut spans, mut free) = (Vec::with_capacity(timeline.steps.len()), 0);
    for moment in timeline.moments() {
        let next = timeline.steps.get(spans.len() + moment.len());
        let room = next.map_or(u64::MAX, |next| next.time - moment[0].time);
        let width = (room / 4 / moment.len() as u64).clamp(1, widest);
        for step in moment {
            let start = step.time.max(free);
            free = start.saturating_add(width);
            spans.push((start, free));
        }
    }
    spans
}

fn event(task: u32, nanos: u64, mut fields: Value) -> Value {
    fields["pid"] = 1.into();
    fields["tid"] = thread(task).into();
    fields["ts"] = micros(nanos).into();
    fields
}

/// Perfetto takes thread 0 for the kernel's idle task.
fn thread(task: u32) -> u64 {
    u64::from(task) + 1
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1000.0
}
