//! Listening for TCP connections.

use std::io;
use std::net::SocketAddr;

use socket2::{Domain, Type};

use super::TcpStream;
use crate::executor::Site;
use crate::net::accept::{Acceptor, Take};
use crate::net::address::first_that_works;
use crate::net::socket::wraps_std_socket;
use crate::net::{Accept, Incoming, ToAddresses};
use crate::sys::net as sys;

/// As long a queue of connections as the system allows: it lowers this to its own limit.
const BACKLOG: i32 = i32::MAX;

/// A socket that accepts TCP connections.
///
/// ```no_run
/// use chaski::iter::AsyncFallibleIterator;
/// use futures::AsyncWriteExt;
///
/// # chaski::block_on(async {
/// let listener = chaski::net::TcpListener::bind("127.0.0.1:7000").await?;
/// let mut incoming = listener.incoming();
/// while let Some(mut stream) = incoming.advance().await? {
///     chaski::task::spawn(async move { stream.write_all(b"hello\n").await });
/// }
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub struct TcpListener(Acceptor<std::net::TcpListener>);

wraps_std_socket!(TcpListener, std::net::TcpListener, SocketAddr, 0.socket);

impl TcpListener {
    /// Listens on the first of the addresses that can be bound. Port 0 picks a free port.
    ///
    /// # Cancel safety
    ///
    /// It waits only to look up a name, before anything is bound.
    pub async fn bind(address: impl ToAddresses) -> io::Result<Self> {
        first_that_works(address, async |address| Self::listen(address, false)).await
    }

    /// Like [`bind`](Self::bind), with `SO_REUSEPORT`: one runtime a core can each listen on the
    /// same port, and Linux spreads the connections among them. Windows does not support it.
    ///
    /// # Cancel safety
    ///
    /// It waits only to look up a name, before anything is bound.
    pub async fn bind_shared(address: impl ToAddresses) -> io::Result<Self> {
        first_that_works(address, async |address| Self::listen(address, true)).await
    }

    fn listen(address: SocketAddr, shared: bool) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        sys::prepare_listener(&socket, shared)?;
        socket.bind(&address.into())?;
        socket.listen(BACKLOG)?;
        Self::from_std(socket.into())
    }

    /// Takes over a listening socket, and makes it non-blocking.
    pub fn from_std(listener: std::net::TcpListener) -> io::Result<Self> {
        Acceptor::new(listener).map(Self)
    }

    /// Waits for a connection. [`Accept`] says what happens when descriptors run out.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses no connection.
    #[track_caller]
    pub fn accept(&self) -> Accept<'_, TcpStream, SocketAddr> {
        self.0.accept()
    }

    /// The connections, as an async iterator.
    #[track_caller]
    pub fn incoming(&self) -> Incoming<'_, TcpStream, SocketAddr> {
        Incoming(self.accept())
    }
}

impl Take<(TcpStream, SocketAddr)> for std::net::TcpListener {
    fn take(&self, site: Site) -> io::Result<(TcpStream, SocketAddr)> {
        let (stream, peer) = self.accept()?;
        Ok((TcpStream::new(stream, site)?, peer))
    }
}
