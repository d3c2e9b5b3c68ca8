//! Channels: bounded and unbounded queues, and a channel for one value.

pub use crate::primitives::channel::*;
