//! smol on a `LocalExecutor`.

use std::time::Duration;

use smol::future::FutureExt;
use smol::{Async, LocalExecutor, Task, Timer};

pub use smol::channel::bounded as channel;
pub use smol::fs;
pub use smol::future::yield_now;
pub use smol::lock::{Barrier, Mutex, RwLock};
pub use smol::net::{TcpListener, TcpStream};
pub use smol::unblock as spawn_blocking;
pub use std::convert::identity as joined;

thread_local! {
    static EXECUTOR: std::cell::RefCell<LocalExecutor<'static>> = Default::default();
}

pub fn run<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    let output = EXECUTOR.with_borrow(|executor| smol::block_on(executor.run(spawn(future))));
    drop(EXECUTOR.take());
    output
}

pub fn spawn<T: 'static>(future: impl Future<Output = T> + 'static) -> Task<T> {
    EXECUTOR.with_borrow(|executor| executor.spawn(future))
}

pub fn detach(future: impl Future<Output = ()> + 'static) {
    spawn(future).detach();
}

pub fn sleep(duration: Duration) -> Timer {
    Timer::after(duration)
}

pub fn timeout<T>(
    duration: Duration,
    future: impl Future<Output = T>,
) -> impl Future<Output = Result<T, ()>> {
    async { Ok(future.await) }.or(async move {
        sleep(duration).await;
        Err(())
    })
}

pub fn leads(arrival: smol::lock::BarrierWaitResult) -> bool {
    arrival.is_leader()
}

pub use run as run_with_io;

pub fn socket(stream: std::net::TcpStream) -> Async<std::net::TcpStream> {
    Async::new(stream).unwrap()
}

pub fn file(file: std::fs::File) -> smol::fs::File {
    file.into()
}

pub use smol::io::{AsyncReadExt, AsyncWriteExt};
