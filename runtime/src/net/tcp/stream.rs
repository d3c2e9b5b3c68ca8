//! One TCP connection.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use crate::executor::Site;
use crate::net::address::first_that_works;
use crate::net::stream::{Stream, connected_stream};
use crate::net::{ToAddresses, WhenReady};
use crate::reactor::Direction;
use crate::sys::net as sys;

/// A TCP connection. The [module](crate::net) has an example.
///
/// It starts with `TCP_NODELAY` on, however it was made. Otherwise a second small write can wait
/// 40 ms for an acknowledgement.
///
/// # Cancel safety
///
/// A read or write that returned `Pending` has moved no bytes. Helpers that loop, such as
/// `read_exact` and `write_all`, may have moved some when they are dropped.
pub struct TcpStream(Stream<std::net::TcpStream>);

connected_stream!(TcpStream, std::net::TcpStream, SocketAddr);

impl TcpStream {
    /// Connects to the first of the addresses that accepts, or returns the last error.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future closes the socket.
    #[track_caller]
    pub fn connect(address: impl ToAddresses) -> impl Future<Output = io::Result<Self>> {
        let site = Site::caller();
        first_that_works(address, async move |address| {
            let mut stream = Self::new(mio::net::TcpStream::connect(address)?.into(), site)?;
            stream.0.socket.registration.await_event(Direction::Write);
            poll_fn(|cx| stream.0.poll_io(Direction::Write, cx, finish_connecting)).await?;
            #[cfg(feature = "testing")]
            stream.0.socket.registration.track(&stream.0.socket.inner);
            Ok(stream)
        })
    }

    /// Takes over a connected socket, and makes it non-blocking.
    #[track_caller]
    pub fn from_std(stream: std::net::TcpStream) -> io::Result<Self> {
        Self::new(stream, Site::caller())
    }

    pub(super) fn new(stream: std::net::TcpStream, site: Site) -> io::Result<Self> {
        // Some systems refuse options on a connection that has failed, which its first use reports.
        _ = stream.set_nodelay(true);
        let mut stream = Stream::new(stream, site)?;
        stream.short_reads_drain = sys::SHORT_READS_DRAIN;
        #[cfg(feature = "testing")]
        stream.socket.registration.track(&stream.socket.inner);
        Ok(Self(stream))
    }

    /// Sets `TCP_NODELAY`. With it off, the system delays small writes in order to join them.
    pub fn set_nodelay(&self, nodelay: bool) -> io::Result<()> {
        self.as_std().set_nodelay(nodelay)
    }

    /// Waits for bytes, and copies them without taking them.
    ///
    /// # Cancel safety
    ///
    /// It changes nothing.
    #[track_caller]
    pub fn peek(&self, buffer: &mut [u8]) -> WhenReady<'_, impl FnMut() -> io::Result<usize>> {
        self.0.socket.when_ready(Direction::Read, || self.as_std().peek(buffer))
    }
}

/// An event may be spurious, so only an error or a peer shows that connecting has ended.
fn finish_connecting(stream: &mut std::net::TcpStream) -> io::Result<()> {
    if let Some(error) = stream.take_error()? {
        return Err(error);
    }
    match stream.peer_addr() {
        Err(error) if error.kind() == ErrorKind::NotConnected => Err(ErrorKind::WouldBlock.into()),
        result => result.map(drop),
    }
}
