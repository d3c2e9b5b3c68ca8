//! One module for each contender, giving what it has the names that the workloads use.
//!
//! A runtime has `run` (a fresh runtime, with the future as one of its tasks), `spawn`, `joined`
//! (unwraps what a handle resolves to), `detach`, `yield_now`, `sleep` and `timeout`. Primitives
//! have chaski's names. Wherever it can be, a name is a plain re-export, so that it costs nothing.

pub mod chaski;
pub mod compio;
mod libraries;
pub mod monoio;
pub mod smol;
pub mod tokio;

pub use libraries::{async_broadcast, futures, kanal, local_sync, tokio_util};
pub use tokio::{local_set as tokio_set, multi_thread as tokio_multi};

/// Wakes its own task and suspends once: the same on every runtime, unlike `yield_now`.
pub use ::smol::future::yield_now as suspend;

/// What receiving gives: some channels say that they are closed with `None`, others with `Err`.
pub trait Received<T> {
    fn value(self) -> Option<T>;
}

impl<T> Received<T> for Option<T> {
    fn value(self) -> Self {
        self
    }
}

impl<T, E> Received<T> for Result<T, E> {
    fn value(self) -> Option<T> {
        self.ok()
    }
}
