//! TCP, UDP and Unix sockets.
//!
//! Streams implement the [futures-io](crate::io) traits, so `futures::io` supplies `read_exact`,
//! `write_all`, `copy` and buffering.
//!
//! ```
//! use chaski::net::{TcpListener, TcpStream};
//! use futures::{AsyncReadExt, AsyncWriteExt};
//!
//! # chaski::block_on(async {
//! let listener = TcpListener::bind("127.0.0.1:0").await?;
//! let address = listener.local_addr()?;
//! chaski::task::spawn(async move {
//!     let (stream, _peer) = listener.accept().await?;
//!     let (reader, mut writer) = stream.split();
//!     futures::io::copy(reader, &mut writer).await
//! });
//!
//! let mut stream = TcpStream::connect(address).await?;
//! stream.write_all(b"echo").await?;
//! stream.close().await?;
//! let mut reply = String::new();
//! stream.read_to_string(&mut reply).await?;
//! assert_eq!(reply, "echo");
//! # std::io::Result::Ok(()) }).unwrap();
//! ```
//!
//! # Sockets and runtimes
//!
//! A socket stays on its thread, and works in whichever runtime polls it. It can be made outside
//! any runtime, but an operation there fails with an error that says so. To move one to another
//! thread, use `into_std` and `from_std`.
//!
//! ```compile_fail,E0277
//! fn hand_over(stream: chaski::net::TcpStream) {
//!     std::thread::spawn(move || drop(stream));
//! }
//! ```

mod accept;
mod address;
#[cfg(unix)]
mod pollable;
pub(crate) mod socket;
mod split;
mod stream;
mod tcp;
mod udp;
#[cfg(unix)]
mod unix;

pub use accept::{Accept, Incoming};
pub use address::{ToAddresses, resolve};
#[cfg(unix)]
pub use pollable::Pollable;
pub use socket::WhenReady;
pub use split::{ReadHalf, WriteHalf};
pub use tcp::{TcpListener, TcpStream};
pub use udp::UdpSocket;
#[cfg(unix)]
pub use unix::{UnixDatagram, UnixListener, UnixStream};
