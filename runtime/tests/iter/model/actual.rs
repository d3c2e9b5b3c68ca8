//! Runs a plan on the real consumers.

use std::cell::{Cell, RefCell};
use std::slice::from_ref;
use std::time::Duration;

use chaski::cancel::CancellationToken;
use chaski::iter::{
    self, AsyncFallibleIterator, Attempted, Collected, Consumption, ConsumptionFailure,
    FallibleIterator,
};
use chaski::time::{Instant, sleep};

use super::plan::{Kind, Method, Plan, Waits};
use super::{Event, Observed};
use crate::fixtures::run;

/// Not `Clone`, and notes its drop.
struct Value<'w> {
    id: usize,
    world: &'w World<'w>,
}

impl Drop for Value<'_> {
    fn drop(&mut self) {
        self.world.dropped.borrow_mut().push(self.id);
    }
}

type Advanced<'w> = Result<Option<Result<Value<'w>, usize>>, usize>;
type Outcome<T> = Consumption<T, usize, usize, usize>;

/// The source, the callback and the reporter that a plan describes.
struct World<'w> {
    plan: &'w Plan,
    position: Cell<usize>,
    events: RefCell<Vec<Event>>,
    dropped: RefCell<Vec<usize>>,
}

async fn wait(nanoseconds: u64) {
    if nanoseconds > 0 {
        sleep(Duration::from_nanos(nanoseconds)).await;
    }
}

