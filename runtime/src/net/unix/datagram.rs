//! Datagrams between processes.

use std::io;
use std::os::unix::net::{self as std_net, SocketAddr};
use std::path::Path;

use super::retry_while_full;
use crate::net::WhenReady;
use crate::net::socket::{Socket, wraps_std_socket};
use crate::net::udp::datagram_methods;
use crate::reactor::Direction::{Read, Write};

/// A Unix domain datagram socket. Tasks can share one in an `Rc`.
pub struct UnixDatagram(Socket<std_net::UnixDatagram>);

wraps_std_socket!(UnixDatagram, std_net::UnixDatagram, SocketAddr, 0);

impl UnixDatagram {
    /// Binds to `path`, which must not exist. The socket's file outlives it.
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::from_std(std_net::UnixDatagram::bind(path)?)
    }

    /// A socket with no address, for sending.
    pub fn unbound() -> io::Result<Self> {
        Self::from_std(std_net::UnixDatagram::unbound()?)
    }

    /// Two sockets that are connected to each other.
    pub fn pair() -> io::Result<(Self, Self)> {
        let (one, other) = std_net::UnixDatagram::pair()?;
        Ok((Self::from_std(one)?, Self::from_std(other)?))
    }

    /// Takes over a socket, and makes it non-blocking.
    pub fn from_std(socket: std_net::UnixDatagram) -> io::Result<Self> {
        Socket::new(socket).map(Self)
    }

    /// Sets where [`send`](Self::send) goes, and takes datagrams only from there.
    pub fn connect(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.as_std().connect(path)
    }

    /// Sends one datagram to the socket at `path`, waiting while its queue is full.
    ///
    /// # Cancel safety
    ///
    /// A dropped future has sent nothing.
    pub async fn send_to(&self, bytes: &[u8], path: impl AsRef<Path>) -> io::Result<usize> {
        retry_while_full(|| self.as_std().send_to(bytes, &path)).await
    }

    datagram_methods!(SocketAddr);
}
