//! The futures-io traits for any byte stream that the reactor can watch.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::task::{Context, Poll};

use super::socket::Socket;
use crate::executor::Site;
use crate::reactor::Direction;
use crate::sys::net::AsSocket;
use crate::wait::Waiter;

/// The traits have no future to keep a waiter in, so the stream keeps one for each direction. They
/// need no cancelling: their queues go with the socket.
pub(super) struct Stream<S> {
    pub(super) socket: Socket<S>,
    reader: Waiter,
    writer: Waiter,
    /// Set only where it is certain. A Unix socket's read, for one, stops at passed descriptors.
    pub(super) short_reads_drain: bool,
}

impl<S: AsSocket> Stream<S> {
    /// `site` is where reports say that a read or write waits.
    pub(super) fn new(inner: S, site: Site) -> io::Result<Self> {
        let (reader, writer) = (Waiter::at(site), Waiter::at(site));
        Ok(Self { socket: Socket::new(inner)?, reader, writer, short_reads_drain: false })
    }
}

impl<S> Stream<S> {
    #[inline]
    pub(super) fn poll_io<T>(
        &mut self,
        direction: Direction,
        cx: &mut Context<'_>,
        mut attempt: impl FnMut(&mut S) -> io::Result<T>,
    ) -> Poll<io::Result<T>> {
        let waiter = match direction {
            Direction::Read => &mut self.reader,
            Direction::Write => &mut self.writer,
        };
        let Socket { registration, inner } = &mut self.socket;
        registration.poll_io(direction, waiter, cx, || attempt(inner))
    }

    /// Moves up to `length` bytes. Moving none never waits, and says nothing about readiness.
    #[inline]
    fn poll_transfer(
        &mut self,
        direction: Direction,
        length: usize,
        cx: &mut Context<'_>,
        attempt: impl FnMut(&mut S) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        if length == 0 {
            return crate::io::poll_nothing(cx);
        }
        let result = self.poll_io(direction, cx, attempt);
        #[cfg(feature = "testing")]
        self.socket
            .registration
            .count(direction, if let Poll::Ready(Ok(n)) = result { n } else { 0 });
        result
    }
}

impl<S: Read> Stream<S> {
    #[inline]
    pub(super) fn poll_read(
        &mut self,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
        read: impl Fn(&mut S, &mut [u8]) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        let room = buffer.len();
        let result = self.poll_transfer(Direction::Read, room, cx, |stream| read(stream, buffer));
        if self.short_reads_drain && matches!(result, Poll::Ready(Ok(n)) if 0 < n && n < room) {
            self.socket.registration.note_short_read();
        }
        result
    }

    pub(super) fn poll_read_vectored(
        &mut self,
        cx: &mut Context<'_>,
        buffers: &mut [IoSliceMut<'_>],
    ) -> Poll<io::Result<usize>> {
        let room = buffers.iter().map(|buffer| buffer.len()).sum();
        self.poll_transfer(Direction::Read, room, cx, |stream| stream.read_vectored(buffers))
    }
}

impl<S: Write> Stream<S> {
    #[inline]
    pub(super) fn poll_write(
        &mut self,
        cx: &mut Context<'_>,
        bytes: &[u8],
        write: impl Fn(&mut S, &[u8]) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        self.poll_transfer(Direction::Write, bytes.len(), cx, |stream| write(stream, bytes))
    }

    #[inline]
    pub(super) fn poll_write_vectored(
        &mut self,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let length = slices.iter().map(|slice| slice.len()).sum();
        self.poll_transfer(Direction::Write, length, cx, |stream| stream.write_vectored(slices))
    }
}

/// The methods of `AsyncRead`, passed on to the [`Stream`] in the first field.
macro_rules! read_methods {
    ($read:path) => {
        #[inline]
        fn poll_read(
            self: std::pin::Pin<&mut Self>,
            cx: &mut std::task::Context<'_>,
            buffer: &mut [u8],
        ) -> std::task::Poll<std::io::Result<usize>> {
            self.get_mut().0.poll_read(cx, buffer, $read)
        }

        fn poll_read_vectored(
            self: std::pin::Pin<&mut Self>,
            cx: &mut std::task::Context<'_>,
            buffers: &mut [std::io::IoSliceMut<'_>],
        ) -> std::task::Poll<std::io::Result<usize>> {
            self.get_mut().0.poll_read_vectored(cx, buffers)
        }
    };
}

/// Likewise the two writing methods of `AsyncWrite`.
macro_rules! write_methods {
    ($write:path) => {
        #[inline]
        fn poll_write(
            self: std::pin::Pin<&mut Self>,
            cx: &mut std::task::Context<'_>,
            bytes: &[u8],
        ) -> std::task::Poll<std::io::Result<usize>> {
            self.get_mut().0.poll_write(cx, bytes, $write)
        }

        #[inline]
        fn poll_write_vectored(
            self: std::pin::Pin<&mut Self>,
            cx: &mut std::task::Context<'_>,
            slices: &[std::io::IoSlice<'_>],
        ) -> std::task::Poll<std::io::Result<usize>> {
            self.get_mut().0.poll_write_vectored(cx, slices)
        }
    };
}

/// Everything that a TCP and a Unix stream have in common.
macro_rules! connected_stream {
    ($ours:ident, $std:ty, $address:ty) => {
        $crate::net::socket::wraps_std_socket!($ours, $std, $address, 0.socket);

        impl $ours {
            /// The address of the other end.
            pub fn peer_addr(&self) -> std::io::Result<$address> {
                self.as_std().peer_addr()
            }

            /// Ends reading, writing or both. `close` is this for writing.
            pub fn shutdown(&self, how: std::net::Shutdown) -> std::io::Result<()> {
                #[cfg(feature = "testing")]
                if how != std::net::Shutdown::Read {
                    self.0.socket.registration.note_closed();
                }
                self.as_std().shutdown(how)
            }

            /// Splits the stream, so that one task can read while another writes.
            pub fn split(self) -> ($crate::net::ReadHalf<Self>, $crate::net::WriteHalf<Self>) {
                $crate::net::split::split(self)
            }
        }

        impl futures_io::AsyncRead for $ours {
            $crate::net::stream::read_methods!($crate::sys::receive);
        }

        impl futures_io::AsyncWrite for $ours {
            $crate::net::stream::write_methods!($crate::sys::send);

            /// Nothing is buffered outside the kernel.
            #[inline]
            fn poll_flush(
                self: std::pin::Pin<&mut Self>,
                cx: &mut std::task::Context<'_>,
            ) -> std::task::Poll<std::io::Result<()>> {
                $crate::io::poll_nothing(cx)
            }

            /// Shows the peer an end of stream. Reading can go on.
            fn poll_close(
                self: std::pin::Pin<&mut Self>,
                cx: &mut std::task::Context<'_>,
            ) -> std::task::Poll<std::io::Result<()>> {
                // Before the budget can refuse, so that one poll is enough for a destructor.
                let closed = match self.shutdown(std::net::Shutdown::Write) {
                    // The connection has ended already.
                    Err(error) if error.kind() == std::io::ErrorKind::NotConnected => Ok(()),
                    result => result,
                };
                $crate::executor::budget::poll_spend(cx).map(|()| closed)
            }
        }
    };
}

pub(super) use {connected_stream, read_methods, write_methods};
