//! From what a user writes to socket addresses.

use std::future::ready;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6, ToSocketAddrs};

use crate::iter::cooperative;
use crate::task::{JoinHandle, spawn_blocking};

/// A socket address, several, or a host name with a port: what the standard library's
/// `ToSocketAddrs` accepts, without blocking to look a name up.
pub trait ToAddresses {
    #[doc(hidden)]
    fn to_target(&self) -> Target;
}

/// Nobody outside can name it, which seals [`ToAddresses`].
#[derive(Debug)]
pub enum Target {
    Known(Vec<SocketAddr>),
    /// `host:port`.
    Named(String),
}

macro_rules! known_addresses {
    ($($address:ty),+) => {$(
        impl ToAddresses for $address {
            fn to_target(&self) -> Target {
                Target::Known(vec![SocketAddr::from(*self)])
            }
        }
    )+};
}

known_addresses!(SocketAddr, SocketAddrV4, SocketAddrV6);
known_addresses!((IpAddr, u16), (Ipv4Addr, u16), (Ipv6Addr, u16));

impl ToAddresses for [SocketAddr] {
    fn to_target(&self) -> Target {
        Target::Known(self.to_vec())
    }
}

impl ToAddresses for str {
    fn to_target(&self) -> Target {
        self.parse().map_or_else(|_| Target::Named(self.to_owned()), |at| Target::Known(vec![at]))
    }
}

impl ToAddresses for String {
    fn to_target(&self) -> Target {
        self.as_str().to_target()
    }
}

impl ToAddresses for (&str, u16) {
    fn to_target(&self) -> Target {
        let (host, port) = *self;
        match host.parse::<IpAddr>() {
            Ok(ip) => (ip, port).to_target(),
            Err(_) => Target::Named(format!("{host}:{port}")),
        }
    }
}

impl ToAddresses for (String, u16) {
    fn to_target(&self) -> Target {
        (self.0.as_str(), self.1).to_target()
    }
}

impl<T: ToAddresses + ?Sized> ToAddresses for &T {
    fn to_target(&self) -> Target {
        T::to_target(self)
    }
}

/// The addresses behind `address`. A host name is looked up on the blocking pool.
///
/// ```
/// let found = chaski::block_on(chaski::net::resolve("localhost:80")).unwrap();
/// assert!(found.iter().all(|address| address.ip().is_loopback()));
/// ```
///
/// # Cancel safety
///
/// A lookup changes nothing, so nobody waits for one that was dropped.
pub async fn resolve(address: impl ToAddresses) -> io::Result<Vec<SocketAddr>> {
    struct Withdraw<T>(JoinHandle<T>);

    impl<T> Drop for Withdraw<T> {
        fn drop(&mut self) {
            self.0.abort();
        }
    }

    let name = match address.to_target() {
        Target::Known(addresses) => return cooperative(ready(Ok(addresses))).await,
        Target::Named(name) => name,
    };
    let mut lookup = Withdraw(spawn_blocking(move || match name.to_socket_addrs() {
        Ok(addresses) => Ok(addresses.collect()),
        Err(error) => {
            Err(io::Error::new(error.kind(), format!("cannot resolve `{name}`: {error}")))
        }
    }));
    (&mut lookup.0).await.map_err(io::Error::other)?
}

/// Tries each address in turn, and returns the first success or the last error.
pub(super) async fn first_that_works<T>(
    address: impl ToAddresses,
    mut attempt: impl AsyncFnMut(SocketAddr) -> io::Result<T>,
) -> io::Result<T> {
    let mut last_error = None;
    for address in resolve(address).await? {
        match attempt(address).await {
            Ok(value) => return Ok(value),
            Err(error) => last_error = Some(error),
        }
    }
    Err(last_error.unwrap_or_else(|| {
        io::Error::new(io::ErrorKind::InvalidInput, "there is no address to use")
    }))
}
