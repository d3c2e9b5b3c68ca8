//! Unix domain sockets. Binding makes a file, which stays until somebody removes it.

mod datagram;
mod listener;
mod stream;

pub use datagram::UnixDatagram;
pub use listener::UnixListener;
pub use stream::UnixStream;

use std::io;
use std::time::Duration;

/// Repeats `attempt` while the other side's queue is full. For a socket that is not connected to
/// that side, no event says when there is room.
async fn retry_while_full<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const PAUSE: Duration = Duration::from_millis(1);
    loop {
        match crate::iter::cooperative(async { attempt() }).await {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            result => return result,
        }
        crate::time::sleep(PAUSE).await;
    }
}
