//! Locks and signals.

pub use crate::primitives::sync::*;
