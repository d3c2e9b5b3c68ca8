//! chaski, through its public API and on its default settings.

use std::time::Duration;

use chaski::cancel::{Run, Running};
use chaski::channel::{BroadcastReceiver, BroadcastSender, Sender, WatchReceiver};
use chaski::task::{JoinHandle, TaskGroup, TaskJoinError, TaskOutcome};
use chaski::time::{TimeoutJoinOutcome, timeout_join};

pub use chaski::cancel::CancellationToken;
pub use chaski::channel::{OneshotSender as Reply, channel, oneshot, unbounded_channel, watch};
pub use chaski::fs;
pub use chaski::join::join;
pub use chaski::net::{TcpListener, TcpStream};
pub use chaski::race::race;
pub use chaski::sync::{Barrier, Mutex, Notify, RwLock, Semaphore};
pub use chaski::task::{spawn, spawn_blocking, yield_now};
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

pub fn broadcast(
    capacity: usize,
    receivers: u64,
) -> (BroadcastSender<u64>, Vec<BroadcastReceiver<u64>>) {
    let (sender, _) = chaski::channel::broadcast(capacity);
    let receivers = (0..receivers).map(|_| sender.subscribe()).collect();
    (sender, receivers)
}

pub async fn publish(sender: &BroadcastSender<u64>, value: u64) {
    sender.send(value).unwrap();
}

pub fn latest(receiver: &WatchReceiver<u64>) -> u64 {
    receiver.latest()
}

/// Each party gets a different index, so one of them gets 0.
pub fn leads(arrival: usize) -> bool {
    arrival == 0
}

pub async fn join_within<T>(duration: Duration, handle: JoinHandle<T>) -> T {
    match timeout_join(duration, handle).await {
        TimeoutJoinOutcome::Completed(value) => value,
        _ => panic!("the task did not complete"),
    }
}

#[derive(Default)]
pub struct Group(TaskGroup<u64, u64, ()>);

impl Group {
    pub fn spawn(&mut self, id: u64, task: impl Future<Output = Result<u64, ()>> + 'static) {
        self.0.spawn(id, task);
    }

    pub async fn next(&mut self) -> Option<(u64, u64)> {
        match self.0.next().await? {
            TaskOutcome::Succeeded(id, value) => Some((id, value)),
            _ => panic!("a member did not succeed"),
        }
    }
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

pub use run as run_with_io;

pub fn socket(stream: std::net::TcpStream) -> chaski::net::TcpStream {
    chaski::net::TcpStream::from_std(stream).unwrap()
}

pub fn file(file: std::fs::File) -> chaski::fs::File {
    chaski::fs::File::from_std(file)
}

pub use futures::{AsyncReadExt, AsyncWriteExt};
