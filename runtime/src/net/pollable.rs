//! Any other descriptor that the reactor can watch.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_io::{AsyncRead, AsyncWrite};

use super::WhenReady;
use super::stream::{Stream, read_methods, write_methods};
use crate::executor::Site;
use crate::reactor::Direction;

/// Makes a pipe, terminal, child's output, eventfd or other pollable descriptor async.
///
/// It is an `AsyncRead` if `T` is a `Read`, and an `AsyncWrite` if `T` is a `Write`. `T` must keep
/// the same descriptor for as long as it is wrapped.
///
/// ```
/// use std::process::{Command, Stdio};
/// use futures::AsyncReadExt;
///
/// # chaski::block_on(async {
/// let mut child = Command::new("echo").arg("piped").stdout(Stdio::piped()).spawn()?;
/// let mut output = String::new();
/// chaski::net::Pollable::new(child.stdout.take().unwrap())?.read_to_string(&mut output).await?;
/// assert_eq!(output, "piped\n");
/// # child.wait() }).unwrap();
/// ```
///
/// # Cancel safety
///
/// The same as a [`TcpStream`](super::TcpStream)'s.
pub struct Pollable<T>(Stream<T>);

impl<T: AsFd> Pollable<T> {
    /// Wraps `source` and makes it non-blocking, as its duplicates then are too.
    ///
    /// Linux refuses regular files, which are always "ready": use `chaski::fs` for those.
    #[track_caller]
    pub fn new(source: T) -> io::Result<Self> {
        Stream::new(source, Site::caller()).map(Self)
    }
}

impl<T> Pollable<T> {
    /// The wrapped value.
    pub fn get_ref(&self) -> &T {
        &self.0.socket.inner
    }

    /// Takes the value out of the runtime. It stays non-blocking.
    pub fn into_inner(self) -> T {
        self.0.socket.into_inner()
    }

    /// Calls `read` whenever the descriptor may be readable, until it does not fail with
    /// `WouldBlock`. It may fail so only if the descriptor itself did.
    ///
    /// # Cancel safety
    ///
    /// A dropped future has made only calls that would block.
    #[track_caller]
    pub fn read_with<R>(
        &self,
        mut read: impl FnMut(&T) -> io::Result<R>,
    ) -> WhenReady<'_, impl FnMut() -> io::Result<R>> {
        self.0.socket.when_ready(Direction::Read, move || read(self.get_ref()))
    }

    /// [`read_with`](Self::read_with), for writing.
    ///
    /// # Cancel safety
    ///
    /// A dropped future has made only calls that would block.
    #[track_caller]
    pub fn write_with<R>(
        &self,
        mut write: impl FnMut(&T) -> io::Result<R>,
    ) -> WhenReady<'_, impl FnMut() -> io::Result<R>> {
        self.0.socket.when_ready(Direction::Write, move || write(self.get_ref()))
    }
}

// `T` is never pinned.
impl<T> Unpin for Pollable<T> {}

impl<T: Read> AsyncRead for Pollable<T> {
    read_methods!(Read::read);
}

impl<T: Write> AsyncWrite for Pollable<T> {
    write_methods!(Write::write);

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let stream = &mut self.get_mut().0;
        // With nothing to flush, it must not wait for room.
        match stream.socket.inner.flush() {
            Ok(()) => crate::io::poll_nothing(cx),
            Err(error) if is_final(&error) => Poll::Ready(Err(error)),
            Err(_) => stream.poll_io(Direction::Write, cx, T::flush),
        }
    }

    /// Only flushes. The descriptor closes when it is dropped.
    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

fn is_final(error: &io::Error) -> bool {
    !matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

impl<T: std::fmt::Debug> std::fmt::Debug for Pollable<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pollable").field(self.get_ref()).finish()
    }
}
