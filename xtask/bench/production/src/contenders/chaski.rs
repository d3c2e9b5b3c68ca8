//! chaski, through its public API and on its default settings.

use std::time::Duration;

use chaski::cancel::{Run, Running};
use chaski::channel::Sender;
use chaski::task::{JoinHandle, TaskJoinError};

pub use chaski::cancel::CancellationToken;
pub use chaski::channel::{OneshotSender as Reply, channel, oneshot, unbounded_channel};
pub use chaski::join::join;
pub use chaski::race::race;
pub use chaski::sync::Mutex;
pub use chaski::task::{spawn, yield_now};
pub use chaski::time::{Instant, sleep, timeout, timeout_at};

pub fn run<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    chaski::Runtime::new().block_on(async { joined(spawn(future).await) })
}

pub fn joined<T>(result: Result<T, TaskJoinError>) -> T {
    result.unwrap()
}

pub fn detach(future: impl Future<Output = ()> + 'static) {
    spawn(future);
}

pub fn send_now(sender: &Sender<u64>, value: u64) {
    sender.try_send(value).unwrap();
}

pub fn run_until<F: Future>(token: &CancellationToken, operation: F) -> Running<'_, F> {
    token.run(operation)
}

impl<T> super::Received<T> for Run<T> {
    fn value(self) -> Option<T> {
        match self {
            Run::Completed(value) => Some(value),
            Run::Cancelled => None,
        }
    }
}
