//! Runs tasks on one thread, and carries wakes to them from anywhere.
//!
//! A waker is a [`TaskId`] packed in a word. On the runtime's own thread a wake links the task's
//! slot into the ready queue, with no atomics. From elsewhere it goes through the runtime's inbox.

pub(crate) mod budget;
mod children;
pub(crate) mod cleanup;
pub(crate) mod context;
mod events;
mod id;
pub(crate) mod inbox;
#[cfg(all(test, chaski_loom))]
mod models;
#[cfg(feature = "testing")]
pub(crate) mod observer;
mod pacer;
pub(crate) mod policy;
pub(crate) mod pool;
mod registry;
mod runtime;
mod scheduler;
#[cfg(not(feature = "testing"))]
mod site;
mod slots;
mod task;
pub(crate) mod unwind;
mod vigil;
mod wakeup;

pub(crate) use children::Children;
pub(crate) use id::TaskId;
#[cfg(feature = "testing")]
pub(crate) use inbox::CountedJob;
#[cfg(feature = "testing")]
pub(crate) use observer::{Epitaph, Hooks, Note, Site, WaitMark};
pub(crate) use registry::fire_elsewhere;
pub use runtime::{Runtime, Spawner, block_on};
#[cfg(feature = "testing")]
pub(crate) use scheduler::Ran;
pub(crate) use scheduler::Scheduler;
#[cfg(not(feature = "testing"))]
pub(crate) use site::{Epitaph, Hooks, Note, Site, WaitMark};
pub(crate) use task::SendTask;
pub use task::{JoinHandle, TaskJoinError};
pub(crate) use wakeup::Wakeup;
