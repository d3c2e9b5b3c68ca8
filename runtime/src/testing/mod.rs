//! Testing async code on a virtual clock.

mod clock;

use std::sync::Arc;

pub use clock::{Advance, VirtualClock};

use crate::clock::Clock;
use crate::executor::{Ran, Scheduler};

/// Runs `test` on a fresh runtime whose clock jumps to the next timer whenever every task waits.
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
/// If the test waits and nothing can ever wake it.
#[track_caller]
pub fn run<T>(test: impl AsyncFnOnce(VirtualClock) -> T) -> T {
    let clock = VirtualClock::new();
    let scheduler = Scheduler::new(Clock::Virtual(Arc::clone(&clock.time)));
    scheduler.block_on(async { test(clock.clone()).await }, |scheduler| {
        loop {
            scheduler.read_mail();
            match scheduler.run_next() {
                Some(Ran::Root) => return,
                Some(Ran::Task) => {}
                None => {
                    scheduler.poll_io();
                    assert!(
                        scheduler.has_ready() || clock.jump(scheduler),
                        "deadlock: every task waits, and no timer is left to wake one"
                    );
                }
            }
        }
    })
}
