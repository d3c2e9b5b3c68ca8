//! A scripted source, a scripted callback and a log to watch them with.

use std::collections::VecDeque;

use chaski::cancel::CancellationToken;
use chaski::iter::{AsyncFallibleIterator, Attempted, Consumption, ConsumptionFailure, Progress};
use chaski::time::{Instant, sleep};

use crate::support::Manual;
pub use crate::support::{Log, ms, panic_message};

/// Runs a test on virtual time.
pub fn run<T>(test: impl Future<Output = T>) -> T {
    chaski::testing::run(async |_clock| test.await)
}

/// Waits `count` ms, and not at all for zero.
pub async fn pause(count: u64) {
    if count > 0 {
        sleep(ms(count)).await;
    }
}

pub fn in_ms(count: u64) -> Instant {
    Instant::now() + ms(count)
}

pub fn cancelled_after(count: u64) -> CancellationToken {
    let token = CancellationToken::new();
    let canceller = token.clone();
    drop(chaski::task::spawn(async move {
        pause(count).await;
        canceller.cancel();
    }));
    token
}

/// Polls `future` once, requires it to be pending, and drops it.
#[track_caller]
pub fn drop_while_pending(future: impl IntoFuture) {
    drop(Manual::waiting(future.into_future()));
}

impl Log {
    /// A value that notes `line` when it is dropped.
    pub fn on_drop(&self, line: &'static str) -> DropNote {
        DropNote(self.clone(), line)
    }

    /// Never finishes, and notes `line` when it is dropped after a poll.
    pub async fn hang<T>(&self, line: &'static str) -> T {
        let _note = self.on_drop(line);
        std::future::pending().await
    }
}

pub struct DropNote(Log, &'static str);

impl Drop for DropNote {
    fn drop(&mut self) {
        self.0.note(self.1);
    }
}

/// Yields a positive step as `Ok`, a negative one as `Err`, and fails to advance at a zero.
pub struct Script {
    steps: VecDeque<i32>,
    delay: u64,
    log: Log,
}

pub fn script(steps: &[i32]) -> Script {
    Script { steps: steps.iter().copied().collect(), delay: 0, log: Log::default() }
}

impl Script {
    /// Makes each step take `delay` ms. Exhaustion takes no time.
    pub fn taking(self, delay: u64) -> Self {
        Self { delay, ..self }
    }

    /// Notes "read" as each advancement starts.
    pub fn logged(self, log: &Log) -> Self {
        Self { log: log.clone(), ..self }
    }
}

impl AsyncFallibleIterator for Script {
    type Item = Result<i32, i32>;
    type Error = &'static str;

    async fn next(&mut self) -> Result<Option<Self::Item>, Self::Error> {
        self.log.note("read");
        if !self.steps.is_empty() {
            pause(self.delay).await;
        }
        match self.steps.pop_front() {
            None => Ok(None),
            Some(0) => Err("broken"),
            Some(step) => Ok(Some(if step > 0 { Ok(step) } else { Err(step) })),
        }
    }
}

/// Accepts even values, and fails with an odd one.
pub fn even(value: &i32) -> Result<(), i32> {
    if value % 2 == 0 { Ok(()) } else { Err(*value) }
}

/// [`even`], after as many ms as the value.
pub async fn slow_even(value: &i32) -> Result<(), i32> {
    pause(value.unsigned_abs().into()).await;
    even(value)
}

/// Seen, delivered, item failures, callback failures.
pub fn progress([seen, delivered, item_failures, callback_failures]: [usize; 4]) -> Progress {
    Progress { seen, delivered, item_failures, callback_failures }
}

pub fn completed<T, S, E, F>(counts: [usize; 4]) -> Consumption<T, S, E, F> {
    Consumption::Completed(progress(counts))
}

/// A stopped outcome. An empty `attempted` stands for `Attempted::Nothing`.
pub fn stopped<S, E, F>(
    counts: [usize; 4],
    failure: ConsumptionFailure<S, E, F>,
    pending: &[i32],
    attempted: &[i32],
) -> Consumption<i32, S, E, F> {
    let attempted = match attempted {
        [] => Attempted::Nothing,
        inputs => Attempted::Retained(inputs.to_vec()),
    };
    Consumption::Stopped {
        progress: progress(counts),
        failure,
        pending: pending.to_vec(),
        attempted,
    }
}

/// A stopped outcome whose callback had taken its input.
pub fn consumed<S, E, F>(
    counts: [usize; 4],
    failure: ConsumptionFailure<S, E, F>,
) -> Consumption<i32, S, E, F> {
    let (progress, attempted) = (progress(counts), Attempted::Consumed);
    Consumption::Stopped { progress, failure, pending: Vec::new(), attempted }
}
