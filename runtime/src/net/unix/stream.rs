//! One connection between processes.

use std::io;
use std::os::unix::net::{self as std_net, SocketAddr};
use std::path::Path;

use super::retry_while_full;
use crate::executor::Site;
use crate::net::stream::{Stream, connected_stream};

/// A connection on a Unix domain socket.
///
/// # Cancel safety
///
/// The same as a [`TcpStream`](crate::net::TcpStream)'s.
pub struct UnixStream(Stream<std_net::UnixStream>);

connected_stream!(UnixStream, std_net::UnixStream, SocketAddr);

impl UnixStream {
    /// Connects to the listener at `path`, waiting while its queue is full.
    ///
    /// # Cancel safety
    ///
    /// A dropped future has not connected.
    #[track_caller]
    pub fn connect(path: impl AsRef<Path>) -> impl Future<Output = io::Result<Self>> {
        let site = Site::caller();
        retry_while_full(move || Self::new(mio::net::UnixStream::connect(&path)?.into(), site))
    }

    /// Two streams that are connected to each other.
    #[track_caller]
    pub fn pair() -> io::Result<(Self, Self)> {
        let (one, other) = std_net::UnixStream::pair()?;
        Ok((Self::from_std(one)?, Self::from_std(other)?))
    }

    /// Takes over a connected socket, and makes it non-blocking.
    #[track_caller]
    pub fn from_std(stream: std_net::UnixStream) -> io::Result<Self> {
        Self::new(stream, Site::caller())
    }

    pub(super) fn new(stream: std_net::UnixStream, site: Site) -> io::Result<Self> {
        Stream::new(stream, site).map(Self)
    }
}
