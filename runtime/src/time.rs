//! The monotonic clock, sleeps and timeouts.

pub use crate::primitives::time::*;
