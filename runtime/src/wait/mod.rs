//! How primitives wait: one lock, one queue, and one future that drives both.
//!
//! A primitive keeps its state, with a [`WaitQueue`], in a [`Lock`]. Each way to wait on it is an
//! [`Operation`], and [`Wait`] turns that into a fair, cancel-safe future. No code of the user's
//! runs under that lock: no poll, drop, clone or foreign waker.

mod credit;
mod lock;
#[cfg(all(test, chaski_loom))]
mod models;
mod operation;
mod permits;
mod queue;
mod shared;
mod wakes;

pub(crate) use lock::Lock;
pub(crate) use operation::{Operation, Wait, Waiter};
pub(crate) use permits::{Claim, Permits, Take};
pub(crate) use queue::{Turn, WaitQueue};
pub(crate) use shared::Shared;
pub(crate) use wakes::Wakes;
