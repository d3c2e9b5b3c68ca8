//! The `main` of an Incan test binary.
//!
//! `chaski test` starts the binary once for each test, with two arguments: the test's name, and the
//! command that runs it again. The harness takes its settings from the environment. A failure is
//! reported on stderr, in the program's own files and lines, and exits with status 1.

use std::process::ExitCode;
use std::time::Duration;
use std::{env, fmt, panic};

use super::lang;
use crate::testing::{Failure, FailureKind, Harness, Seeds, Summary, Verdict, VirtualClock};

/// One `test_*` function.
pub struct Test {
    name: &'static str,
    check: Box<dyn Fn(Harness) -> Result<Summary, Failure>>,
}

impl Test {
    /// A test that is not async. It has no order to vary, so it runs once.
    pub fn plain<V: Verdict>(name: &'static str, test: impl Fn() -> V + 'static) -> Self {
        Self { name, check: Box::new(move |_| harness().check_real_time(async || test())) }
    }

    /// An async test on the real clock.
    pub fn real_time<V: Verdict>(name: &'static str, test: impl AsyncFn() -> V + 'static) -> Self {
        // An Incan program has no thread of its own that could wake it later.
        let check =
            move |harness: Harness| harness.stall_limit(Duration::ZERO).check_real_time(&test);
        Self { name, check: Box::new(check) }
    }

    /// An async test on a virtual clock.
    pub fn virtual_time<V: Verdict>(
        name: &'static str,
        test: impl AsyncFn(VirtualClock) -> V + 'static,
    ) -> Self {
        Self { name, check: Box::new(move |harness| harness.check(&test)) }
    }
}

impl fmt::Debug for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Test").field("name", &self.name).finish_non_exhaustive()
    }
}

fn harness() -> Harness {
    Harness::new().places(lang::translate)
}

fn advice(kind: FailureKind) -> Option<&'static str> {
    Some(match kind {
        FailureKind::UnobservedPanic => "await the task's handle if the panic is expected",
        FailureKind::Spin => "wait instead of yielding in a loop, or raise CHASKI_SPIN_LIMIT",
        FailureKind::EndlessTime => "if the test needs that long, raise CHASKI_JUMP_LIMIT",
        FailureKind::Stall => {
            "if a job waits for virtual time, call `virtual_clock.ignore_blocking_jobs()`; \
             if it is slow, set CHASKI_STALL_LIMIT to more seconds"
        }
        _ => return None,
    })
}

/// Runs the test that the process's first argument names.
pub fn main(tests: &[Test]) -> ExitCode {
    let mut arguments = env::args().skip(1);
    let (name, rerun) = (arguments.next().unwrap_or_default(), arguments.next());
    let Some(test) = tests.iter().find(|test| test.name == name) else {
        eprintln!("no test is named `{name}`");
        return ExitCode::from(2);
    };
    let harness = match env::var("CHASKI_SEEDS").map(|seeds| seeds.parse::<Seeds>()) {
        Ok(Ok(seeds)) => harness().seeds(seeds),
        Ok(Err(error)) => {
            eprintln!("CHASKI_SEEDS: {error}");
            return ExitCode::FAILURE;
        }
        Err(_) => harness(),
    };
    // A panic that matters is in the harness's report, with its place in the Incan program.
    panic::set_hook(Box::new(|_| {}));
    let Err(failure) = (test.check)(harness) else { return ExitCode::SUCCESS };
    eprintln!("{}", failure.report().trim_end());
    if let Some(advice) = advice(failure.kind()) {
        eprintln!("help: {advice}");
    }
    if let Some((seed, rerun)) = failure.seed().zip(rerun) {
        eprintln!("replay: {rerun} --seed {seed}");
    }
    ExitCode::FAILURE
}
