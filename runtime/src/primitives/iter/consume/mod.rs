//! The consumer builder, and the parts that its type parameters name.
//!
//! Callers rarely write these types. They make each run one monomorphic loop, and they make an
//! option that does not apply a compile error.
//!
//! ```text
//! feed ──> engine ──> shape ──> callback
//!            │                     │
//!      item reporter       callback reporter
//! ```
//!
//! The engine decides what each item and failure means, and never waits. The sequential and
//! concurrent drivers do the waiting. A synchronous run is the sequential driver over parts that
//! are always ready, polled once.

mod builder;
pub mod callback;
mod concurrent;
mod engine;
mod entry;
pub mod feed;
mod methods;
pub mod mode;
mod policies;
pub mod reporter;
mod sequential;
pub mod shape;
mod stops;

pub use builder::Consumer;
pub use concurrent::ConcurrentRun;
pub use entry::{Results, SyncSource, sync};
pub(super) use methods::{async_consumers, consumer_method, sync_consumers};
