//! UDP.

use std::io;
use std::net::SocketAddr;

use super::address::first_that_works;
use super::socket::{Socket, wraps_std_socket};
use super::{ToAddresses, WhenReady};
use crate::reactor::Direction::{Read, Write};

/// A UDP socket. Tasks can share one in an `Rc`.
///
/// ```
/// use chaski::net::UdpSocket;
///
/// # chaski::block_on(async {
/// let socket = UdpSocket::bind("127.0.0.1:0").await?;
/// socket.send_to(b"ping", socket.local_addr()?).await?;
/// let mut buffer = [0; 1500];
/// let (length, _sender) = socket.recv_from(&mut buffer).await?;
/// assert_eq!(&buffer[..length], b"ping");
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub struct UdpSocket(Socket<std::net::UdpSocket>);

wraps_std_socket!(UdpSocket, std::net::UdpSocket, SocketAddr, 0);

impl UdpSocket {
    /// Binds to the first of the addresses that is free. Port 0 picks a free port.
    ///
    /// # Cancel safety
    ///
    /// It waits only to look up a name, before anything is bound.
    pub async fn bind(address: impl ToAddresses) -> io::Result<Self> {
        first_that_works(address, async |at| Self::from_std(std::net::UdpSocket::bind(at)?)).await
    }

    /// Takes over a socket, and makes it non-blocking.
    pub fn from_std(socket: std::net::UdpSocket) -> io::Result<Self> {
        Socket::new(socket).map(Self)
    }

    /// Sets where [`send`](Self::send) goes, and takes datagrams only from there.
    ///
    /// # Cancel safety
    ///
    /// It waits only to look up a name, before anything changes.
    pub async fn connect(&self, address: impl ToAddresses) -> io::Result<()> {
        first_that_works(address, async |address| self.as_std().connect(address)).await
    }

    /// Sends one datagram to `target`. For a host name, [`resolve`](super::resolve) it once.
    ///
    /// # Cancel safety
    ///
    /// A dropped future has sent nothing.
    #[track_caller]
    pub fn send_to(
        &self,
        bytes: &[u8],
        target: SocketAddr,
    ) -> WhenReady<'_, impl FnMut() -> io::Result<usize>> {
        self.0.when_ready(Write, move || self.as_std().send_to(bytes, target))
    }

    /// Like [`recv_from`](Self::recv_from), but leaves the datagram queued.
    ///
    /// # Cancel safety
    ///
    /// It changes nothing.
    #[track_caller]
    pub fn peek_from(
        &self,
        buffer: &mut [u8],
    ) -> WhenReady<'_, impl FnMut() -> io::Result<(usize, SocketAddr)>> {
        self.0.when_ready(Read, || self.as_std().peek_from(buffer))
    }

    datagram_methods!(SocketAddr);
}

/// What UDP and Unix datagram sockets have in common.
macro_rules! datagram_methods {
    ($address:ty) => {
        /// The address that the socket is connected to.
        pub fn peer_addr(&self) -> io::Result<$address> {
            self.as_std().peer_addr()
        }

        /// Sends one datagram to the connected peer.
        ///
        /// # Cancel safety
        ///
        /// A dropped future has sent nothing.
        #[track_caller]
        pub fn send(&self, bytes: &[u8]) -> WhenReady<'_, impl FnMut() -> io::Result<usize>> {
            self.0.when_ready(Write, || self.as_std().send(bytes))
        }

        /// Receives one datagram, and returns its length. What does not fit in `buffer` is lost.
        ///
        /// # Cancel safety
        ///
        /// A dropped future has taken nothing.
        #[track_caller]
        pub fn recv(&self, buffer: &mut [u8]) -> WhenReady<'_, impl FnMut() -> io::Result<usize>> {
            self.0.when_ready(Read, || self.as_std().recv(buffer))
        }

        /// Like [`recv`](Self::recv), and also returns the sender's address.
        ///
        /// # Cancel safety
        ///
        /// A dropped future has taken nothing.
        #[track_caller]
        pub fn recv_from(
            &self,
            buffer: &mut [u8],
        ) -> WhenReady<'_, impl FnMut() -> io::Result<(usize, $address)>> {
            self.0.when_ready(Read, || self.as_std().recv_from(buffer))
        }
    };
}
pub(super) use datagram_methods;
