//! The monotonic clock, and timers.
//!
//! No timer completes early, and any [`Duration`](std::time::Duration) is accepted. Timers are
//! cold: until its first poll a timer touches nothing, and a relative one has not started counting.

mod instant;
mod interval;
mod sleep;
mod timeout;

pub use instant::Instant;
pub use interval::{Interval, MissedTick, Tick, interval};
pub use sleep::{Sleep, sleep, sleep_until};
pub use timeout::{Timeout, TimeoutError, timeout, timeout_at};
