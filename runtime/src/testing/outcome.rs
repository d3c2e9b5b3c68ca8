//! How a test ends.

use std::fmt;

use super::Seed;

/// What a test may return: `()`, or a `Result` whose `Err` fails it.
pub trait Verdict {
    /// The error, as a report shows it.
    fn error(self) -> Option<String>;
}

impl Verdict for () {
    fn error(self) -> Option<String> {
        None
    }
}

impl<E: fmt::Debug> Verdict for Result<(), E> {
    fn error(self) -> Option<String> {
        self.err().map(|error| format!("{error:?}"))
    }
}

/// What a test that passed went through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub(super) runs: u64,
    pub(super) is_exhaustive: bool,
    pub(super) cuts: u32,
}

impl Summary {
    /// How many different runs passed. After an exhaustive search, that is every schedule.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// At how many points a sweep dropped its operation: two for each suspension.
    pub fn cuts(&self) -> u32 {
        self.cuts
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.runs, self.is_exhaustive) {
            (1, true) => f.write_str("passed its only schedule"),
            (1, false) => f.write_str("passed 1 run"),
            (runs, true) => write!(f, "passed all {runs} schedules"),
            (runs, false) => write!(f, "passed {runs} runs"),
        }?;
        if self.cuts > 0 { write!(f, ", with cuts at {} points", self.cuts) } else { Ok(()) }
    }
}

/// Why a test failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The test panicked.
    Panic,
    /// The test returned an `Err`.
    Error,
    /// A task panicked, and nothing awaited its handle.
    UnobservedPanic,
    /// Every task waits, and nothing can wake one.
    Deadlock,
    /// Tasks went on running, and never let the clock move.
    Spin,
    /// Timers went on firing, and the test did not finish.
    EndlessTime,
    /// A blocking job or a hold kept the clock still, and nothing happened.
    Stall,
    /// Tasks were alive at the end of a test that forbids it.
    Leftovers,
    /// One seed gave two different runs.
    Nondeterministic,
    /// An exhaustive search met its limit.
    TooManySchedules,
    /// The harness could not do as it was asked: a bad setting, say, or a trace it cannot write.
    Setup,
}

/// A failed test: a report, and the seed that replays it.
///
/// `Debug` prints the same text as `Display`, so `unwrap` shows it readably.
#[derive(Clone)]
pub struct Failure {
    pub(super) kind: FailureKind,
    pub(super) report: String,
    pub(super) advice: &'static str,
    pub(super) seed: Option<Seed>,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, report: impl Into<String>) -> Self {
        Self { kind, report: report.into(), advice: "", seed: None }
    }

    /// Why the test failed.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// What went wrong, where, and in what order. `Display` adds advice in terms of this API, and
    /// the command that replays it.
    pub fn report(&self) -> &str {
        &self.report
    }

    /// What to give [`Harness::seed`](super::Harness::seed) to see the failure again. A plain run
    /// needs none.
    pub fn seed(&self) -> Option<&Seed> {
        self.seed.as_ref()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)?;
        if !self.advice.is_empty() {
            write!(f, "\n\n{}", self.advice)?;
        }
        let Some(seed) = &self.seed else { return Ok(()) };
        write!(f, "\n\nTo replay: CHASKI_SEED={seed} cargo test")?;
        // The test runner names each thread after its test.
        match std::thread::current().name() {
            Some(test) if test != "main" => write!(f, " -- --exact {test}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

/// The last step of a `#[chaski::test]`.
#[track_caller]
pub fn conclude(outcome: Result<Summary, Failure>) {
    match outcome {
        Ok(summary) if summary.runs > 1 || summary.is_exhaustive => println!("{summary}"),
        Ok(_) => {}
        Err(failure) => panic!("{failure}"),
    }
}
