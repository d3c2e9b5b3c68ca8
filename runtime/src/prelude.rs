//! The names that most programs need, as RFC 142's `std.async.prelude` lists them.
//!
//! ```
//! use chaski::prelude::*;
//!
//! chaski::block_on(async {
//!     let (sender, receiver) = channel(1);
//!     let (_, greeting) = join((sender.send("hello"), receiver.recv())).await;
//!     assert_eq!(greeting, Some("hello"));
//! });
//! ```

pub use std::time::Duration;

pub use crate::cancel::{CancellationToken, Run};
pub use crate::channel::{
    BroadcastReceiver, BroadcastRecvError, BroadcastSender, OneshotReceiver, OneshotSender,
    Receiver, RecvError, SendError, Sender, WatchReceiver, WatchSender, broadcast, channel,
    oneshot, unbounded_channel, watch,
};
pub use crate::iter::{
    AsyncFallibleIterator, AsyncIterable, AsyncIterator, Collected, Consumption, ErrorPolicy,
};
pub use crate::join::{JoinSlot, join};
pub use crate::race::race;
pub use crate::sync::{
    Barrier, Mutex, MutexGuard, Notify, RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore,
    SemaphoreAcquireError, SemaphorePermit,
};
pub use crate::task::{
    JoinHandle, TaskGroup, TaskJoinError, TaskOutcome, spawn, spawn_blocking, yield_now,
};
pub use crate::time::{
    TimeoutError, TimeoutJoinOutcome, deadline_after, interval, sleep, sleep_until, timeout,
    timeout_at, timeout_join,
};
