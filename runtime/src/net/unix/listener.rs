//! Listening on a path.

use std::io;
use std::os::unix::net::{self as std_net, SocketAddr};
use std::path::Path;

use super::UnixStream;
use crate::executor::Site;
use crate::net::accept::{Acceptor, Take};
use crate::net::socket::wraps_std_socket;
use crate::net::{Accept, Incoming};

/// A socket that accepts connections on a path. The socket's file outlives it.
pub struct UnixListener(Acceptor<std_net::UnixListener>);

wraps_std_socket!(UnixListener, std_net::UnixListener, SocketAddr, 0.socket);

impl UnixListener {
    /// Listens on `path`, which must not exist.
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::from_std(std_net::UnixListener::bind(path)?)
    }

    /// Takes over a listening socket, and makes it non-blocking.
    pub fn from_std(listener: std_net::UnixListener) -> io::Result<Self> {
        Acceptor::new(listener).map(Self)
    }

    /// Waits for a connection. [`Accept`] says what happens when descriptors run out.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses no connection.
    #[track_caller]
    pub fn accept(&self) -> Accept<'_, UnixStream, SocketAddr> {
        self.0.accept()
    }

    /// The connections, as an async iterator.
    #[track_caller]
    pub fn incoming(&self) -> Incoming<'_, UnixStream, SocketAddr> {
        Incoming(self.accept())
    }
}

impl Take<(UnixStream, SocketAddr)> for std_net::UnixListener {
    fn take(&self, site: Site) -> io::Result<(UnixStream, SocketAddr)> {
        let (stream, peer) = self.accept()?;
        Ok((UnixStream::new(stream, site)?, peer))
    }
}
