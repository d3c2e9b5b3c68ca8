//! monoio, on io_uring where the kernel has it.
//!
//! It has no `yield_now`: a task that wakes itself goes to the front of its queue. So it sits out
//! the rows that need other tasks to run during a yield.

use futures::stream::{FuturesUnordered, StreamExt};
use monoio::net::TcpStream;
use monoio::task::JoinHandle;
use monoio::{FusionDriver, RuntimeBuilder};

pub use monoio::io::{AsyncReadRent as AsyncReadExt, AsyncWriteRentExt as AsyncWriteExt};
pub use monoio::spawn;
pub use monoio::time::{sleep, timeout};
pub use std::convert::identity as joined;

pub fn run<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    let runtime = RuntimeBuilder::<FusionDriver>::new().enable_timer().build();
    runtime.unwrap().block_on(async { spawn(future).await })
}

pub fn detach(future: impl Future<Output = ()> + 'static) {
    spawn(future);
}

pub async fn join_within<T>(duration: std::time::Duration, mut handle: JoinHandle<T>) -> T {
    timeout(duration, &mut handle).await.unwrap()
}

/// Tasks whose outcomes are taken as they finish, each with its id.
#[derive(Default)]
pub struct Group(FuturesUnordered<JoinHandle<(u64, Result<u64, ()>)>>);

impl Group {
    pub fn spawn(&mut self, id: u64, task: impl Future<Output = Result<u64, ()>> + 'static) {
        self.0.push(spawn(async move { (id, task.await) }));
    }

    pub async fn next(&mut self) -> Option<(u64, u64)> {
        let (id, result) = self.0.next().await?;
        Some((id, result.unwrap()))
    }
}

pub use run as run_with_io;

pub fn socket(stream: std::net::TcpStream) -> TcpStream {
    TcpStream::from_std(stream).unwrap()
}

pub fn buffer((result, buffer): (std::io::Result<usize>, Vec<u8>)) -> Vec<u8> {
    result.unwrap();
    buffer
}
