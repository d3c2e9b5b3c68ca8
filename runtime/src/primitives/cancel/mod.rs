//! Asking work to stop, down a tree of linked tokens.

mod run;
mod token;
mod tree;

pub use run::{Run, Running};
pub use token::{CancellationToken, Cancelled};
