//! The monotonic clock, sleeps, timeouts and intervals.

mod timeout_join;

use std::time::Duration;

pub use timeout_join::{TimeoutJoin, TimeoutJoinOutcome, timeout_join};

pub use crate::primitives::time::*;

/// The instant `duration` from now: one budget that several [`timeout_at`] calls can share.
///
/// ```
/// use std::{future::pending, time::Duration};
/// use chaski::time::{deadline_after, timeout_at};
///
/// chaski::block_on(async {
///     let deadline = deadline_after(Duration::from_millis(1));
///     assert!(timeout_at(deadline, pending::<()>()).await.is_err());
///     assert!(timeout_at(deadline, async { "no time is left for this" }).await.is_err());
/// });
/// ```
#[inline]
pub fn deadline_after(duration: Duration) -> Instant {
    Instant::now() + duration
}
