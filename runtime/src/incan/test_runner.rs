//! The `main` of an Incan test binary.
//!
//! `chaski test` starts the binary once for each test, with two arguments: the test's name, and the
//! command that runs it again. The harness takes its settings from the environment. A failure is
//! reported on stderr, in the program's own files and lines, and exits with status 1.

use std::process::ExitCode;
use std::{env, fmt, panic};

use super::lang;
use crate::testing::{Failure, Harness, Seeds, Summary, Verdict, VirtualClock};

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
        Self { name, check: Box::new(move |harness| harness.check_real_time(&test)) }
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
    if let Some((seed, rerun)) = failure.seed().zip(rerun) {
        eprintln!("replay: {rerun} --seed {seed}");
    }
    ExitCode::FAILURE
}
