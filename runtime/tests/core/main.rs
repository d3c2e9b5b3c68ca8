//! The executor, timers, basic primitives, the blocking pool and structured concurrency.

#[path = "../support/mod.rs"]
mod support;

mod blocking_pool;
mod bounds;
mod channel_oneshot;
mod channel_queue;
mod executor_budget;
mod executor_shutdown;
mod executor_tasks;
mod executor_threads;
mod heap_use;
mod mutex;
#[cfg(all(unix, feature = "net"))]
mod soak;
mod structured_cleanup;
mod structured_helpers;
mod structured_scope;
mod time_real;
mod time_virtual;
#[cfg(feature = "tracing")]
mod tracing_events;
