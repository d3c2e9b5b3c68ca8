//! Testing async code: on a virtual clock, in other orders, and with cancellation at every point.
//!
//! | To | Use |
//! |---|---|
//! | skip the waiting | [`run`], or `#[chaski::test]` with a [`VirtualClock`] parameter |
//! | find a bug that depends on order | [`Harness::seeds`], [`Harness::exhaustive`] |
//! | find what a cancellation loses | [`Harness::sweep`] |
//! | see what happened | [`Harness::trace`], [`live_tasks`] |
//!
//! A test on virtual time never hangs on a wait. It fails with a report that names each task, what
//! it waits for, where, and who holds that. It also fails if a task panics and nothing awaits its
//! handle.
//!
//! ```
//! use std::{cell::Cell, rc::Rc};
//! use chaski::task::{spawn, yield_now};
//! use chaski::testing::{Harness, VirtualClock};
//!
//! async fn trusts_the_order(_: VirtualClock) {
//!     let ready = Rc::new(Cell::new(false));
//!     let flag = Rc::clone(&ready);
//!     spawn(async move { flag.set(true) });
//!     yield_now().await;
//!     assert!(ready.get());
//! }
//!
//! assert!(Harness::new().check(trusts_the_order).is_ok());
//! let failure = Harness::new().seeds(100).check(trusts_the_order).unwrap_err();
//! assert!(failure.report().contains("the test ran ahead of task 1"));
//! ```

mod clock;
mod cut;
mod harness;
mod outcome;
mod random;
mod report;
mod run;
mod search;
mod seed;
mod trace;

pub use clock::{Advance, Hold, VirtualClock};
pub use cut::Cut;
pub use harness::Harness;
#[doc(hidden)]
pub use outcome::conclude;
pub use outcome::{Failure, FailureKind, Summary, Verdict};
pub use random::{Random, random};
pub use report::{LiveTask, live_tasks};
pub use seed::{ParseSeedError, Seed, Seeds};

use crate::executor::observer::Observer;

/// Runs `test` once, on a fresh runtime whose clock jumps to the next timer whenever every task
/// waits. Ready tasks run first in, first out. [`Harness`] has other orders, and every setting.
///
/// ```
/// use std::time::Duration;
/// use chaski::time::{Instant, sleep};
///
/// chaski::testing::run(async |_clock| {
///     let (start, day) = (Instant::now(), Duration::from_secs(86_400));
///     sleep(day).await;
///     assert_eq!(start.elapsed(), day);
/// });
/// ```
///
/// # Panics
///
/// With a report, if the test cannot finish or a task panics unobserved. A panic of `test` itself
/// passes through.
#[track_caller]
pub fn run<T>(test: impl AsyncFnOnce(VirtualClock) -> T) -> T {
    match run::execute(&run::Settings::DEFAULT, run::Plan::default(), test).result {
        Ok(output) => output,
        Err(fault) => fault.raise(),
    }
}

/// Lets the running test pass even if tasks panic and nothing awaits their handles.
///
/// # Panics
///
/// If no test is running on this thread.
#[track_caller]
pub fn allow_task_panics() {
    in_test("`allow_task_panics`", |observer| observer.allows_panics.set(true));
}

#[track_caller]
fn in_test<R>(what: &str, visit: impl FnOnce(&Observer) -> R) -> R {
    let Some(result) = Observer::with(visit) else {
        panic!("{what} needs a running test: use it inside `#[chaski::test]` or `testing::run`")
    };
    result
}
