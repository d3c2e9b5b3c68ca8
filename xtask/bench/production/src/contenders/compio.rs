//! compio, on io_uring.

use compio::BufResult;
use compio::net::TcpStream;
use compio::runtime::{JoinError, Runtime};

pub use super::suspend as yield_now;
pub use compio::io::{AsyncRead as AsyncReadExt, AsyncWriteExt};
pub use compio::runtime::{spawn, spawn_blocking};
pub use compio::time::{sleep, timeout};

pub fn run<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    Runtime::new().unwrap().block_on(async { joined(spawn(future).await) })
}

pub fn joined<T>(result: Result<T, JoinError>) -> T {
    result.unwrap()
}

pub fn detach(future: impl Future<Output = ()> + 'static) {
    spawn(future).detach();
}

pub use run as run_with_io;

pub fn socket(stream: std::net::TcpStream) -> TcpStream {
    TcpStream::from_std(stream).unwrap()
}

pub fn buffer(BufResult(result, buffer): BufResult<impl Sized, Vec<u8>>) -> Vec<u8> {
    result.unwrap();
    buffer
}
