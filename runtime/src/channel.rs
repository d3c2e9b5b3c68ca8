//! Channels: bounded and unbounded queues, one value, the latest value, and a broadcast.

pub use crate::primitives::channel::*;