fn ids(values: &[Value<'_>]) -> Vec<usize> {
    values.iter().map(|value| value.id).collect()
}

impl<'w> World<'w> {
    fn note(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    fn read(&'w self) -> Advanced<'w> {
        let id = self.position.replace(self.position.get() + 1);
        assert!(id <= self.plan.steps.len(), "the source was advanced after its end");
        match self.plan.steps.get(id).map(|step| step.kind) {
            None => Ok(None),
            Some(Kind::SourceFailure) => Err(id),
            Some(Kind::BadItem) => Ok(Some(Err(id))),
            Some(Kind::Good | Kind::Refused) => {
                self.note(Event::Read(id));
                Ok(Some(Ok(Value { id, world: self })))
            }
        }
    }

    async fn read_async(&'w self) -> Advanced<'w> {
        wait(self.plan.steps.get(self.position.get()).map_or(0, |step| step.read)).await;
        self.read()
    }

    fn end_call(&self, input: &[Value<'_>]) -> Result<(), usize> {
        let refused = self.plan.steps[input[0].id].kind == Kind::Refused;
        self.note(if refused { Event::Failed(ids(input)) } else { Event::Delivered(ids(input)) });
        if refused { Err(input[0].id) } else { Ok(()) }
    }

    fn call(&self, input: &[Value<'_>]) -> Result<(), usize> {
        self.note(Event::Started(ids(input)));
        self.end_call(input)
    }

    async fn call_async(&self, input: &[Value<'_>]) -> Result<(), usize> {
        self.note(Event::Started(ids(input)));
        wait(self.plan.steps[input[0].id].call).await;
        self.end_call(input)
    }

    fn report(&self, error: &usize) {
        self.note(Event::Reported(*error));
    }

    async fn report_async(&self, error: &usize) {
        self.report(error);
        wait(self.plan.steps[*error].report).await;
    }

    /// Recasts a collection as a consumption, with its values as one delivery.
    fn collected(&self, collected: Collected<Value<'w>, usize, usize>) -> Outcome<Value<'w>> {
        let (Collected::Completed { values, failures, .. }
        | Collected::Stopped { values, failures, .. }) = &collected;
        self.note(Event::Delivered(ids(values)));
        failures.iter().for_each(|error| self.report(error));
        let progress = collected.progress();
        let failure = match collected.into_result() {
            Ok(_) => return Consumption::Completed(progress),
            Err(ConsumptionFailure::Source(error)) => ConsumptionFailure::Source(error),
            Err(ConsumptionFailure::Item(error)) => ConsumptionFailure::Item(error),
            Err(ConsumptionFailure::Callback(())) => panic!("collect has no callback"),
            Err(ConsumptionFailure::Cancelled) => ConsumptionFailure::Cancelled,
            Err(ConsumptionFailure::Deadline) => ConsumptionFailure::Deadline,
            Err(ConsumptionFailure::Limit(limit)) => ConsumptionFailure::Limit(limit),
        };
        Consumption::Stopped {
            progress,
            failure,
            pending: Vec::new(),
            attempted: Attempted::Nothing,
        }
    }

    /// The outcome, and what `shutdown` returned.
    async fn consume(&'w self, token: CancellationToken) -> (Outcome<Value<'w>>, Vec<Value<'w>>) {
        let plan = self.plan;
        let (items, calls) = (plan.item_policy, plan.callback_policy);

        macro_rules! limited {
            ($consumer:expr) => {{
                let mut consumer = $consumer;
                if let Some(max_items) = plan.max_items {
                    consumer = consumer.max_items(max_items);
                }
                if let Some(at) = plan.deadline_at {
                    consumer = consumer.deadline(Instant::now() + Duration::from_nanos(at));
                }
                if plan.cancel_at.is_some() { consumer.stop(token).run() } else { consumer.run() }
            }};
        }
        macro_rules! direct {
            ($source:expr $(, $wait:tt)?) => {{
                macro_rules! go {
                    ($consumer:expr) => { limited!($consumer.item_errors(items, |e| self.report(e)))$(.$wait)? };
                }
                match (plan.method, plan.takes) {
                    (Method::Each, false) => go!($source
                        .for_each(|v| self.call(from_ref(v)))
                        .callback_errors(calls, |v, _| self.report(&v.id))),
                    (Method::Each, true) => go!($source
                        .for_each_owned(|v| self.call(&[v]))
                        .callback_errors(calls, |e| self.report(e))),
                    (Method::Batch(size), false) => go!($source
                        .for_each_batch(size, |b| self.call(b))
                        .batch_errors(calls, |b, _| self.report(&b[0].id))),
                    (Method::Batch(size), true) => go!($source
                        .for_each_batch_owned(size, |b| self.call(&b))
                        .batch_errors(calls, |e| self.report(e))),
                    (Method::Collect { reporter: true }, _) => self.collected(go!($source.collect())),
                    _ => self.collected(limited!($source.collect().item_policy(items))$(.$wait)?),
                }
            }};
        }
        macro_rules! awaited {
            ($consumer:expr) => {
                limited!($consumer.item_errors_async(items, async |e| self.report_async(e).await))
            };
        }

        let source = iter::try_from_fn(async || self.read_async().await).results();
        let lend = async |value: &Value<'w>| self.call_async(from_ref(value)).await;
        let give = async |value: Value<'w>| self.call_async(&[value]).await;
        let report = async |error: &usize| self.report_async(error).await;
        let report_value = async |value: &Value<'w>, _: &usize| report(&value.id).await;
        let outcome = match (plan.waits, plan.method, plan.takes) {
            (_, Method::Concurrent(limit), takes) => {
                let mut run = if takes {
                    awaited!(
                        source
                            .for_each_concurrent_owned(limit, give)
                            .callback_errors_async(calls, report)
                    )
                } else {
                    awaited!(
                        source
                            .for_each_concurrent(limit, lend)
                            .callback_errors_async(calls, report_value)
                    )
                };
                return (run.outcome().await, run.shutdown().await);
            }
            (Waits::Nothing, ..) => direct!(iter::sync_try_from_fn(|| self.read()).results()),
            (Waits::Source, ..) | (_, Method::Collect { reporter: false }, _) => {
                direct!(source, await)
            }
            (_, Method::Collect { reporter: true }, _) => {
                self.collected(awaited!(source.collect()).await)
            }
            (_, Method::Each, false) => {
                awaited!(source.for_each_async(lend).callback_errors_async(calls, report_value))
                    .await
            }
            (_, Method::Each, true) => {
                awaited!(source.for_each_owned_async(give).callback_errors_async(calls, report))
                    .await
            }
            (_, Method::Batch(size), false) => {
                let consumer =
                    source.for_each_batch_async(size, async |b| self.call_async(b).await);
                awaited!(consumer.batch_errors_async(calls, async |b, _| report(&b[0].id).await))
                    .await
            }
            (_, Method::Batch(size), true) => {
                let consumer =
                    source.for_each_batch_owned_async(size, async |b| self.call_async(&b).await);
                awaited!(consumer.batch_errors_async(calls, report)).await
            }
        };
        (outcome, Vec::new())
    }
}

fn by_id(outcome: Outcome<Value<'_>>) -> Outcome<usize> {
    match outcome {
        Consumption::Completed(progress) => Consumption::Completed(progress),
        Consumption::Stopped { progress, failure, pending, attempted } => {
            let attempted = match attempted {
                Attempted::Nothing => Attempted::Nothing,
                Attempted::Retained(inputs) => Attempted::Retained(ids(&inputs)),
                Attempted::Consumed => Attempted::Consumed,
            };
            Consumption::Stopped { progress, failure, pending: ids(&pending), attempted }
        }
    }
}

/// Runs the plan, and requires every value read to have been dropped exactly once.
pub fn observe(plan: &Plan) -> Observed {
    let world = World {
        plan,
        position: Cell::new(0),
        events: RefCell::default(),
        dropped: RefCell::default(),
    };
    let observed = run(async {
        let (start, token) = (Instant::now(), CancellationToken::new());
        let canceller = async {
            if let Some(at) = plan.cancel_at {
                wait(at).await;
                token.cancel();
            }
            std::future::pending().await
        };
        let (outcome, returned) =
            chaski::race::race((canceller, world.consume(token.clone()))).await;
        Observed {
            outcome: by_id(outcome),
            returned_by_shutdown: ids(&returned),
            events: world.events.take(),
            nanoseconds: start.elapsed().as_nanos().try_into().unwrap(),
        }
    });

    let mut dropped = world.dropped.take();
    dropped.sort_unstable();
    let read = observed.events.iter().filter(|event| matches!(event, Event::Read(_)));
    assert!(read.cloned().eq(dropped.into_iter().map(Event::Read)));
    observed
}
