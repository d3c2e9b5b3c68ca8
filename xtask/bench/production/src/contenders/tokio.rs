//! tokio on its `LocalRuntime`, and in two other arrangements.

use std::time::Duration;

use tokio::runtime::Builder;
use tokio::sync::{broadcast, mpsc, watch};
use tokio::task::{JoinError, JoinHandle};

pub use tokio::fs;
pub use tokio::net::{TcpListener, TcpStream};
pub use tokio::sync::mpsc::{channel, unbounded_channel};
pub use tokio::sync::oneshot::{Sender as Reply, channel as oneshot};
pub use tokio::sync::watch::channel as watch;
pub use tokio::sync::{Barrier, Mutex, Notify, RwLock, Semaphore};
pub use tokio::task::{spawn_blocking, spawn_local as spawn, yield_now};
pub use tokio::time::{Instant, sleep, timeout, timeout_at};

pub fn run<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    run_on(Builder::new_current_thread().enable_time(), future)
}

/// Rows with no sockets use `run`, which spares tokio its polling for I/O.
pub fn run_with_io<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    run_on(Builder::new_current_thread().enable_all(), future)
}

fn run_on<T: 'static>(builder: &mut Builder, future: impl Future<Output = T> + 'static) -> T {
    builder.build_local(Default::default()).unwrap().block_on(async { joined(spawn(future).await) })
}

pub fn joined<T>(result: Result<T, JoinError>) -> T {
    result.unwrap()
}

pub fn detach(future: impl Future<Output = ()> + 'static) {
    spawn(future);
}

pub fn send_now(sender: &mpsc::UnboundedSender<u64>, value: u64) {
    sender.send(value).unwrap();
}

pub fn broadcast(
    capacity: usize,
    receivers: u64,
) -> (broadcast::Sender<u64>, Vec<broadcast::Receiver<u64>>) {
    let sender = broadcast::Sender::new(capacity);
    let receivers = (0..receivers).map(|_| sender.subscribe()).collect();
    (sender, receivers)
}

pub async fn publish(sender: &broadcast::Sender<u64>, value: u64) {
    sender.send(value).unwrap();
}

pub fn leads(arrival: tokio::sync::BarrierWaitResult) -> bool {
    arrival.is_leader()
}

pub fn latest(receiver: &watch::Receiver<u64>) -> u64 {
    *receiver.borrow()
}

pub async fn join<F: Future>(
    (first, second, third): (F, F, F),
) -> (F::Output, F::Output, F::Output) {
    tokio::join!(biased; first, second, third)
}

pub async fn race<T>((first, second): (impl Future<Output = T>, impl Future<Output = T>)) -> T {
    tokio::select! { biased; value = first => value, value = second => value }
}

pub async fn join_within<T>(duration: Duration, mut handle: JoinHandle<T>) -> T {
    joined(timeout(duration, &mut handle).await.unwrap())
}

/// Tasks whose outcomes are taken as they finish, each with its id.
#[derive(Default)]
pub struct Group(tokio::task::JoinSet<(u64, Result<u64, ()>)>);

impl Group {
    pub fn spawn(&mut self, id: u64, task: impl Future<Output = Result<u64, ()>> + 'static) {
        self.0.spawn_local(async move { (id, task.await) });
    }

    pub async fn next(&mut self) -> Option<(u64, u64)> {
        let (id, result) = self.0.join_next().await?.unwrap();
        Some((id, result.unwrap()))
    }
}

pub fn socket(stream: std::net::TcpStream) -> TcpStream {
    TcpStream::from_std(stream).unwrap()
}

pub fn file(file: std::fs::File) -> tokio::fs::File {
    file.into()
}

pub use tokio::io::{AsyncReadExt, AsyncWriteExt};

pub mod local_set {
    pub use super::*;

    pub fn run<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
        let runtime = Builder::new_current_thread().enable_time().build().unwrap();
        tokio::task::LocalSet::new().block_on(&runtime, async { joined(spawn(future).await) })
    }
}

pub mod multi_thread {
    pub use super::*;
    pub use tokio::spawn;

    pub fn run<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> T {
        tokio::runtime::Runtime::new().unwrap().block_on(async { joined(spawn(future).await) })
    }

    pub fn detach(future: impl Future<Output = ()> + Send + 'static) {
        spawn(future);
    }
}
