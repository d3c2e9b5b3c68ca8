//! Asking work to stop, down a tree of linked tokens.

pub use crate::primitives::cancel::*;
